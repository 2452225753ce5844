"""Filling in the gradebook that Canvas exports."""

import re
from pathlib import Path

from ..gradebook.totals import Gradebook
from ..runtime.errors import UserError
from ..sheets import Row, Sheet, parse_number, read_sheet
from .filling import Choices, GradeColumn, best_match, columns, fill, match_by
from .upload import Upload, require_source

ID_COLUMNS = ["ID", "SIS User ID", "SIS Login ID"]
_ASSIGNMENT = re.compile(r"(?P<title>.*) \((?P<id>\d+)\)", re.DOTALL)


def fill_gradebook(book: Gradebook, path: Path, choices: Choices) -> Upload:
    if not choices.id_column:
        require_source(book, "canvas", "folder", "gradescope", "blackboard")
    sheet = read_sheet(path, ("Student", "LastName"), "ID", choices.id_column or "ID")
    sheet.delimiter = sheet.delimiter.replace("\t", ",")  # Canvas reads semicolons, with decimal commas
    names = columns(sheet, "Student", "LastName", "FirstName")
    rows = [row for row in sheet.rows if row["ID"]]
    column = _column(book, sheet, rows, choices.column)
    points = (row for row in sheet.rows if not row["ID"] and row[names[0]].casefold() == "points possible")
    most = next((float(row.parse(column, parse_number)) for row in points if row[column]), None)
    wanted = [choices.id_column] if choices.id_column else ["ID"] if book.source == "canvas" else ID_COLUMNS
    matches = best_match(sheet, {at: match_by(book, rows, at) for at in columns(sheet, *wanted)})
    target = GradeColumn(
        sheet,
        rows,
        column,
        names,
        matches,
        lambda row: most,
        is_excused=lambda row: row[column].upper() == "EX",
    )
    return fill(book, target, choices)


def _column(book: Gradebook, sheet: Sheet, rows: list[Row], asked: str) -> int:
    """Only a column that ends in an assignment's id will do: Canvas makes a new assignment of any other."""
    found = {
        at: each for at, cell in enumerate(sheet.header) if (each := _ASSIGNMENT.fullmatch(cell.strip()))
    }
    if not found:
        raise UserError(f"{sheet.path} has no assignment's column; publish it in Canvas and export again")
    wanted = {_plain(name) for name in ([asked] if asked else [book.title, book.assignment])}
    fitting = [at for at, each in found.items() if wanted & set(map(_plain, each.group(0, "title", "id")))]
    if not asked and not fitting and len(found) == 1:  # under another title, it may hold other work's marks
        fitting = [at for at in found if all(row[at].upper() in ("", "EX") for row in rows)]
    if len(fitting) != 1:
        listed = ", ".join(repr(each[0]) for each in found.values())
        raise UserError(f"say which column of {sheet.path} to fill in with --column; it has {listed}")
    return fitting[0]


def _plain(title: str) -> str:
    return " ".join(title.replace("_", " ").casefold().split())
