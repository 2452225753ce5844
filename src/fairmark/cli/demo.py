"""`fairmark demo`"""

import shlex
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from .options import JobsOption, NoIsolationOption


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")] = Path("fairmark-demo"),
    jobs: JobsOption = None,
    no_isolation: NoIsolationOption = False,
) -> None:
    """Make a small sample class, mark it, and show the marks.

    Example: fairmark demo --out demo
    """
    from ..pipeline import terminal
    from ..pipeline.demo import add_rubric_items, demo_assignment, load_demo, write_class
    from ..pipeline.mark import mark_class
    from ..pipeline.settings import Request
    from ..similarity.comparing import compare_class

    assignment = demo_assignment()
    sample = load_demo(assignment)
    request = Request(
        assignment=assignment.name,
        submissions=write_class(assignment, sample, out),
        out=out,
        options={"course": assignment.course.root},
        cpu_shares={each.name: each.cpu_share for each in sample.students},
        jobs=jobs,
        isolation="none" if no_isolation else "sandbox",
    )
    print(f"Marking the sample class in {request.submissions}", flush=True)
    with ExitStack() as resources:
        terminal.show(mark_class(request, resources, terminal.track), out, every_mark=True)
    add_rubric_items(sample, out)
    compare_class(out)
    print(f"\nTo mark the reports and settle the reviews: fairmark desk {shlex.quote(str(out))}")
