"""Numbers and times, as people and programs write them in a cell. What could mean two things is refused."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from fractions import Fraction
from functools import cache
from typing import Any

_UNCLEAR_ZONES = {"ADT", "AMT", "AST", "BST", "CDT", "CST", "ECT", "GST", "IST", "SST"}  # each names several
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST = re.compile(r"(?<![\d:])\d{4}[/.-] ?\d\d?[/.-] ?\d")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # as East Asian keyboards type them
_EXAMPLE = "write it as 2027-03-25 17:00"


def parse_number(text: str) -> Fraction:
    """`7.5`, `7,5` or `7,50`, exactly. Raises ValueError, with a clause that quotes the text."""
    plain = text.translate(_FULL_WIDTH).strip().removeprefix("'").replace("\N{MINUS SIGN}", "-")
    if not re.fullmatch(r"[+-]?(\d{1,15}([.,]\d{0,20})?|[.,]\d{1,20})", plain):
        raise ValueError(f"{text.strip()!r} is not a number")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", plain):
        raise ValueError(f"{plain!r} could have a decimal comma or a thousands comma; write it with a point")
    return Fraction(plain.replace(",", "."))


def day_comes_first(texts: list[str]) -> bool | None:
    """What a column's dates show of their order: 25/03/2027 settles 04/03/2027. None if nothing, or both."""
    dates = [found for text in texts if (found := _NUMERIC_DATE.search(text))]
    shown = {int(found[1]) > 12 for found in dates if max(int(found[1]), int(found[3])) > 12}
    return shown.pop() if len(shown) == 1 else None


def parse_time(
    text: str, zone: tzinfo | None, day_first: bool | None = None, *, needs_time: bool = False
) -> datetime:
    """Read a moment written in any language. One that names no zone is in `zone`.

    A date alone means the last second of that day, or is refused if `needs_time`. `day_first` says how to
    read 03/04/2027. Raises ValueError, with a clause that quotes the text.
    """
    text = " ".join(text.split())
    plain = text.removeprefix("'").replace(" o'clock", "")
    named = found[1] if (found := re.search(r":\d.* ([A-Z]{3,5})$", plain)) else ""
    if named in _UNCLEAR_ZONES:
        plain = plain.removesuffix(named)
    read = _parser(_order(text, day_first)).get_date_data(plain[:100])
    time: datetime | None = read.date_obj
    if time is None or len(plain) > 100 or not 1970 < time.year < 2200:
        raise ValueError(f"{text!r} is not a whole date; {_EXAMPLE}")
    if read.period != "time":
        if needs_time:
            raise ValueError(f"{text!r} has no time of day; {_EXAMPLE}")
        time = time.replace(hour=23, minute=59, second=59)
    for fold in (0, 1):
        if zone and named and (local := time.replace(tzinfo=zone, fold=fold)).tzname() == named:
            return local
    if zone and named in _UNCLEAR_ZONES:
        raise ValueError(f"{text!r} has a time zone that is not clear; write an offset, such as +01:00")
    return time.replace(tzinfo=timezone(time.utcoffset() or timedelta()) if time.tzinfo else zone)


def _order(text: str, day_first: bool | None) -> str:
    """The order of a date that is all numbers. It is empty for one that names its month."""
    if _YEAR_FIRST.search(text):
        return "YMD"
    if not (found := _NUMERIC_DATE.search(text)):
        return ""
    first, separator, second, year = int(found[1]), found[2], int(found[3]), found[4]
    if separator == "-" and len(year) == 2:
        raise ValueError(f"{text!r} could begin or end with its year; {_EXAMPLE}")
    if separator == "." or first > 12 or (day_first and second <= 12):
        return "DMY"
    if day_first is None and first != second and second <= 12:
        raise ValueError(f"{text!r} could be day/month or month/day; write it as year-month-day")
    return "MDY"


@cache
def _parser(order: str) -> Any:
    from dateparser.date import DateDataParser  # slow to import, and most runs read no date

    settings: Any = {"PARSERS": ["absolute-time"], "REQUIRE_PARTS": ["day", "month", "year"]}
    settings |= {"RETURN_TIME_AS_PERIOD": True} | ({"DATE_ORDER": order} if order else {})
    return DateDataParser(settings=settings)
