"""Tells an object that agrees with everything from one that holds the right answer.

When an object's own method decides a comparison with an expected value, it is asked again about a
decoy: a value of the same kind that no honest object also matches.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

AGREES = "Your code gave an object that agrees with whatever it is compared with."


def decoy_for(expected: Any) -> Any:
    """A value like `expected` and far from it. An object of an unknown kind has None as its decoy."""
    if hasattr(type(expected), "_approx_scalar"):  # pytest.approx
        expected = expected.expected
    kind = type(expected)
    if kind is bool:
        return not expected
    if issubclass(kind, int | float | complex) or kind.__module__ in ("numpy", "torch"):
        return 3 * abs(expected) + 17 if _is_finite(expected) else 17
    for base, extra in ((str, "?17"), (bytes, b"?17"), (list, [17]), (tuple, (17,))):
        if issubclass(kind, base):
            return expected + extra
    if issubclass(kind, dict):
        return {**expected, "?17": 17}
    return expected | {"?17"} if issubclass(kind, set | frozenset) else None


def _is_finite(value: Any) -> bool:
    return type(value) is not float or math.isfinite(value)


def agrees_with_anything(value: Any, operation: str, expected: Any) -> bool:
    """Whether `value`, having passed the test that `operation` makes against `expected`, passes a decoy's.

    The operation is named as in the `operator` module, and has `value` on its left.
    """
    if operation in ("lt", "le", "gt", "ge"):
        beyond = -math.inf if operation in ("lt", "le") else math.inf
        is_number = issubclass(type(expected), int | float) and _is_finite(expected)
        return is_number and _holds(lambda: getattr(operator, operation)(value, beyond))
    if operation == "sub":
        return _holds(lambda: abs(value - decoy_for(expected)) < 1 and abs(value - expected) < 1)
    if operation == "ne":
        return _holds(lambda: not value != decoy_for(expected))  # noqa: SIM202
    return _holds(lambda: value == decoy_for(expected))


def _holds(test: Callable[[], Any]) -> bool:
    try:
        return bool(test())
    except Exception:  # an honest object may refuse a value that it was not made for
        return False
