"""fairmark gradescope"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from .options import AssignmentName, CourseOption, DataOption


class Visibility(StrEnum):
    after_published = "after_published"
    after_due_date = "after_due_date"
    visible = "visible"


def gradescope(
    assignment: AssignmentName,
    out: Annotated[Path, typer.Option(metavar="ZIP", help="The autograder to write.")],
    data: DataOption = None,
    show_hidden: Annotated[
        Visibility, typer.Option(help="When students see the titles, marks and hints of hidden checks.")
    ] = Visibility.after_published,
    course: CourseOption = None,
) -> None:
    """Build a Gradescope autograder, try it on the reference, and say which settings it needs.

    Example: fairmark gradescope ASSIGNMENT --out autograder.zip
    """
    from ..course.layout import Course
    from ..course.seed import seed_for_class
    from ..data.sets import open_data
    from ..exports.gradescope.advice import advice
    from ..exports.gradescope.package import build_autograder
    from ..runtime.rubric import load_rubric

    chosen = Course.find(course).assignment(assignment)
    seed = seed_for_class(chosen)
    dataset = open_data(chosen, data, seed)
    needs = build_autograder(chosen, dataset, seed, show_hidden.value, out)
    print(f"Wrote {out}, on the data set {dataset.name!r}. It holds the solutions: keep it from students.")
    print(*advice(load_rubric(chosen.rubric_file, dataset.real), needs), sep="\n")
