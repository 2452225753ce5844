"""The markers' sheet: writing the gradebook's decisions out as one, and reading the cells of a saved one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from ..runtime.errors import UserError
from ..runtime.rubric import ManualItem
from ..sheets import Ids, Row, heading_key, parse_number, read_sheet, write_csv
from .decisions import AnyAction, Decisions, SetComment, SetMark, SetOverride, Withdraw
from .records import StudentRecord

NONE = "none"  # in a cell, it takes back what was entered
_OTHER_HEADINGS = {"student", "name", "pdf", "group", "toreview", "reason", "reviewed", "marker", "version"}
_OUT_OF = re.compile(r"(?i)\s*[(（]out of ([^)）]*)[)）]\s*$")
_VERSION = re.compile(r"v(\d{1,12})-([0-9a-f]*)")
_ATTEMPT_DIGITS = 8

Blank = SetMark | SetComment | SetOverride  # a column's action, with no value in it yet


def write_sheet(items: list[ManualItem], rows: list[tuple[StudentRecord, Decisions, list[str]]]) -> bytes:
    """Each row is given with its decisions and its open reviews.

    The `version` cell says which decisions and which attempt the row shows. That is how a later reading
    tells a correction from a conflict, and a mark for this attempt from one for the last.
    """
    targets = {each.target for _, made, _ in rows for each, _ in made.standing(SetOverride)} - {""}
    columns: dict[str, Blank] = {}
    for item in items:
        columns[f"{item.id} (out of {item.marks:g})"] = SetMark(item.id, 0)
        columns[f"{item.id} comment"] = SetComment(item.id, "")
    columns["comment"] = SetComment("", "")
    columns |= {f"override {target}".strip(): SetOverride(target, 0, "") for target in [*sorted(targets), ""]}
    lines = [["student", "name", "pdf", *columns, "reason", "to review", "reviewed", "marker", "version"]]
    for record, decisions, reviews in rows:
        made = (decisions.latest.get(blank.topic) for blank in columns.values())
        cells = [_cell_text(each.action) if each else "" for each in made]
        reason = "; ".join(dict.fromkeys(each.reason for each, _ in decisions.standing(SetOverride)))
        version = f"v{decisions.log[-1].number if decisions.log else 0}-{record.attempt[:_ATTEMPT_DIGITS]}"
        about = record.student, record.name, record.report_path
        lines.append([*about, *cells, reason, " ".join(reviews), "", "", version])
    return write_csv(lines, bom=True)


def _cell_text(action: AnyAction) -> str:
    if isinstance(action, SetMark | SetOverride):
        return f"{action.marks:.15g}"
    return action.text if isinstance(action, SetComment) else ""


@dataclass
class SheetRow:
    """One row of a saved sheet. A row with a fault has no entries."""

    number: int
    student: str  # as it is written
    entries: list[tuple[AnyAction, float | None]] = field(default_factory=list)  # with its heading's maximum
    reviewed: str = ""
    marker: str = ""
    seen: int | None = None  # the number of the last decision that the row showed when we wrote it
    attempt: str | None = None  # the start of the digest of the attempt that it was written for
    fault: str = ""

    @property
    def key(self) -> str:
        return Ids.loosely(self.student)


def read_rows(path: Path, columns: dict[str, Blank | None], *, strict: bool = True) -> Iterator[SheetRow]:
    """The rows that have something entered.

    `columns` gives the action for each heading's key, or None for one to pass over. Unless `strict` is
    false, an unknown heading that has anything under it is refused, since marks there would be lost.
    """
    sheet = read_sheet(path, "student", ragged=True)
    header = sheet.header
    for number, cells in list(enumerate(sheet.lines, 1))[sheet.header_at :]:
        if sum(heading_key(_OUT_OF.sub("", cell)) in {*columns, *_OTHER_HEADINGS} for cell in cells) > 1 and (
            "student" in map(heading_key, cells)
        ):
            header = cells  # sheets that are joined end to end each bring their own
        if cells is header:
            continue
        row, texts, maxima = Row(sheet, number, cells), dict[str, str](), dict[str, str]()
        for at, heading in enumerate(header):
            key = heading_key(_OUT_OF.sub("", heading))
            if not row[at]:
                continue
            if key in texts:
                raise UserError(f"{path} has two columns named {heading.strip()!r}; remove one")
            if strict and key not in columns and key not in _OTHER_HEADINGS and not key.startswith("note"):
                raise UserError(
                    f"{path} has the heading {heading.strip()!r}, which is not one that fairmark knows; "
                    "correct it, or begin it with 'note' if that column is not for marks"
                )
            texts[key], maxima[key] = row[at], found[1] if (found := _OUT_OF.search(heading)) else ""
        read = SheetRow(
            number, texts.get("student", ""), [], texts.get("reviewed", ""), texts.get("marker", "")
        )
        if version := _VERSION.fullmatch(texts.get("version", "")):
            read.seen, read.attempt = int(version[1]), version[2]
        if heading_key(read.reviewed) in ("no", "n", "false", "0", "-"):
            read.reviewed = ""
        try:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise ValueError("it has more cells than the header")
            read.entries = [
                (_action(blank, text, texts.get("reason", "")), _maximum(maxima[key]))
                for key, text in texts.items()
                if (blank := columns.get(key))
            ]
        except ValueError as fault:
            read.fault = str(fault)
        if read.entries or read.reviewed or read.fault:
            yield read


def _action(blank: Blank, text: str, reason: str) -> AnyAction:
    if (text if isinstance(blank, SetComment) else text.casefold()) == NONE:  # "None" may be a comment
        return Withdraw(blank.topic)
    if isinstance(blank, SetComment):
        return SetComment(blank.item, text)
    try:
        marks = float(parse_number(text))
    except ValueError as error:
        raise ValueError(f"as the {blank.topic}, {error}") from None
    if isinstance(blank, SetMark):
        return msgspec.structs.replace(blank, marks=marks)
    if not reason:
        raise ValueError("an override needs a reason")
    return SetOverride(blank.target, marks, reason)


def _maximum(text: str) -> float | None:
    return float(parse_number(text)) if text else None


def known_columns(items: list[str], targets: list[str]) -> dict[str, Blank | None]:
    """The headings for these manual items, and for overrides of these tasks and checks."""
    columns: dict[str, Blank] = {f"override {each}": SetOverride(each, 0, "") for each in [*targets, ""]}
    for item in items:
        columns |= {item: SetMark(item, 0), f"{item} comment": SetComment(item, "")}
    return {heading_key(name): blank for name, blank in (columns | {"comment": SetComment("", "")}).items()}
