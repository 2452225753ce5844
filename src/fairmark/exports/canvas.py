"""Filling in the gradebook that Canvas exports, and packing the feedback that it takes as a zip."""

import re
from pathlib import Path

from ..gradebook.records import SubmissionRecord
from ..gradebook.totals import Gradebook
from ..runtime.errors import UserError
from ..sheets import Row, parse_number, read_sheet
from .filling import GradeColumn, choose_column, fill
from .matching import Choices, columns, match_rows
from .pages import Unfit, pages_zip
from .upload import Upload

ID_COLUMNS = ["ID", "SIS User ID", "SIS Login ID"]
_ASSIGNMENT = re.compile(r"(.*) \((\d+)\)", re.DOTALL)  # Canvas makes a new assignment of any other heading


def fill_gradebook(book: Gradebook, path: Path, choices: Choices) -> Upload:
    sheet = read_sheet(path, ("Student", "LastName"), "ID", choices.id_column or "ID")
    sheet.delimiter = sheet.delimiter.replace("\t", ",")  # Canvas reads semicolons, with decimal commas
    names = columns(sheet, "Student", "LastName", "FirstName")
    rows = [row for row in sheet.rows if row["ID"]]
    items = {
        at: m.groups() for at, cell in enumerate(sheet.header) if (m := _ASSIGNMENT.fullmatch(cell.strip()))
    }
    if not items:
        raise UserError(f"{sheet.path} has no assignment's column; publish it in Canvas and export again")
    column = choose_column(book, sheet, rows, items, choices.column)
    points = (row for row in sheet.rows if not row["ID"] and row[names[0]].casefold() == "points possible")
    most = next((float(row.parse(column, parse_number)) for row in points if row[column]), None)
    matches = match_rows(book, "canvas", sheet, rows, columns(sheet, *ID_COLUMNS), choices)

    def refusal(row: Row) -> str:
        return "the cell is N/A, so Canvas would discard the mark" * (row[column].upper() == "N/A")

    target = GradeColumn(sheet, rows, column, names, matches, lambda row: most, refusal=refusal)
    target.is_excused = lambda row: row[column].upper() == "EX"
    return fill(book, target, choices)


def feedback_zip(book: Gradebook) -> Upload:
    upload = pages_zip(book, "canvas", _feedback_name)
    upload.notes.append("Canvas may show each page under the name of the student's own file.")
    return upload


def _feedback_name(submission: SubmissionRecord) -> str:
    """Canvas reads the first two numbers in a name as a user's id and one of their attachments'."""
    if not submission.submitter.isdecimal():
        raise Unfit("the download is anonymous, and Canvas needs the user's id")
    if not submission.order:
        raise Unfit("it is a text entry, and Canvas needs the id of an attachment")
    name = re.sub(r"[\W\d_]", "", submission.name) or "student"
    return f"{name}_{submission.submitter}_{int(submission.order[0])}_feedback.html"
