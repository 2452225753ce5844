"""Filling in the Grade Center's download from Blackboard."""

import re
from pathlib import Path

from ..gradebook.totals import Gradebook
from ..runtime.errors import UserError
from ..sheets import parse_number, read_sheet
from .filling import GradeColumn, choose_column, fill
from .matching import Choices, columns, match_rows
from .upload import Upload

# Blackboard makes a new column of any heading that lacks the id after the bar.
_ITEM = re.compile(r"(?P<title>.*?) *(?:\[(?P<facts>[^\[]*)\])? *\|(?P<id>\d+)", re.DOTALL)


def fill_grade_center(book: Gradebook, path: Path, choices: Choices) -> Upload:
    sheet = read_sheet(path, *filter(None, [choices.id_column]))
    items = {at: found for at, cell in enumerate(sheet.header) if (found := _ITEM.fullmatch(cell.strip()))}
    entered = {at: m.group("title", "id") for at, m in items.items() if "up to" not in (m["facts"] or "")}
    if not entered:  # `up to` marks a column that Blackboard calculates
        raise UserError(f"{path} has no graded item's column, with a heading that ends as in `|12345`")
    column = choose_column(book, sheet, sheet.rows, entered, choices.column)
    facts = items[column]["facts"] or ""
    if shown := re.search(r"Percentage|Letter|Complete/Incomplete|Text", facts):
        raise UserError(
            f"{path} shows that column as {shown[0]}; set its display to Score, and download again"
        )
    points = re.search(r"\d+(?:[.,]\d+)?", facts)
    most = float(parse_number(points[0])) if points else None
    # In any language the sheet begins with the last name, the first name, the username and the student id.
    id_columns = columns(sheet, "Username", "Student ID") or [at for at in (2, 3) if at < min(items)]
    names = columns(sheet, "First Name", "Last Name") or [at for at in (1, 0) if at < min(items)]
    matches = match_rows(book, "blackboard", sheet, sheet.rows, id_columns, choices)
    is_tabbed = sheet.delimiter == "\t"
    sheet.delimiter = "\t" if is_tabbed else ","
    target = GradeColumn(sheet, sheet.rows, column, names, matches, lambda row: most, quote_all=True)
    target.is_excused = lambda row: row[column].casefold() == "exempt"
    target.refusal = lambda row: "the row has no username" * (not row[id_columns[0]]) if id_columns else ""
    upload = fill(book, target, choices)
    upload.suffix = ".xls" if is_tabbed else ".csv"
    if is_tabbed and sheet.is_utf16:
        upload.content = upload.content.decode("utf-8-sig").encode("utf-16")
    return upload
