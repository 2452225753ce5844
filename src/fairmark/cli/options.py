"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

AssignmentName = Annotated[
    str, typer.Argument(metavar="ASSIGNMENT", help="The name of a folder in graders/.")
]
MarkedFolder = Annotated[Path, typer.Argument(metavar="MARKED", help="The output folder of `mark`.")]
CourseOption = Annotated[
    Path | None,
    typer.Option(
        "--course",
        metavar="DIR",
        help="The course. Default: the one around the current folder, else the bundled one.",
    ),
]
DataOption = Annotated[
    Path | None,
    typer.Option(
        "--data", metavar="DIR", help="A folder made by `data prepare`. Default: the synthetic sample."
    ),
]
JobsOption = Annotated[
    int | None,
    typer.Option(
        "--jobs",
        min=1,
        metavar="N",
        help="Submissions to mark at once. Default: what cores and memory allow.",
    ),
]
NoIsolationOption = Annotated[
    bool,
    typer.Option("--no-isolation", help="Run students' code with no sandbox, as you. Only for trusted code."),
]
