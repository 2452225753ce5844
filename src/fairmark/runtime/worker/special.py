"""Applies operators and built-in functions to the objects that handles stand for."""

import builtins
import math
import operator
import os
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from ..wire.special import BINARY, NAMES

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "round": round,
    "trunc": math.trunc,
    "floor": math.floor,
    "ceil": math.ceil,
    "fspath": os.fspath,
    "array": lambda value: __import__("numpy").asarray(value),
    "instancecheck": lambda kind, value: isinstance(value, kind),
    "subclasscheck": lambda kind, other: issubclass(other, kind),
    "enter": lambda manager: manager.__enter__(),
    "exit": lambda manager, error: manager.__exit__(error and type(error), error, None),
}


def _function(name: str) -> Callable[..., Any]:
    if name[0] == "r" and name[1:] in BINARY:
        forward = _function(name[1:])
        return lambda right, left: forward(left, right)
    found: Any = _FUNCTIONS.get(name) or vars(operator).get(f"__{name}__") or getattr(builtins, name, None)
    return found


OPERATIONS = {name: _function(name) for name in NAMES}


class Batches:
    """Takes several items from an iterator at once. A failure waits until the items before it are used."""

    def __init__(self) -> None:
        self.failures: dict[int, BaseException] = {}

    def take(self, iterator: Iterator[Any], count: int) -> list[Any]:
        """No items means that the iterator has ended."""
        if failure := self.failures.pop(id(iterator), None):
            raise failure
        items = []
        try:
            for item in islice(iterator, count):
                items.append(item)
        except Exception as error:
            if not items:
                raise
            self.failures[id(iterator)] = error
        return items
