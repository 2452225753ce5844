"""`fairmark new`"""

import shlex
from pathlib import Path
from typing import Annotated

import typer


def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Letters, digits and _.")],
    original: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="ASSIGNMENT", help="Copy this assignment: the course's, or a bundled one."
        ),
    ] = None,
    notebook: Annotated[bool, typer.Option("--notebook", help="Start with a Jupyter notebook.")] = False,
    course: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="The course, made if need be. Default: the one around the current folder, else here.",
        ),
    ] = None,
) -> None:
    """Start an assignment of your own: a small working one, or a copy of another.

    Example: fairmark new lab_1 --course my_course
    """
    from ..authoring.scaffold import start_assignment
    from ..course.layout import Course

    if original and notebook:
        raise typer.BadParameter("--from copies an assignment as it is, so it cannot go with --notebook")
    target = Course.to_add_to(course)
    source = target if original in target.names() else Course.bundled()
    paths = start_assignment(target, name, source.assignment(original) if original else None, notebook)
    print(f"Started {name} in {target.root}:", *paths, sep="\n  ")
    print(f"Next: fairmark verify {name}" + (f" --course {shlex.quote(str(course))}" if course else ""))
