"""`fairmark mark`"""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from .options import AssignmentName, CourseOption, DataOption, JobsOption, NoIsolationOption

SUBMISSIONS = "A folder with one folder or archive per student, or an LMS's download."
DUE = 'The deadline, with a time zone: "2027-03-25 17:00 Europe/London".'
ROSTER = "The class list. Those who handed nothing in are `missing`."
GROUPS = "A sheet with the columns `student` and `group`. Each member gets the group's mark."
IDS = "A sheet that has the download's ids beside those that your other sheets use."
EXTENSIONS = "A sheet with the columns `student`, and `due` or `days`."
TIMES = "The LMS's sheet of submission times, for a download that has none."
FORGET = "Drop what an earlier run was given: due, any of the sheets, course, data or environment."
AGAIN = "Mark this student, or `all`, even if nothing has changed."
ENVIRONMENT = "Mark with the Python and libraries in an earlier marking's environment.txt."
ACCEPT = "Mark on this data set, though the skeletons were built on another."


def mark(
    assignment: AssignmentName,
    submissions: Annotated[Path, typer.Argument(metavar="SUBMISSIONS", help=SUBMISSIONS)],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where marks, feedback and the report go.")],
    data: DataOption = None,
    task: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this task; may be repeated.")
    ] = None,
    roster: Annotated[Path | None, typer.Option(metavar="CSV", help=ROSTER)] = None,
    groups: Annotated[Path | None, typer.Option(metavar="CSV", help=GROUPS)] = None,
    ids: Annotated[Path | None, typer.Option(metavar="CSV", help=IDS)] = None,
    due: Annotated[str | None, typer.Option(metavar="TIME", help=DUE)] = None,
    extensions: Annotated[Path | None, typer.Option(metavar="CSV", help=EXTENSIONS)] = None,
    times: Annotated[Path | None, typer.Option(metavar="CSV", help=TIMES)] = None,
    forget: Annotated[list[str] | None, typer.Option(metavar="OPTION", help=FORGET)] = None,
    again: Annotated[list[str] | None, typer.Option(metavar="STUDENT", help=AGAIN)] = None,
    accept_data: Annotated[bool, typer.Option("--accept-data", help=ACCEPT)] = False,
    environment: Annotated[Path | None, typer.Option(metavar="FILE", help=ENVIRONMENT)] = None,
    jobs: JobsOption = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Mark on the workers of this Dask scheduler.")
    ] = None,
    no_isolation: NoIsolationOption = False,
    course: CourseOption = None,
) -> None:
    """Mark a class, and write its marks, feedback and report.

    Run it again on the same --out to resume, to regrade what has changed, to add a later download, or to add
    the marks in manual.csv. The folder remembers --due, --course and the sheets that it was given.

    Example: fairmark mark my_assignment submissions.zip --out marks
    """
    from ..pipeline import terminal
    from ..pipeline.mark import mark_class
    from ..pipeline.settings import Request

    sheets = {"roster": roster, "groups": groups, "ids": ids, "extensions": extensions, "times": times}
    request = Request(
        assignment=assignment,
        submissions=submissions,
        out=out,
        options={**sheets, "due": due, "course": course, "data": data},
        forget=forget or [],
        tasks=task or [],
        again=again or [],
        accept_data=accept_data,
        environment=environment,
        jobs=jobs,
        scheduler=scheduler,
        isolation="none" if no_isolation else "sandbox",
    )
    with ExitStack() as resources:
        terminal.show(mark_class(request, resources, terminal.track), out)
