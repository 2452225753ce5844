"""`fairmark skeleton`"""

from pathlib import Path
from typing import Annotated

import typer

from .options import AssignmentName, CourseOption, DataOption


def skeleton(
    assignment: AssignmentName,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    solved: Annotated[
        bool, typer.Option("--solved", help="Leave the solutions in. Not for students.")
    ] = False,
    data: DataOption = None,
    course: CourseOption = None,
) -> None:
    """Write the folder that students get: handout, stubs, public data and public checks.

    Nothing is written if it would leak an answer or earn a mark, or if the reference loses one.

    Example: fairmark skeleton my_assignment --out handout
    """
    from ..authoring.release import release
    from ..course.layout import Course
    from ..course.seed import course_seed
    from ..data.sets import open_data

    chosen = Course.find(course).assignment(assignment)
    seed = course_seed(chosen.course)
    data_set = open_data(chosen, data, seed)
    release(chosen, data_set, seed, out, solved=solved)
    what = "solved copy (not for students)" if solved else "skeleton"
    print(f"Wrote the {what} of {assignment}, on the data set {data_set.name}, to {out}")
