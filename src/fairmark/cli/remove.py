"""`fairmark remove`"""

from typing import Annotated

import typer

from .options import MarkedFolder


def remove(
    marked: MarkedFolder,
    student: Annotated[str, typer.Argument(metavar="STUDENT", help="The id, as marks.csv has it.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the gradebook's history.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Bring the student back.")] = False,
) -> None:
    """Take a student out of the class's marks, reports and exports.

    Their work and every decision about them are kept. They come back if they hand in something new.

    Example: fairmark remove marked 007 --reason "Left the course"
    """
    from functools import partial

    from ..gradebook.students import remove_student
    from ..pipeline import terminal
    from ..pipeline.update import update

    with update(marked, partial(remove_student, student=student, reason=reason, undo=undo)) as summary:
        terminal.show(summary, marked)
