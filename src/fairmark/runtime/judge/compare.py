"""Comparisons whose failures say exactly what differs."""

import contextlib
import math
import os
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from ..verdicts import StudentError, fail
from .formatting import brief
from .worker_client import Handle

MAX_DENSE = 1 << 26
KINDS = {"b": "booleans", "i": "integers", "u": "integers", "f": "floats", "c": "complex numbers"}
TYPE_NAMES = {list: "a list", tuple: "a tuple", np.ndarray: "a numpy array"}
TYPE_NAMES |= {"sparse": "a sparse matrix", "tensor": "a tensor"}  # type: ignore[dict-item]
ANY_ARRAY = tuple(TYPE_NAMES)


def expect_equal(actual: Any, expected: Any, what: str = "the result", hint: str = "") -> None:
    if difference := _difference(actual, expected, ""):
        path, detail = difference
        whole = f"\nIn all, expected: {brief(expected)}\nIn all, got:      {brief(actual)}" if path else ""
        fail(f"In {what}{path and ', at '}{path}: {detail}{whole}", hint)


def _difference(actual: Any, expected: Any, path: str) -> tuple[str, str] | None:
    if isinstance(expected, np.generic):
        expected = expected.item()
    if isinstance(actual, np.generic):
        actual = actual.item()
    plain = path, f"expected {brief(expected)}, but got {brief(actual)}."
    if type(expected) in (int, float) and type(actual) in (int, float):
        is_close = type(expected) is float and abs(actual) < 1e308 and _close(actual, expected)
        return None if actual == expected or is_close else plain
    kind: Any = next((k for k in (list, tuple, dict, str) if isinstance(expected, k)), type(expected))
    if not isinstance(actual, kind) or isinstance(actual, bool) != isinstance(expected, bool):
        return path, f"expected {_typed(expected)}, but got {_typed(actual)}."
    if isinstance(expected, str):
        return None if actual == expected else (path, _text_difference(actual, expected))
    if isinstance(expected, dict):
        for key in expected:
            if key not in actual:
                return path, f"the key {brief(key)} is missing from {brief(actual)}."
        for key in actual:
            if key not in expected:
                return path, f"the key {brief(key)} should not be there."
        pairs: Any = ((key, actual[key], expected[key]) for key in expected)
    elif isinstance(expected, list | tuple):
        if {str}.issuperset(map(type, chain(actual, expected))) and actual == expected:
            return None  # quick, for a vocabulary
        pairs = ((index, *pair) for index, pair in enumerate(zip(actual, expected, strict=False)))
    else:
        same = np.array_equal(actual, expected) if _form(expected) else actual == expected
        return None if same else plain
    for key, got, wanted in pairs:
        if type(got) is type(wanted) and type(got) in (str, int, float) and got == wanted:
            continue
        if difference := _difference(got, wanted, f"{path}[{brief(key)}]"):
            return difference
    if len(actual) != len(expected):
        return path, f"expected {len(expected)} items, but got {len(actual)}: {plain[1]}"
    return None


def _close(actual: float, expected: float) -> bool:
    return math.isclose(actual, expected, rel_tol=1e-9, abs_tol=1e-9)


def _typed(value: Any) -> str:
    return (
        brief(value)
        if value is None or isinstance(value, Handle)
        else f"{brief(value)} ({type(value).__name__})"
    )


def expect_text(actual: Any, expected: str, what: str = "the output", hint: str = "") -> None:
    expect_equal(actual, expected, what, hint)


def _text_difference(actual: str, expected: str) -> str:
    """Quoted, so that white space shows, and cut around the first difference, so that it is in view."""
    lines = zip_longest(_lines(actual), _lines(expected))
    number, (got, wanted) = next((n, pair) for n, pair in enumerate(lines, 1) if pair[0] != pair[1])
    column = len(os.path.commonprefix([got or "", wanted or ""]))
    start = max(0, column - 40)

    def excerpt(line: str | None) -> str:
        if line is None:
            return "nothing more"
        quote = (
            repr
            if line[column : column + 1].isascii() and (got or "")[column : column + 1].isascii()
            else ascii
        )
        return f"{'...' * (start > 0)}{quote(line[start : column + 60])}{'...' * (len(line) > column + 60)}"

    place = f"line {number}, column {column + 1}" if "\n" in actual + expected else f"character {column + 1}"
    return f"the text differs at {place}.\nExpected: {excerpt(wanted)}\nGot:      {excerpt(got)}"


