"""Tells an object that agrees with everything from one that holds the right answer.

When an object's own method decides a comparison with an expected value, it is asked again about
decoys: values of the same kind that no honest object also matches.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from .special import ORDERINGS

AGREES = "Your code gave an object that agrees with whatever it is compared with."


def _is_numeric(value: Any) -> bool:
    kind = type(value)
    return issubclass(kind, int | float | complex) or kind.__module__ in ("numpy", "torch")


def decoys_for(expected: Any) -> tuple[Any, Any]:
    """Two values like `expected`, far from it and from each other."""
    if type(expected) is bool:
        return not expected, 17
    if _is_numeric(expected):
        far = 3 * abs(expected) + 17 if type(expected) is not float or math.isfinite(expected) else 17
        return far, -far - 1
    extras: dict[Any, Callable[[int], Any]] = {
        str: lambda n: f"{expected}?{n}",
        bytes: lambda n: expected + b"?%d" % n,
        list: lambda n: [*expected, n],
        tuple: lambda n: (*expected, n),
        dict: lambda n: {**expected, f"?{n}": n},
        set | frozenset: lambda n: expected | {f"?{n}"},
    }
    extend = next((each for kind, each in extras.items() if issubclass(type(expected), kind)), None)
    return (extend(17), extend(18)) if extend else (None, "?17")


def agrees_with_anything(value: Any, operation: str, expected: Any, is_true: Callable[[Any], bool]) -> bool:
    """Whether `value` passes the test that `operation` makes of it, for both decoys of `expected`.

    The operation is named as in the `operator` module, and has `value` on its left.
    """
    try:
        if operation in ORDERINGS:
            compare = getattr(operator, operation)
            return _is_numeric(expected) and all(
                is_true(compare(value, end)) for end in (math.inf, -math.inf)
            )
        decoys = decoys_for(expected)
        if operation == "sub":
            return _is_numeric(expected) and all(is_plainly_true(abs(value - each) < 1) for each in decoys)
        if operation == "ne":
            return not any(value != each for each in decoys)
        return all(is_true(value == each) for each in decoys)
    except Exception:  # an honest object may refuse a value that it was not made for
        return False


def is_plainly_true(result: Any) -> bool:
    """A comparison may build an object, as it does in an autodiff library. That is no verdict by itself."""
    if type(result).__module__ in ("numpy", "torch"):
        return bool(math.prod(result.shape) and result.all())
    return type(result) in (bool, int, float) and bool(result)
