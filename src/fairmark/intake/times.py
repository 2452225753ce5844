"""The sheets that late work needs: when each student handed in, and who has longer."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta, tzinfo
from functools import partial
from pathlib import Path

from ..sheets import Column, Ids, Sheet, day_comes_first, parse_number, parse_time, read_sheet
from .roster import ID_COLUMNS, students_in

SUBMITTED = (
    *("submitted", "last modified (submission)", "submission time", "submitted at", "date submitted"),
    *("submission date", "time", "timestamp"),
)
DUE = (
    "new due date",
    "new deadline",
    "extended due date",
    "extended to",
    "due",
    "due date",
    "deadline",
    "until",
)
DAYS = ("days", "extra days", "extension days", "extension (days)")
EITHER = "extension"


def read_times(path: Path, zone: tzinfo, known: Iterable[str] = ()) -> dict[str, datetime]:
    """When each student handed in, for those who have a time. Of several times, the latest stands."""
    sheet = read_sheet(path, ID_COLUMNS, SUBMITTED)
    parse = _time_parser(sheet, SUBMITTED, zone)
    times: dict[str, datetime] = {}
    for student, row in students_in(sheet, Ids(known)):
        if row[SUBMITTED] not in ("", "-"):
            time = row.parse(SUBMITTED, parse)
            if not re.search(r"\d:\d|\d ?[ap]m|\dT\d", row[SUBMITTED], re.I):
                raise row.error(f"{row[SUBMITTED]!r} has no time of day; write it as 2027-03-25 17:00")
            times[student] = max(time, times.get(student, time))
    return times


def read_extensions(path: Path, zone: tzinfo, known: Iterable[str] = ()) -> dict[str, datetime | timedelta]:
    """Each student's own due date, or the time to add to the class's."""
    sheet = read_sheet(path, ID_COLUMNS, ("due", "days", *DUE, *DAYS, EITHER))
    parse_due, parse_either = _time_parser(sheet, DUE, zone), _time_parser(sheet, EITHER, zone)
    extensions: dict[str, datetime | timedelta] = {}
    for student, row in students_in(sheet, Ids(known)):
        is_days = re.fullmatch(r"[+-]?\d{0,4}([.,]\d+)?( ?d(ays?)?)?", row[EITHER], re.I)
        parsers: dict[Column, Callable[[str], datetime | timedelta]]
        parsers = {DUE: parse_due, DAYS: _days, EITHER: _days if is_days else parse_either}
        given = [row.parse(column, parse) for column, parse in parsers.items() if row[column]]
        if len(given) > 1:
            raise row.error("it gives both a date and a number of days; keep one")
        if given and extensions.setdefault(student, given[0]) != given[0]:
            raise row.error(f"{student!r} already has a different extension; keep one")
    return extensions


def _time_parser(sheet: Sheet, column: Column, zone: tzinfo) -> Callable[[str], datetime]:
    return partial(parse_time, zone=zone, day_first=day_comes_first([row[column] for row in sheet.rows]))


def _days(text: str) -> timedelta:
    days = parse_number(re.sub(r"(?i) ?d(ays?)?$", "", text))
    if not 0 <= days <= 1000:
        raise ValueError(f"{text!r} is not a number of days from 0 to 1000")
    return timedelta(days=float(days))
