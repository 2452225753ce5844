"""Putting totals into an LMS's sheet. A cell gets a student's final total, or stays as it was."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ..gradebook.totals import Grade, Gradebook
from ..reports.pages import number
from ..runtime.errors import UserError
from ..runtime.result import rounded
from ..runtime.rubric import exact
from ..sheets import Column, Ids, Row, Sheet, as_text, parse_number
from .upload import Upload, label

Matches = dict[str, list[Row]]  # by student; a group has several rows


@dataclass(frozen=True)
class Choices:
    column: str = ""
    id_column: str = ""
    scale: bool = False
    checks_only: bool = False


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
    is_locked: Callable[[Row], bool] = lambda row: False

    def who(self, row: Row) -> str:
        return " ".join(row[at] for at in self.names).strip() or f"row {row.number}"


def fill(book: Gradebook, target: GradeColumn, choices: Choices) -> Upload:
    _require_final(book, choices)
    upload, heading = Upload(), target.sheet.header[target.column].strip()
    upload.notes.append(f"The marks are in the column {heading!r}.")
    excused, replaced = [], []
    for grade in upload.with_totals(book):
        rows = target.matches.get(grade.student, [])
        if any(map(target.is_excused, rows)):
            excused.append(label(grade))
        elif reason := _obstacle(book, grade, rows, target):
            upload.left_out.append((grade, reason))
        else:
            upload.included.append(grade)
            for row in rows:
                before, mark = row[target.column], _mark(grade, target.most(row), heading, choices)
                if before and not _is_same(before, mark):
                    replaced.append(f"{label(grade)} from {before} to {number(mark)}")
                row[target.column] = number(mark)
    matched = {row for rows in target.matches.values() for row in rows}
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
    if not rows:
        return "the sheet has no row for this student"
    if book.manual_in_play and grade.lacks_manual:
        return "manual.csv lacks a mark for " + ", ".join(m.id for m in grade.manual if m.marks is None)
    if any(map(target.is_locked, rows)):
        return "the sheet says that this grade cannot be changed"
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


def _is_same(cell: str, mark: float) -> bool:
    try:
        return float(parse_number(cell)) == mark
    except ValueError:
        return False


def _uploadable(target: GradeColumn) -> bytes:
    """An LMS wants its header first and its rows whole, whatever a spreadsheet has done to them."""
    sheet, width = target.sheet, len(target.sheet.header)
    for row in sheet.rows:
        row.cells[:] = (row.cells + [""] * width)[:width]
        for at in target.names:
            if as_text(row[at]) != row[at]:
                row[at] = row[at]  # quoted, so that a spreadsheet does not run it
    sheet.lines = [sheet.header, *(row.cells for row in sheet.rows)]
    return sheet.to_bytes()


def columns(sheet: Sheet, *names: Column) -> list[int]:
    """Those of the named columns that the sheet has."""
    return [at for name in names if (at := sheet.column(name)) is not None]


def match_by(
    book: Gradebook, rows: Iterable[Row], column: int, read_id: Callable[[str], str] = str
) -> Matches:
    ids = Ids(grade.student for grade in book.grades)
    matches: Matches = defaultdict(list)
    for row in rows:
        if row[column] and (student := row.parse(column, lambda cell: ids.find(read_id(cell)))):
            if matches[student]:
                raise row.error(f"{student} is also in row {matches[student][0].number}")
            matches[student].append(row)
    return dict(matches)


def best_match(sheet: Sheet, candidates: dict[int, Matches]) -> Matches:
    """The matches of the id column that knows most students, unless another column contradicts it."""
    headings = {at: repr(sheet.header[at].strip()) for at in candidates}
    best = max(candidates, key=lambda at: len(candidates[at]))
    if not candidates[best]:
        raise UserError(
            f"no id in {' or '.join(headings.values())} of {sheet.path} is that of a student who was marked; "
            "check that it is this class's sheet and that the download was not anonymous, or give --id-column"
        )
    for at, matches in candidates.items():
        for student, rows in matches.items():
            if candidates[best].get(student, rows) != rows:
                raise UserError(
                    f"the id {student} is one student's in {headings[best]} and another's in {headings[at]}; "
                    "say which column holds your ids with --id-column"
                )
    return candidates[best]