def _lines(text: str) -> list[str]:
    *whole, rest = text.split("\n")
    return [f"{line}\n" for line in whole] + ([rest] if rest or not whole else [])


def _form(value: Any) -> Any:
    """Which of the `types` of an array comparison the value has, if any."""
    library = type(value).__module__
    if library.startswith("scipy.sparse"):
        return "sparse"
    if library.partition(".")[0] == "torch":
        return "tensor"
    return next((kind for kind in (list, tuple, np.ndarray) if isinstance(value, kind)), None)


def as_array(
    value: Any, what: str = "the result", *, types: tuple[Any, ...] = ANY_ARRAY, hint: str = ""
) -> Any:
    form = _form(value)
    if form not in types:
        wanted = (
            "an array or a list" if types == ANY_ARRAY else " or ".join(TYPE_NAMES[kind] for kind in types)
        )
        fail(f"Expected {what} to be {wanted}, but got {_typed(value)}.", hint)
    if form == "sparse" and math.prod(value.shape) > MAX_DENSE:
        fail(f"Expected {what} to be far smaller than its shape {value.shape}.", hint)
    try:
        array = np.asarray(_dense(value))
    except (ValueError, TypeError):
        fail(f"Expected {what} to hold rows of numbers, all of one length, but got {brief(value)}.", hint)
    if array.dtype.kind not in KINDS:
        fail(f"Expected {what} to hold numbers, but got {brief(value)}.", hint)
    return array


def _dense(value: Any) -> Any:
    form = _form(value)
    if isinstance(value, Handle):  # numpy would iterate over it
        raise TypeError
    if form in (list, tuple) and not {float, int}.issuperset(map(type, value)):
        return [_dense(item) for item in value]
    if form == "sparse" and math.prod(value.shape) <= MAX_DENSE:
        return value.toarray()
    return value.numpy(force=True) if form == "tensor" else value


def expect_array(
    actual: Any,
    expected: Any,
    what: str = "the result",
    *,
    types: tuple[Any, ...] = (np.ndarray,),
    rtol: float = 1e-5,
    atol: float = 1e-6,
    hint: str = "",
) -> None:
    got, wanted = as_array(actual, what, types=types, hint=hint), np.asarray(_dense(expected))
    if got.shape != wanted.shape:
        fail(f"Expected {what} to have shape {wanted.shape}, but it has shape {got.shape}.", hint)
    kind, wanted_kind = KINDS[got.dtype.kind], KINDS[wanted.dtype.kind]
    whole_numbers_for_floats = isinstance(actual, list | tuple) and (kind, wanted_kind) == (
        "integers",
        "floats",
    )
    if kind != wanted_kind and got.size and not whole_numbers_for_floats:  # a list has no dtype to get wrong
        fail(f"Expected {what} to hold {wanted_kind}, but it holds {kind} ({got.dtype}).", hint)
    if (bad := ~np.isfinite(got) & np.isfinite(wanted)).any():
        index = _first(bad)
        fail(f"Expected {what} to hold finite numbers, but at {list(index)} it has {got[index]}.", hint)
    is_exact = wanted_kind in ("integers", "booleans")
    wrong = got != wanted if is_exact else ~np.isclose(got, wanted, rtol=rtol, atol=atol, equal_nan=True)
    if wrong.any() and not wanted.ndim:
        fail(f"In {what}: expected {wanted!s}, but got {got!s}.", hint)
    if wrong.any():
        index = _first(wrong)
        whole = f"\nExpected: {brief(wanted)}\nGot:      {brief(got)}" if wanted.size <= 24 else ""
        fail(
            f"In {what}, {wrong.sum()} of {wrong.size} values differ. At {list(index)}: "
            f"expected {wanted[index]!s}, but got {got[index]!s}.{whole}",
            hint,
        )


def _first(mask: Any) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(np.argmax(mask), np.shape(mask))))


@contextlib.contextmanager
def expect_raises(name: str, message: str | None = None, hint: str = "") -> Iterator[None]:
    """The student's code must raise the class called `name`, or a subclass of it."""
    try:
        yield
    except StudentError as error:
        if name not in error.names:
            fail(f"Expected {name} to be raised, but got {error.names[0]}: {error}", hint)
        if message is not None:
            expect_text(str(error), message, f"the message of {name}", hint)
    else:
        fail(f"Expected {name} to be raised, but nothing was.", hint)
