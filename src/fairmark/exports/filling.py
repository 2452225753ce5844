"""Putting totals into an LMS's sheet. A cell gets a student's final total, or stays as it was."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..gradebook.totals import Grade, Gradebook
from ..reports.pages import number
from ..runtime.errors import UserError
from ..runtime.result import rounded
from ..runtime.rubric import exact
from ..sheets import Row, Sheet, as_text, parse_number
from .matching import Choices, Matches
from .upload import Upload, label


@dataclass
class GradeColumn:
    """Where marks go."""

    sheet: Sheet
    rows: list[Row]  # those of students
    column: int
    names: list[int]  # the columns that say who a row is, and that the LMS does not read back
    matches: Matches
    most: Callable[[Row], float | None]
    is_excused: Callable[[Row], bool] = lambda row: False
    refusal: Callable[[Row], str] = lambda row: ""  # why the LMS would discard a mark in this row
    quote_all: bool = False

    def who(self, row: Row) -> str:
        return " ".join(row[at] for at in self.names).strip() or f"row {row.number}"


def choose_column(
    book: Gradebook, sheet: Sheet, rows: list[Row], items: Mapping[int, Sequence[str]], asked: str
) -> int:
    """`items` has the names that each graded item's column goes by."""
    wanted = {_plain(name) for name in ([asked] if asked else [book.title, book.assignment])}
    fitting = [at for at, names in items.items() if wanted & set(map(_plain, [sheet.header[at], *names]))]
    if not asked and not fitting and len(items) == 1:  # under another title, it may hold other work's marks
        fitting = [at for at in items if all(_number(row[at]) is None for row in rows)]
    if len(fitting) != 1:
        listed = ", ".join(repr(sheet.header[at].strip()) for at in items)
        raise UserError(f"say which column of {sheet.path} to fill in with --column; it has {listed}")
    return fitting[0]


def _plain(title: str) -> str:
    return " ".join(title.replace("_", " ").casefold().split())


def fill(book: Gradebook, target: GradeColumn, choices: Choices) -> Upload:
    _require_final(book, choices)
    upload, heading = Upload(), target.sheet.header[target.column].strip()
    upload.notes.append(f"The marks are in the column {heading!r}.")
    excused, replaced = [], []
    for grade in upload.with_totals(book):
        rows = target.matches.rows.get(grade.student, [])
        excused += [target.who(row) if rows[1:] else label(grade) for row in rows if target.is_excused(row)]
        open_rows = [row for row in rows if not target.is_excused(row)]
        if (open_rows or not rows) and (reason := _obstacle(book, grade, rows, target)):
            upload.left_out.append((grade, reason))
            continue
        for row in open_rows:
            if reason := target.refusal(row):
                upload.left_out.append((grade, f"{reason}, for {target.who(row)}" if rows[1:] else reason))
                continue
            before, mark = _number(row[target.column]), _mark(grade, target.most(row), heading, choices)
            if before not in (None, mark):
                replaced.append(f"{label(grade)} from {row[target.column]} to {number(mark)}")
            row[target.column] = number(mark)
        upload.included += [grade] if open_rows and not any(map(target.refusal, open_rows)) else []
    matched = {row for rows in target.matches.rows.values() for row in rows}
    upload.note("Excused in the sheet, and left so", excused)
    upload.note("Marks that replace another in the sheet", replaced)
    upload.note(
        "Rows with no submission, left as they were", [target.who(r) for r in target.rows if r not in matched]
    )
    upload.content = _uploadable(target)
    return upload


def _require_final(book: Gradebook, choices: Choices) -> None:
    if book.partial:
        raise UserError("these totals cover some tasks only; run `mark` again without --task")
    if book.manual_in_play and choices.checks_only:
        raise UserError("these totals already hold manual marks, so --checks-only does not apply")
    if book.manual_items and not book.manual_in_play and not choices.checks_only:
        items = ", ".join(item.id for item in book.manual_items)
        raise UserError(
            f"the totals lack their manual marks ({items}); enter those in manual.csv, "
            "or give --checks-only if this column is for the checks alone"
        )


def _obstacle(book: Gradebook, grade: Grade, rows: list[Row], target: GradeColumn) -> str:
    if grade.student in target.matches.namesakes:
        return "another student has the same name; give --ids a sheet that tells them apart"
    if not rows:
        return "the sheet has no row for this student"
    if book.manual_in_play and grade.lacks_manual:
        return "manual.csv lacks a mark for " + ", ".join(m.id for m in grade.manual if m.marks is None)
    return ""


def _mark(grade: Grade, most: float | None, heading: str, choices: Choices) -> float:
    assert grade.total is not None
    if most is None and choices.scale:
        raise UserError(f"--scale needs a sheet that says what {heading!r} is out of")
    if most is None or most == grade.max:
        return grade.total
    if not (choices.scale and most and grade.max):
        raise UserError(
            f"the column {heading!r} is out of {number(most)}, but these are out of {number(grade.max)}; "
            "change its maximum and download the sheet again, or give --scale"
        )
    return rounded(exact(grade.total) * exact(most) / exact(grade.max))


def _number(cell: str) -> float | None:
    try:
        return float(parse_number(cell))
    except ValueError:
        return None


def _uploadable(target: GradeColumn) -> bytes:
    """An LMS wants its header first and its rows whole, whatever a spreadsheet has done to them."""
    sheet, width = target.sheet, len(target.sheet.header)
    for row in sheet.rows:
        row.cells[:] = (row.cells + [""] * width)[:width]
        for at in target.names:
            if as_text(row[at]) != row[at]:
                row[at] = row[at]  # quoted, so that a spreadsheet does not run it
    sheet.lines = [sheet.header, *(row.cells for row in sheet.rows)]
    return sheet.to_bytes(quote_all=target.quote_all)
