"""The sheets that late work needs: when each student handed in, and who has longer."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta, tzinfo
from functools import partial
from pathlib import Path

from ..runtime.errors import UserError
from ..sheets import Row, Sheet, day_comes_first, parse_number, parse_time
from . import worksheet
from .directory import Directory
from .roster import GROUP, ID_COLUMNS, Person, people_in

SUBMITTED = (
    *("submitted", worksheet.SUBMITTED, "submission time", "submitted at", "date submitted"),
    *("submission date", "time", "timestamp"),
)

# These are searched for in the keys of an extension sheet's headings.
_DAYS = re.compile(r"days(?!late)|^day$")
_DATE = re.compile(r"due|deadline|until|extendedto")
_NEW = re.compile(r"new|revised|exten|until|granted|agreed|adjusted|approved|updated|individual")
_NOT_GRANTED = re.compile(r"request|asked|original|^old|previous|used|left|remaining|reason")
_DAYS_CELL = re.compile(r"(?i)([+-]?\d{0,4}(?:[.,]\d+)?)(?: ?d(?:ays?)?)?")
_DATE_CELL = re.compile(r"\d+[./-]\d+[./-]\d+|\w.* 20\d\d\b")

Extension = datetime | timedelta  # a due date of the student's own, or the time to add to the class's


def read_times(
    path: Path, zone: tzinfo, directory: Directory, groups: Iterable[str] = ()
) -> Iterator[tuple[Person, Row, datetime | None]]:
    """Each row, with its time of submission if it has one."""
    sheet = worksheet.read_class_sheet(path, (*ID_COLUMNS, *GROUP), SUBMITTED, groups=groups)
    day_first = day_comes_first([row[SUBMITTED] for row in sheet.rows])
    parse = partial(parse_time, zone=zone, day_first=day_first, needs_time=True)
    for person, row in people_in(sheet, directory, or_group=True):
        yield person, row, None if row[SUBMITTED] in ("", "-") else row.parse(SUBMITTED, parse)


def read_extensions(
    path: Path, due: datetime, directory: Directory
) -> Iterator[tuple[Person, Row, Extension]]:
    """Each row that gives an extension. One of no days, or `none`, is given as no time at all."""
    sheet = worksheet.read_class_sheet(path, (*ID_COLUMNS, *GROUP))
    columns = _ExtensionColumns(sheet, due)
    for person, row in people_in(sheet, directory, or_group=True):
        if (extension := columns.read(row)) is not None:
            yield person, row, extension


class _ExtensionColumns:
    """People head these sheets as they like, and often put the class's due date beside the new one."""

    def __init__(self, sheet: Sheet, due: datetime) -> None:
        self.sheet, self.due = sheet, due
        keys = {at: key for at, key in enumerate(sheet.keys) if not _NOT_GRANTED.search(key)}
        self.days = [at for at, key in keys.items() if _DAYS.search(key)]
        dates = [at for at, key in keys.items() if _DATE.search(key) and at not in self.days]
        self.either = [at for at, key in keys.items() if key in ("extension", "extensiongranted")]
        self.new = [at for at in dates if _NEW.search(keys[at])]
        self.plain = [at for at in dates if at not in self.new]
        self.others = [at for at in keys if at not in (*self.days, *dates, *self.either)]
        if not (self.days or dates or self.either):
            found = ", ".join(repr(cell[:40]) for cell in sheet.header[:12])
            raise UserError(f"{sheet.path} needs a column named 'due' or 'days'; it has {found}")
        self.day_first = day_comes_first([cell for row in sheet.rows for cell in row.cells])

    def read(self, row: Row) -> Extension | None:
        given = {
            at: self._cell(row, at) for at in (*self.days, *self.either, *self.new) if self._has(row, at)
        }
        for at in self.plain:
            if self._has(row, at) and not (given and self.end(self._cell(row, at)) <= self.due):
                given[at] = self._cell(row, at)
        if given and not all(given.values()) and any(given.values()):
            given = {at: each for at, each in given.items() if each}  # 0 days, beside a date
        ends = {self.end(each).timestamp(): at for at, each in given.items()}
        if len(ends) > 1:
            raise self._two(row, *list(ends.values())[:2])
        for at in self.others:  # a later date under a heading that we do not know may be the one meant
            if _DATE_CELL.search(row[at]) and len(row[at]) < 45 and self._is_later(row, at, given):
                if not given:
                    raise row.error(
                        f"its date is under {self.sheet.header[at].strip()!r}; put it under 'due'"
                    )
                raise self._two(row, next(iter(given)), at)
        return next(iter(given.values()), None)

    def end(self, extension: Extension) -> datetime:
        return self.due + extension if isinstance(extension, timedelta) else extension

    def _has(self, row: Row, at: int) -> bool:
        return row[at] not in ("", "-")

    def _time(self, text: str) -> datetime:
        return parse_time(text, self.due.tzinfo, self.day_first)

    def _cell(self, row: Row, at: int) -> Extension:
        if row[at].casefold() == "none":
            return timedelta()
        is_days = at in self.days or (at in self.either and _DAYS_CELL.fullmatch(row[at]))
        return row.parse(at, _days) if is_days else row.parse(at, self._time)

    def _is_later(self, row: Row, at: int, given: dict[int, Extension]) -> bool:
        try:
            return self._time(row[at]) > max([self.due, *map(self.end, given.values())])
        except ValueError:
            return False

    def _two(self, row: Row, first: int, second: int) -> UserError:
        one, other = (f"{row[at]!r} under {self.sheet.header[at].strip()!r}" for at in (first, second))
        return row.error(f"the extension could be {one} or {other}; keep one")


def _days(text: str) -> timedelta:
    days = parse_number(found[1] if (found := _DAYS_CELL.fullmatch(text)) else text)
    if not 0 <= days <= 1000:
        raise ValueError(f"{text!r} is not a number of days from 0 to 1000")
    return timedelta(days=float(days))
