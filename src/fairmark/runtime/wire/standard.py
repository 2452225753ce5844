"""Takes the standard library's value types apart, and builds them again from untrusted parts."""

import collections
import datetime as dt
import uuid
import zoneinfo
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any

from .limits import MAX_IMPLIED, need

# These are sent by name, so that `defaultdict(list)` keeps its factory.
FACTORIES = {kind.__name__: kind for kind in (list, dict, set, tuple, int, float, str, bool)}
MAX_EXPONENT = 100_000


def take_apart(value: Any) -> tuple[Any, ...] | None:
    """A tag of `BUILDERS` and the arguments of that builder, or None for a value of another type."""
    match value:
        case collections.Counter():
            return "Counter", dict(value)
        case collections.OrderedDict():
            return "OrderedDict", dict(value.items())
        case collections.defaultdict() if value.default_factory in FACTORIES.values():
            return "defaultdict", value.default_factory.__name__, dict(value)  # type: ignore[union-attr]
        case collections.deque():
            return "deque", list(value), value.maxlen
        case tuple() if len(fields := _fields_of(type(value))) == len(value) in range(1, 256):
            return "namedtuple", type(value).__name__, tuple(fields), tuple(value)
        case range() if not value[MAX_IMPLIED:]:
            return "range", value.start, value.stop, value.step
        case slice():
            return "slice", value.start, value.stop, value.step
        case complex():
            return "complex", float(value.real), float(value.imag)
        case Decimal() if abs(value.adjusted()) < MAX_EXPONENT:
            return "Decimal", str(value)
        case Fraction():
            return "Fraction", value.numerator, value.denominator
        case bytearray():
            return "bytearray", bytes(value)
        case PurePath():
            return "path", str(value)
        case uuid.UUID():
            return "UUID", value.hex
    return (repr(value),) if value is Ellipsis or value is NotImplemented else _take_time_apart(value)


def _fields_of(kind: type) -> Any:
    return getattr(kind, "_fields", None) or getattr(kind, "__match_args__", ())  # as in torch.max's result


def _take_time_apart(value: Any) -> tuple[Any, ...] | None:
    match value:
        case dt.datetime():
            zone = portable_zone(value.tzinfo, value)
            return "datetime", value.replace(tzinfo=None).isoformat(), zone, value.fold
        case dt.date():
            return "date", value.isoformat()
        case dt.time():
            return "time", value.replace(tzinfo=None).isoformat(), portable_zone(value.tzinfo), value.fold
        case dt.timedelta():
            return "timedelta", value.days, value.seconds, value.microseconds
        case dt.timezone():
            return "timezone", *value.__getinitargs__()  # type: ignore[attr-defined]
        case zoneinfo.ZoneInfo() if value.key:
            return "ZoneInfo", value.key
    return None


def portable_zone(zone: Any, moment: Any = None) -> Any:
    """A time zone of pytz or dateutil as the standard library's: by name, or else by offset at `moment`."""
    if zone is None or isinstance(zone, dt.timezone | zoneinfo.ZoneInfo):
        return zone
    if name := getattr(zone, "zone", None) or getattr(zone, "_filename", "").partition("zoneinfo/")[2]:
        return zoneinfo.ZoneInfo(name)
    return dt.timezone(zone.utcoffset(moment) or dt.timedelta())


@lru_cache(maxsize=256)
def _named_tuple(name: str, fields: tuple[str, ...]) -> Any:
    need(type(name) is str and len(fields) < 256, "a named tuple")
    return collections.namedtuple(name if name.isidentifier() else "Tuple", fields, rename=True)


def _range(start: int, stop: int, step: int) -> range:
    need(not range(start, stop, step)[MAX_IMPLIED:], "a range that fits")
    return range(start, stop, step)


def _decimal(text: str) -> Decimal:
    need(type(text) is str and abs(Decimal(text).adjusted()) < MAX_EXPONENT, "a decimal that fits")
    return Decimal(text)


BUILDERS: dict[str, Callable[..., Any]] = {
    "Counter": lambda items: collections.Counter(dict.copy(items)),
    "OrderedDict": lambda items: collections.OrderedDict(dict.copy(items)),
    "defaultdict": lambda factory, items: collections.defaultdict(FACTORIES[factory], dict.copy(items)),
    "deque": lambda items, most: collections.deque(list.copy(items), most),
    "namedtuple": lambda name, fields, items: _named_tuple(name, fields)(*items),
    "range": _range,
    "slice": slice,
    "complex": complex,
    "Decimal": _decimal,
    "Fraction": lambda above, below: Fraction(above, below),  # with one argument it would read "1e999999999"
    "bytearray": lambda data: bytearray(memoryview(data)),
    "path": Path,
    "UUID": uuid.UUID,
    "Ellipsis": lambda: Ellipsis,
    "NotImplemented": lambda: NotImplemented,
    "datetime": lambda text, zone, fold: dt.datetime.fromisoformat(text).replace(tzinfo=zone, fold=fold),
    "date": dt.date.fromisoformat,
    "time": lambda text, zone, fold: dt.time.fromisoformat(text).replace(tzinfo=zone, fold=fold),
    "timedelta": dt.timedelta,
    "timezone": dt.timezone,
    "ZoneInfo": zoneinfo.ZoneInfo,
}
