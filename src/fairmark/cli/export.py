"""`fairmark export`"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..runtime.errors import UserError
from .options import MarkedFolder

if TYPE_CHECKING:
    from ..exports.upload import Upload
    from ..gradebook.database import Database
    from ..gradebook.totals import Gradebook

SOME_LEFT_OUT = 3  # the exit status

app = typer.Typer(
    help="Write the files that an LMS or a CI system takes.\n\n"
    "Every student is in the file or is named. The exit status is 3 if a submission was left out.\n\n"
    "Example: fairmark export canvas marked Grades.csv",
    rich_markup_mode=None,
)

SheetArgument = Annotated[
    Path, typer.Argument(metavar="SHEET", help="The LMS's sheet, as it was downloaded.")
]
Out = Annotated[Path | None, typer.Option(metavar="FILE", help="Default: a file in MARKED/exports.")]
IdColumn = Annotated[
    str, typer.Option(metavar="NAME", help="The column with the ids that were marked, if that is in doubt.")
]
IdMap = Annotated[
    Path | None, typer.Option(metavar="CSV", help="A sheet that has the marked ids beside those of the LMS.")
]
Item = Annotated[str, typer.Option(metavar="NAME", help="The assignment's title or id in the LMS.")]
GradeHeading = Annotated[str, typer.Option(metavar="NAME", help="The Grade column, if it is not found.")]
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
    column: Item = "",
    id_column: IdColumn = "",
    ids: IdMap = None,
    scale: Scale = False,
    checks_only: ChecksOnly = False,
) -> None:
    """Fill in the gradebook exported from Canvas.

    Example: fairmark export canvas marked Grades.csv --column "Homework 2"
    """
    from ..exports.canvas import fill_gradebook
    from ..exports.matching import Choices

    choices = Choices(column, id_column, scale, checks_only, ids)
    _export(marked, out, "canvas.csv", lambda book, _: fill_gradebook(book, sheet, choices))


@app.command()
def canvas_feedback(marked: MarkedFolder, out: Out = None) -> None:
    """Zip the feedback pages for Canvas's Re-Upload Submissions.

    Example: fairmark export canvas-feedback marked
    """
    from ..exports.canvas import feedback_zip

    _export(marked, out, "canvas-feedback.zip", lambda book, _: feedback_zip(book))


@app.command()
def blackboard(
    marked: MarkedFolder,
    sheet: SheetArgument,
    out: Out = None,
    column: Item = "",
    id_column: IdColumn = "",
    ids: IdMap = None,
    scale: Scale = False,
    checks_only: ChecksOnly = False,
) -> None:
    """Fill in the download from Blackboard's Grade Center.

    Example: fairmark export blackboard marked gc_columns.xls
    """
    from ..exports.blackboard import fill_grade_center
    from ..exports.matching import Choices

    choices = Choices(column, id_column, scale, checks_only, ids)
    _export(marked, out, "blackboard.csv", lambda book, _: fill_grade_center(book, sheet, choices))


@app.command()
def brightspace(
    marked: MarkedFolder,
    sheet: SheetArgument,
    out: Out = None,
    column: Item = "",
    id_column: IdColumn = "",
    ids: IdMap = None,
    scale: Scale = False,
    checks_only: ChecksOnly = False,
) -> None:
    """Fill in the grades exported from Brightspace.

    Example: fairmark export brightspace marked GradesExport.csv
    """
    from ..exports.brightspace import fill_grades
    from ..exports.matching import Choices

    choices = Choices(column, id_column, scale, checks_only, ids)
    _export(marked, out, "brightspace.csv", lambda book, _: fill_grades(book, sheet, choices))


@app.command()
def moodle(
    marked: MarkedFolder,
    sheet: SheetArgument,
    out: Out = None,
    column: GradeHeading = "",
    id_column: IdColumn = "",
    ids: IdMap = None,
    scale: Scale = False,
    checks_only: ChecksOnly = False,
) -> None:
    """Fill in Moodle's grading worksheet.

    Example: fairmark export moodle marked Grades.csv
    """
    from ..exports.matching import Choices
    from ..exports.moodle import fill_worksheet

    choices = Choices(column, id_column, scale, checks_only, ids)
    _export(marked, out, "moodle.csv", lambda book, _: fill_worksheet(book, sheet, choices))


@app.command()
def moodle_feedback(marked: MarkedFolder, out: Out = None) -> None:
    """Zip the feedback pages as Moodle takes them.

    Example: fairmark export moodle-feedback marked
    """
    from ..exports.moodle import feedback_zip

    _export(marked, out, "moodle-feedback.zip", lambda book, _: feedback_zip(book))


@app.command()
def junit(marked: MarkedFolder, out: Out = None) -> None:
    """Write every student's checks as JUnit XML.

    Example: fairmark export junit marked --out junit.xml
    """
    from ..exports.junit import junit_report

    _export(marked, out, "junit.xml", lambda book, _: junit_report(book))


@app.command()
def scores(marked: MarkedFolder, out: Out = None) -> None:
    """Write the scores that checks recorded, such as an accuracy, with each student's rank.

    Example: fairmark export scores marked
    """
    from ..exports.scores import scores_sheet

    _export(marked, out, "scores.csv", lambda book, _: scores_sheet(book))


@app.command()
def manual(marked: MarkedFolder, out: Out = None) -> None:
    """Write a markers' sheet that has every mark, comment and override so far.

    Example: fairmark export manual marked --out marked/manual-ann.csv
    """
    from ..exports.upload import Upload
    from ..gradebook.book import manual_sheet

    if out and out.exists() and out.resolve().parent == marked.resolve():
        raise UserError(f"{out} may hold a marker's work; give a new name")
    _export(
        marked, out, "manual.csv", lambda book, database: Upload(manual_sheet(database, book), book.grades)
    )


def _export(marked: Path, out: Path | None, name: str, make: Callable[[Gradebook, Database], Upload]) -> None:
    from ..exports.upload import label
    from ..files import write_atomically
    from ..gradebook.book import GradeReader, load_gradebook, open_database
    from ..gradebook.merging import merge_sheets
    from ..gradebook.records import Published
    from ..gradebook.store import MANUAL, MARKS, PRIVATE, REPORT
    from ..reports.pages import count
    from ..runtime.text import one_line

    for own in (MANUAL, MARKS, REPORT, PRIVATE, "results", "feedback", "pdf"):
        if out and out.resolve().is_relative_to((marked / own).resolve()):
            raise UserError(f"{marked / own} is fairmark's own; give another --out")
    with open_database(marked) as database:
        GradeReader(database)  # it refuses a folder whose first run never got as far as the class
        notes = merge_sheets(database).notes
        book = load_gradebook(database)
        upload = make(book, database)
        is_ahead = database.last_decision() > (database.get(Published) or Published()).last_decision
    out = out or (marked / "exports" / name).with_suffix(upload.suffix or Path(name).suffix)
    write_atomically(out, upload.content)
    upload.notes += [*notes, *(f"To mend: {fault}." for fault in book.refused_rows)]
    if is_ahead:
        upload.notes.append(
            f"This has decisions that {MARKS} and the pages lack; run `fairmark publish` too."
        )
    upload.note(
        "Included, though still to review", [label(g) for g in upload.included if g.status == "review"]
    )
    included = f"{len(upload.included):,} of {count(len(book.grades), 'student')}"
    lines = [f"Wrote {out}: {included}, marked on the data set {book.data}.", *upload.notes]
    lines += [f"Left out {label(grade)}: {reason}." for grade, reason in upload.left_out]
    print("\n".join(map(one_line, lines)))
    raise typer.Exit(SOME_LEFT_OUT if upload.left_out else 0)
