"""Numbers and times, as people and programs write them in a cell. What could mean two things is refused."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from fractions import Fraction

from dateutil import parser

# Only the abbreviations that mean one thing: CST, IST and BST do not.
_OFFSETS = {"UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
_OFFSETS |= {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AEST": 10, "AEDT": 11}
_OFFSETS |= {"NZST": 12, "NZDT": 13, "JST": 9, "KST": 9, "HKT": 8, "SGT": 8}
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST = re.compile(r"(?<![\d:])\d{4}[/.-]\d\d?[/.-]\d|^\d{8}")


def parse_number(text: str) -> Fraction:
    """`7.5`, `7,5` or `7,50`, exactly. Raises ValueError, with a clause that quotes the text."""
    plain = text.strip().removeprefix("'").replace("\N{MINUS SIGN}", "-")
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


def parse_time(text: str, zone: tzinfo | None, day_first: bool | None = None) -> datetime:
    """A moment. One that names no zone is in `zone`, and a date alone means the last second of that day.

    Raises ValueError, with a clause that quotes the text.
    """
    text = " ".join(text.split())
    plain = re.sub(r"\bo'clock\b", "", text.removeprefix("'"))
    plain = re.sub(r"\b(?:UTC|GMT) ?(?=[+-]\d)", "", plain)  # dateutil reads GMT+1 as an hour behind
    named = re.search(r"(?<=[\d ])(?![AP]M$)(Z|[A-Z]{3,5})$", plain) if ":" in plain else None
    if named and parser.parserinfo().month(named[1]) is None:
        plain = plain[: named.start()]
    else:
        named = None
    time = _parse(text, plain, day_first)
    if time.tzinfo:
        return time.replace(tzinfo=timezone(time.utcoffset() or timedelta()))
    if not named:
        return time.replace(tzinfo=zone)
    for fold in (0, 1):
        if zone and (local := time.replace(tzinfo=zone, fold=fold)).tzname() == named[1]:
            return local
    if named[1] in _OFFSETS:
        return time.replace(tzinfo=timezone(timedelta(hours=_OFFSETS[named[1]])))
    if zone is None:
        return time
    raise ValueError(f"{text!r} has a time zone that is not clear; write an offset, such as +01:00")


def _parse(text: str, plain: str, day_first: bool | None) -> datetime:
    if _YEAR_FIRST.search(plain):
        day_first = False
    elif found := _NUMERIC_DATE.search(plain):
        first, second = int(found[1]), int(found[3])
        if found[2] == "." or first > 12:
            day_first = True
        elif day_first is None and first != second and second <= 12:
            raise ValueError(f"{text!r} could be day/month or month/day; write it as year-month-day")
    try:
        if len(plain) > 100:
            raise ValueError
        # Whatever the text leaves out comes from the default, so two defaults show what is missing.
        early, late = (
            parser.parse(plain, default=default, dayfirst=bool(day_first), tzinfos=_zone_of)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2, 1))
        )
    except (ValueError, ArithmeticError):
        raise ValueError(f"{text!r} is not a date; write it as 2027-03-25 17:00") from None
    if early.date() != late.date() or not 1970 < early.year < 2200:
        raise ValueError(f"{text!r} is not a whole date; write it as 2027-03-25 17:00")
    return early if early.hour == late.hour else early.replace(hour=23, minute=59, second=59)


def _zone_of(name: str | None, offset: int | None) -> tzinfo | None:
    """Keeps dateutil from consulting the zone of this machine."""
    if offset is None and name:
        raise ValueError(name)
    return None if offset is None else timezone(timedelta(seconds=offset)) if offset else UTC
