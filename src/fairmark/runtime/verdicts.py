"""The ways in which a check can end."""

import builtins
import re
from functools import lru_cache
from typing import Annotated, Any, NoReturn

import msgspec
from _pytest.outcomes import OutcomeException

from .result import Outcome
from .rubric import Rubric

Place = tuple[str, int, str]  # file, line, function


class Raised(msgspec.Struct):
    """An exception in the student's code, as the worker describes it."""

    names: Annotated[list[str], msgspec.Meta(min_length=1, max_length=64)]  # of its class and the bases
    message: str
    frames: Annotated[list[Place], msgspec.Meta(max_length=8)]
    by_student: bool = False  # whether it began at a `raise` statement in the submission's folder
    library: str = ""  # or in this installed library
    module: str = ""  # that could not be found
    errno: int = 0


class CheckFailed(AssertionError):
    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint


def fail(message: str, hint: str = "") -> NoReturn:
    """Fail the check. The hint replaces the check's own, and is all that a hidden check shows."""
    raise CheckFailed(message, hint)


class Stop(OutcomeException):
    """Ends a check. It is no `Exception`, so neither `pytest.raises(Exception)` nor Hypothesis catches it."""

    def __init__(self, outcome: Outcome, message: str, places: list[Place] | None = None) -> None:
        super().__init__(message, pytrace=False)
        self.outcome = outcome
        self.message = message
        self.places = places or []


class StudentError(Exception):
    """Stands in for an exception that was raised in the worker."""

    raised: Raised
    names: list[str]  # of its class and the class's bases
    places: list[Place]

    def __str__(self) -> str:
        return str(self.args[0])


def stand_in(raised: Raised, by_name: bool = False) -> StudentError:
    """With `by_name`, it is also an instance of what `exception_class` gives for each of its names."""
    bases = [getattr(builtins, name, None) for name in raised.names]
    base = next((kind for kind in bases if isinstance(kind, type) and _is_plain(kind)), Exception)
    own = [name for name in raised.names if by_name and not hasattr(builtins, name)]
    others: list[Any] = [*map(exception_class, dict.fromkeys(own)), *_library_exception(own)]
    error = _stand_in_class(re.sub(r"\W", "", raised.names[0])[:80], base, *others)(raised.message)
    error.raised, error.names, error.places = raised, raised.names, raised.frames
    return error


def _is_plain(kind: type) -> bool:
    """Whether raising it in the judge is safe: these others would steer a loop or pytest itself."""
    steering = (StopIteration, StopAsyncIteration, BaseExceptionGroup, SyntaxError)
    return issubclass(kind, Exception) and not issubclass(kind, steering)


@lru_cache(maxsize=256)  # Hypothesis takes a second class of the same name for a second bug
def _stand_in_class(name: str, base: type[Exception], *others: type[Exception]) -> type[StudentError]:
    members = {"__init__": BaseException.__init__, "__new__": base.__new__}
    try:
        return type(name, (StudentError, *others, base), members)
    except TypeError:  # a library's class of that name has another base
        return type(name, (StudentError, base), members)


@lru_cache(maxsize=1024)
def exception_class(name: str) -> type[Exception]:
    """What stands for an exception class of the student's, so that an adopted test can catch it."""
    own = getattr(builtins, name, None)
    return (
        own if isinstance(own, type) and _is_plain(own) else type(re.sub(r"\W", "", name), (Exception,), {})
    )


def _library_exception(names: list[str]) -> list[type[Exception]]:
    """The first class of one of these names in a library that the judge has imported, such as LinAlgError."""
    steering = ("builtins", "unittest", "pytest", "_pytest", "hypothesis", "fairmark", "bdb", "doctest")
    found, waiting = {}, [Exception] if names else []
    while waiting:
        waiting += type.__subclasses__(kind := waiting.pop())
        if kind.__name__ in names and kind.__module__.partition(".")[0] not in steering and _is_plain(kind):
            found[kind.__name__] = kind
    return [found[name] for name in names if name in found][:1]


def missing_resource(raised: Raised, rubric: Rubric) -> str | None:
    """The library, data or model that an exception shows not to be installed."""
    if raised.module:
        return f"the module {raised.module[:60]}"
    kinds = set(raised.names)
    if not raised.library or kinds & {"KeyError", "IndexError"}:
        return None
    text = re.sub(r"\x1b\[\d+m|\*{3,}", "", raised.message)  # colours and ruled lines
    folders = [each.name for each in rubric.data_folders if each.name in text or each.variable in text]
    is_absence = kinds & {"LookupError", "OSError", "ImportError"} or "NotFound" in raised.names[0]
    if not (folders or (is_absence and _ADVICE_TO_FETCH.search(f"{raised.names[0]} {text}"))):
        return None
    what = f"something in the data folder {folders[0]}" if folders else "data, a model or a library"
    return f"{what} for {raised.library[:60]} (“{' '.join(text.split())[:160]}”)"


# Libraries have no common exception for missing data, but they all say how to get it.
_ADVICE_TO_FETCH = re.compile(r"download|install|resource|offline|cache|find model|https?://", re.IGNORECASE)
