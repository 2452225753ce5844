"""The ways in which a check can end."""

import builtins
import re
from functools import lru_cache
from typing import Annotated, NoReturn

import msgspec
from _pytest.outcomes import OutcomeException

from .result import Outcome

Place = tuple[str, int, str]  # file, line, function


class Raised(msgspec.Struct):
    """An exception in the student's code, as the worker describes it."""

    names: Annotated[list[str], msgspec.Meta(min_length=1, max_length=64)]  # of its class and the bases
    message: str
    frames: Annotated[list[Place], msgspec.Meta(max_length=8)]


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

    names: list[str]  # of its class and the class's bases
    places: list[Place]

    def __str__(self) -> str:
        return str(self.args[0])


def stand_in(names: list[str], message: str, places: list[Place]) -> StudentError:
    bases = [getattr(builtins, name, None) for name in names]
    base = next((kind for kind in bases if isinstance(kind, type) and _is_plain(kind)), Exception)
    error = _stand_in_class(re.sub(r"\W", "", names[0])[:80], base)(message)
    error.names, error.places = names, places
    return error


def _is_plain(kind: type) -> bool:
    """Whether raising it in the judge is safe: these others would steer a loop or pytest itself."""
    steering = (StopIteration, StopAsyncIteration, BaseExceptionGroup, SyntaxError)
    return issubclass(kind, Exception) and not issubclass(kind, steering)


@lru_cache(maxsize=256)  # Hypothesis takes a second class of the same name for a second bug
def _stand_in_class(name: str, base: type[Exception]) -> type[StudentError]:
    return type(name, (StudentError, base), {"__init__": BaseException.__init__})


def missing_resource(text: str) -> str | None:
    """The library or data package that an error message says is not installed."""
    for pattern, kind in (
        (r"No module named '([\w.]{1,60})'", "the module {}"),
        (r"Resource \W*(?:\d+m)?([\w./-]{1,60}?)\W*(?:\[0m)?\W* not found", "the NLTK data package {}"),
        (
            r"ResourcesFileNotFoundError|LanguageNotDownloadedError|stanza[-_/][\w./]*resources",
            "a model of stanza",
        ),
    ):
        if found := re.search(pattern, text):
            return kind.format(*found.groups())
    return None
