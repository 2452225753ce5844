"""Filling in the grades that Brightspace exports."""

import re
from pathlib import Path

from ..gradebook.totals import Gradebook
from ..runtime.errors import UserError
from ..sheets import parse_number, read_sheet
from .filling import GradeColumn, choose_column, fill
from .matching import Choices, columns, match_rows
from .upload import Upload

KEYS = ("OrgDefinedId", "Username")
END = "End-of-Line Indicator"
_ITEM = re.compile(r"(?P<title>.*) Points Grade(?: *<(?P<facts>.*)>)?", re.DOTALL | re.IGNORECASE)


def fill_grades(book: Gradebook, path: Path, choices: Choices) -> Upload:
    sheet = read_sheet(path, KEYS, choices.id_column or KEYS)
    sheet.delimiter = ","
    items = {at: found for at, cell in enumerate(sheet.header) if (found := _ITEM.fullmatch(cell.strip()))}
    if not items:
        raise UserError(
            f"{path} has no column that ends in 'Points Grade'; export it again with points grades"
        )
    column = choose_column(
        book, sheet, sheet.rows, {at: [m["title"]] for at, m in items.items()}, choices.column
    )
    points = re.search(r"MaxPoints: ?(\d+(?:[.,]\d+)?)", items[column]["facts"] or "")
    most = float(parse_number(points[1])) if points else None
    matches = match_rows(book, "brightspace", sheet, sheet.rows, columns(sheet, *KEYS, "Email"), choices)
    if (end := sheet.column(END)) is None:  # without it, Brightspace takes no row
        end = len(sheet.header)
        sheet.header.append(END)
    for row in sheet.rows:
        row[end] = "#"
    names = columns(sheet, "First Name", "Last Name") or columns(sheet, *KEYS)
    target = GradeColumn(sheet, sheet.rows, column, names, matches, lambda row: most)
    target.is_excused = lambda row: row[column].casefold() == "exempt"
    target.refusal = lambda row: "" if any(row[key].strip("#") for key in KEYS) else "the row has no id"
    upload = fill(book, target, choices)
    upload.notes.append("Brightspace shows imported marks to students at once, unless the item is hidden.")
    return upload
