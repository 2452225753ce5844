"""`fairmark history`"""

from pathlib import Path
from typing import Annotated

import typer

from .options import MarkedFolder

FILES = "Also write the files of each attempt into this new folder."


def history(
    marked: MarkedFolder,
    student: Annotated[str, typer.Argument(metavar="STUDENT", help="The id, as marks.csv has it.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help=FILES)] = None,
) -> None:
    """List a student's attempts, and every decision about them with who made it and when.

    Example: fairmark history marked 007
    """
    from ..gradebook.book import open_database
    from ..gradebook.students import find_student, history_lines, write_attempts
    from ..runtime.text import one_line

    with open_database(marked) as database:
        record = find_student(database, student)
        if out:
            write_attempts(database, record, out)
        print("\n".join(map(one_line, history_lines(database, record))))
