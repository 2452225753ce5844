"""manual.csv, in which markers enter the rubric's manual items, comments and overrides."""

import re
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from ..runtime.errors import UserError
from ..runtime.rubric import exact
from ..sheets import Ids, Row, parse_number, read_sheet, write_csv
from .records import ClassList, recall, remember
from .store import MANUAL, Versioned, digest, write_atomically

SHOWN = 10  # faulty rows in one message


@dataclass
class Entered:
    """One student's row."""

    marks: dict[str, Fraction] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    comment: str = ""
    override: Fraction | None = None
    reason: str = ""
    row: int = field(default=0, compare=False)


class Offered(Versioned, kw_only=True):
    """The digest of the sheet as we wrote it."""

    sheet: str


def offer_sheet(out: Path, register: ClassList) -> None:
    """Write an empty sheet for the class, unless someone has saved theirs."""
    path = out / MANUAL
    if _is_edited(out):
        return
    items = [
        name
        for item in register.manual
        for name in (f"{item.id} (out of {item.marks:g})", f"{item.id} comment")
    ]
    entered = [*items, "comment", "override", "reason"]
    rows = [[seat.student, seat.name, seat.report, *[""] * len(entered)] for seat in register.seats]
    content = write_csv([["student", "name", "pdf", *entered], *rows], bom=True)
    if not path.exists() or path.read_bytes() != content:
        write_atomically(path, content, durable=True)
    remember(out, Offered(sheet=digest(content)))


def _is_edited(out: Path) -> bool:
    path = out / MANUAL
    return path.exists() and recall(out, Offered) != Offered(sheet=digest(path.read_bytes()))


def read_manual(out: Path, register: ClassList) -> dict[str, Entered]:
    """What has been entered, by student. Every faulty row is refused at once."""
    path = out / MANUAL
    _refuse_workbook(path)
    if not _is_edited(out):
        return {}
    sheet = read_sheet(path, "student")
    sheet.header[:] = [re.sub(r"(?i)\s*\(out of [^)]*\)\s*$", "", cell) for cell in sheet.header]
    for item in register.manual:
        if sheet.column(item.id) is None:
            raise UserError(f"{path} needs a column named {item.id!r}, for the rubric's {item.title!r}")
    ids, former = Ids(seat.student for seat in register.seats), Ids(register.former)
    rows: dict[str, Entered] = {}
    faults = []
    for row in sheet.rows:
        try:
            entered = _entered(row, register)
            if entered == Entered() or row["student"] in former.known:
                continue
            if student := ids.find(row["student"]):
                if rows.get(student, entered) != entered:
                    raise ValueError(f"{student!r} has other entries in row {rows[student].row}")
                rows[student] = entered
            elif not former.find(row["student"]):
                raise ValueError(f"the class has no student {row['student']!r}")
        except ValueError as fault:
            faults.append(f"row {row.number}: {fault}")
    refuse(out, faults)
    return rows


def refuse(out: Path, faults: list[str]) -> None:
    if faults:
        more = f"; and {len(faults) - SHOWN} more rows" if faults[SHOWN:] else ""
        raise UserError(f"{out / MANUAL}, {'; '.join(faults[:SHOWN])}{more}")


def _entered(row: Row, register: ClassList) -> Entered:
    entered = Entered(comment=row["comment"], reason=row["reason"], row=row.number)
    for item in register.manual:
        if text := row[item.id]:
            entered.marks[item.id] = _number(item.id, text)
            if not 0 <= entered.marks[item.id] <= exact(item.marks):
                raise ValueError(f"{item.id} is {text}, which is not from 0 to {item.marks:g}")
        if text := row[f"{item.id} comment"]:
            entered.comments[item.id] = text
    if text := row["override"]:
        entered.override = _number("override", text)
        if not entered.reason:
            raise ValueError("an override needs a reason")
    return entered


def _number(column: str, text: str) -> Fraction:
    try:
        return parse_number(text)
    except ValueError as error:
        raise ValueError(f"under {column}, {error}") from None


def _refuse_workbook(path: Path) -> None:
    """A spreadsheet offers to save in its own format, and marks saved so would go unnoticed."""
    for workbook in (path.with_suffix(suffix) for suffix in (".xlsx", ".xls", ".ods", ".numbers")):
        if workbook.exists() and (not path.exists() or workbook.stat().st_mtime > path.stat().st_mtime):
            raise UserError(f'{workbook} is newer than {path.name}; save it as {path.name}, in "CSV UTF-8"')
