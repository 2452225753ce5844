"""`fairmark verify`"""

import textwrap
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from .options import CourseOption, DataOption, JobsOption, NoIsolationOption

if TYPE_CHECKING:
    from ..authoring.trials import Finding
    from ..runtime.result import Result

ONLY_HELP = """Run only this; may be repeated. A variant's name, blank-TASK, FILE.py:LINE for the mutants
there, or a group: handout, leaks, reference, skeleton, student, blank, wrong, right, mutants."""
SURVIVOR_ADVICE = "For each survivor, strengthen a check, or record it as an [[equivalent]] in variants/."


def verify(
    assignment: Annotated[
        str | None, typer.Argument(metavar="[ASSIGNMENT]", help="Default: every assignment of the course.")
    ] = None,
    only: Annotated[list[str] | None, typer.Option(metavar="NAME", help=ONLY_HELP)] = None,
    task: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this task; may be repeated.")
    ] = None,
    no_mutants: Annotated[bool, typer.Option("--no-mutants", help="Leave out the mutants.")] = False,
    repeat: Annotated[
        int, typer.Option(min=1, metavar="N", help="Mark all but the mutants N times, with N seeds.")
    ] = 1,
    feedback: Annotated[
        bool, typer.Option("--feedback", help="Show each wrong variant's feedback; give mutants all checks.")
    ] = False,
    data: DataOption = None,
    jobs: JobsOption = None,
    no_isolation: NoIsolationOption = False,
    course: CourseOption = None,
) -> None:
    """Prove that an assignment's checks give right work full marks and catch wrong work.

    Example: fairmark verify my_assignment --no-mutants
    """
    from ..authoring.verify import Options, Verification
    from ..course.layout import Course

    found = Course.find(course)
    isolation = "none" if no_isolation else "sandbox"
    options = Options(data, only or [], task or [], not no_mutants, repeat, jobs, isolation, feedback, _track)
    all_hold = True
    for name in [assignment] if assignment else found.names():
        verification = Verification(found.assignment(name), options)
        print(f"{name}, on the data set {verification.data.name}", flush=True)
        failed = []
        for finding in verification.findings():
            _show(finding)
            failed += [] if finding.ok else [finding]
        if any(finding.summary.startswith("survives") for finding in failed):
            print(SURVIVOR_ADVICE)
        names = " ".join(dict.fromkeys(finding.name for finding in failed))
        scope = "what was run holds" if only or task or no_mutants else "verified"
        print(f"{name}: {len(failed)} failed: {names}" if failed else f"{name}: {scope}")
        all_hold = all_hold and not failed
    raise typer.Exit(not all_hold)


def _show(finding: Finding) -> None:
    from ..runtime.text import printable

    name = "" if finding.name == finding.group else f"{finding.name}: "
    label = "note" if finding.is_note else "ok" if finding.ok else "FAIL"
    lines = [f"{label:<4}  {finding.group:<9}  {name}{finding.summary}"]
    lines += [textwrap.indent(detail, " " * 8) for detail in finding.details]
    print(printable("\n".join(lines)), flush=True)


def _track(results: Iterator[Result], total: int) -> Iterable[Result]:
    from rich.console import Console
    from rich.progress import track

    console = Console(soft_wrap=True)
    return (
        track(results, "Marking", total, console=console, transient=True) if console.is_terminal else results
    )
