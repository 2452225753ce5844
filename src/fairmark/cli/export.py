"""`fairmark export`"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..runtime.errors import UserError

if TYPE_CHECKING:
    from ..exports.upload import Upload
    from ..gradebook.totals import Gradebook

SOME_LEFT_OUT = 3  # the exit status

app = typer.Typer(
    help="Write the files that an LMS or a CI system takes.\n\n"
    "Every student is in the file or is named. The exit status is 3 if a submission was left out.\n\n"
    "Example: fairmark export canvas marked Grades.csv",
    rich_markup_mode=None,
)

MarkedFolder = Annotated[Path, typer.Argument(metavar="MARKED", help="The output folder of `mark`.")]
SheetArgument = Annotated[Path, typer.Argument(metavar="SHEET", help="The CSV file, as it was downloaded.")]
Out = Annotated[Path | None, typer.Option(metavar="FILE", help="Default: a file in MARKED/exports.")]
IdColumn = Annotated[
    str, typer.Option(metavar="NAME", help="The column with the ids that were marked, if that is in doubt.")
]
Scale = Annotated[bool, typer.Option("--scale", help="Scale totals to the maximum that the sheet gives.")]
ChecksOnly = Annotated[
    bool,
    typer.Option("--checks-only", help="Export totals with no manual marks, though the rubric has some."),
]


@app.command()
def canvas(
    marked: MarkedFolder,
    sheet: SheetArgument,
    out: Out = None,
    column: Annotated[str, typer.Option(metavar="NAME", help="The assignment's title or id in Canvas.")] = "",
    id_column: IdColumn = "",
    scale: Scale = False,
    checks_only: ChecksOnly = False,
) -> None:
    """Fill in the gradebook exported from Canvas.

    Example: fairmark export canvas marked Grades.csv --column "Homework 2"
    """
    from ..exports.canvas import fill_gradebook
    from ..exports.filling import Choices

    choices = Choices(column, id_column, scale, checks_only)
    _export(marked, out, "canvas.csv", lambda book: fill_gradebook(book, sheet, choices))


@app.command()
def moodle(
    marked: MarkedFolder,
    sheet: SheetArgument,
    out: Out = None,
    column: Annotated[str, typer.Option(metavar="NAME", help="What Grade is called in your language.")] = "",
    id_column: IdColumn = "",
    scale: Scale = False,
    checks_only: ChecksOnly = False,
) -> None:
    """Fill in Moodle's grading worksheet.

    Example: fairmark export moodle marked Grades.csv
    """
    from ..exports.filling import Choices
    from ..exports.moodle import fill_worksheet

    choices = Choices(column, id_column, scale, checks_only)
    _export(marked, out, "moodle.csv", lambda book: fill_worksheet(book, sheet, choices))


@app.command()
def moodle_feedback(marked: MarkedFolder, out: Out = None) -> None:
    """Zip the feedback pages as Moodle takes them.

    Example: fairmark export moodle-feedback marked
    """
    from ..exports.moodle import feedback_zip

    _export(marked, out, "moodle-feedback.zip", feedback_zip)


@app.command()
def junit(marked: MarkedFolder, out: Out = None) -> None:
    """Write every student's checks as JUnit XML.

    Example: fairmark export junit marked --out junit.xml
    """
    from ..exports.junit import junit_report

    _export(marked, out, "junit.xml", junit_report)


def _export(marked: Path, out: Path | None, name: str, make: Callable[[Gradebook], Upload]) -> None:
    from ..exports.upload import label
    from ..files import write_atomically
    from ..gradebook.book import load_gradebook, open_database
    from ..gradebook.merging import merge_sheets
    from ..gradebook.store import MANUAL, MARKS, PRIVATE, REPORT
    from ..reports.pages import count
    from ..runtime.text import one_line

    out = out or marked / "exports" / name
    for own in (MANUAL, MARKS, REPORT, PRIVATE, "results", "feedback"):
        if out.resolve().is_relative_to((marked / own).resolve()):
            raise UserError(f"{marked / own} is fairmark's own; give another --out")
    with open_database(marked) as database:
        merge_sheets(database)
        book = load_gradebook(database)
        upload = make(book)
        write_atomically(out, upload.content)
    upload.note(
        "Included, though still to review", [label(g) for g in upload.included if g.status == "review"]
    )
    included = f"{len(upload.included):,} of {count(len(book.grades), 'student')}"
    lines = [f"Wrote {out}: {included}, marked on the data set {book.data}.", *upload.notes]
    lines += [f"Left out {label(grade)}: {reason}." for grade, reason in upload.left_out]
    print("\n".join(map(one_line, lines)))
    raise typer.Exit(SOME_LEFT_OUT if upload.left_out else 0)
