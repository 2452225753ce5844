"""`fairmark adopt`"""

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from ..runtime.text import printable
from .options import JobsOption


def adopt(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A notebook, or a folder with a solution and its tests.")
    ],
    name: Annotated[str, typer.Argument(metavar="NAME", help="The new assignment: letters, digits and _.")],
    starter: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="What students start from, if the solution has no markers."),
    ] = None,
    course: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The course to add it to, which is made if need be."),
    ] = None,
    mutants: Annotated[
        int, typer.Option(min=0, metavar="N", help="The most mutants on which to try the tests both ways.")
    ] = 24,
    jobs: JobsOption = None,
) -> None:
    """Make an assignment from one for otter, nbgrader, pytest or unittest, without editing its tests.

    Example: fairmark adopt homework_1 hw1 --starter homework_1_starter --course my_course
    """
    from ..authoring.adopt import adoption
    from ..course.layout import Course

    done = adoption.adopt(Course.to_add_to(course), name, path, starter, mutants, jobs, _track)
    print(printable("\n".join(_summary(done))))
    print(f"\nNext: fairmark verify {name}" + (f" --course {shlex.quote(str(course))}" if course else ""))


def _track(results: Iterator[Any], total: int) -> Iterable[Any]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return track(
        results, "Trying the tests", total, console=console, transient=True, disable=not console.is_terminal
    )


def _summary(done: Any) -> Iterator[str]:
    rubric, placement = done.assignment.rubric, done.placement
    count, marks = len(placement.checks), sum(task.marks for task in rubric.tasks)
    yield f"Adopted {done.assignment.name} into {done.assignment.course.root}."
    yield f"It has {count} checks in {len(rubric.tasks)} tasks, worth {marks:g} marks."
    yield f"Students hand in {', '.join(rubric.student_files)}."
    if rubric.provided:
        yield f"The course's own copy is always used of {_some(rubric.provided)}."
    yield (
        f"\n{count - len(placement.inside)} of {count} checks are judged outside the student's process. They "
        f"gave the same verdicts there on the reference, the blank and {placement.mutants_tried} of "
        f"{placement.mutants} mutants."
    )
    if placement.inside:
        yield "These run inside it, and have `inside = true` in the rubric:"
        yield from (f"  {name}: {reason}" for name, reason in placement.inside.items())
    notes = [
        f"The reference fails {name}: {' '.join(why.split())[:200]}"
        for name, why in placement.failing.items()
    ]
    if placement.free:
        notes.append(
            f"The blank skeleton earns marks from {_some(placement.free)}. No skeleton is released until you "
            "mend these checks, or drop them with `weight = 0` in the rubric."
        )
    if done.notes or notes:
        yield "\nNot carried over, or for you to look at:"
        yield from (f"  - {note}" for note in done.notes + notes)


def _some(names: list[str]) -> str:
    return ", ".join(names[:12]) + (f" and {len(names) - 12} more" if len(names) > 12 else "")
