"""Moodle's grading worksheet, in any language. Its headings are translated, but their order is not."""

import html
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..runtime.errors import UserError
from ..sheets import Column, Row, Sheet, read_sheet

PARTICIPANT = re.compile(r"(\D+?) ?(\d+)")
CAN_CHANGE = "Grade can be changed"
SUBMITTED = "Last modified (submission)"
GRADED = "Last modified (grade)"

_DRAFT = re.compile(
    r"(Draft|Entwurf|Brouillon|Borrador|Bozza|Concept|Rascunho|Utkast|Черновик|草稿|下書き) ?[(（]"
)
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_TIME = re.compile(r"-|(?=.*\d{4})(?=.*\d ?[:.h時时시] ?\d\d).{10,80}")


def read_class_sheet(path: Path, *required: Column, groups: Iterable[str] = ()) -> Sheet:
    """As `read_sheet`, but a translated worksheet's columns answer to their English names.

    `groups` are names that a group may have, by which the worksheet's column of groups is found.
    """
    with suppress(UserError):
        sheet = read_sheet(path)
        if _translate(sheet, set(map(letters, groups))) and None not in map(sheet.column, required):
            return sheet
    return read_sheet(path, *required)


def is_draft(row: Row) -> bool:
    """Drafts are in the download too. Their status reads `Draft (not submitted)`."""
    return row.sheet.keys[0] == "identifier" and any(map(_DRAFT.match, row.cells))


def letters(name: str) -> str:
    """What is left of a name in both a sheet and a file's name. Moodle writes `R&D` as `Ramp;D`."""
    name = re.sub(r"&?(amp|lt|gt|quot|#0?39);", "", html.unescape(name))
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def _translate(sheet: Sheet, groups: set[str]) -> bool:
    """The order is: identifier, name, ..., grade, maximum, ..., yes or no, submitted, ..., graded."""
    cells = [[row[at] for row in sheet.rows] for at in range(len(sheet.header))]
    words = {found and found[1] for found in map(PARTICIPANT.fullmatch, cells[0])}
    if sheet.column("Identifier") is not None or len(words) != 1 or None in words:
        return False

    def holds(at: int, pattern: re.Pattern[str]) -> bool:
        return all(map(pattern.fullmatch, cells[at]))

    maxima = [at for at in range(3, len(cells)) if len(set(cells[at])) == 1 and holds(at, _NUMBER)]
    times = [at for at in range(3, len(cells)) if holds(at, _TIME)]
    if not (maxima := [at for at in maxima if times and at < times[-1]]):
        return False
    most = maxima[-1]
    times = [at for at in times if at > most]
    names = {0: "Identifier", most - 1: "Grade", most: "Maximum Grade", times[-1]: GRADED}
    names |= {times[0]: SUBMITTED} if times[1:] else {}
    names |= {times[0] - 1: CAN_CHANGE} if times[0] - 1 > most else {}
    is_blind = most < 4 or len(set(cells[1])) * 2 <= len(cells[1])  # then the status comes second
    names |= {} if is_blind else {1: "Full name"}
    fits = {at: sum(letters(cell) in groups - {""} for cell in cells[at]) for at in range(2, most - 1)}
    names |= {at: "Email address" for at in fits if all("@" in cell for cell in cells[at])}
    if any(fits.values()):
        names[max(fits, key=fits.__getitem__)] = "Group"
    sheet.rename(names)
    return True
