"""Comparisons whose failures say exactly what differs."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..verdicts import StudentError, fail
from .differences import dense, difference, first_index, form_of, is_too_large, mismatches, typed
from .formatting import brief
from .handles import is_handle
from .tolerance import Tolerance

KINDS = {"b": "booleans", "i": "integers", "u": "integers", "f": "floats", "c": "complex numbers"}
TYPE_NAMES = {list: "a list", tuple: "a tuple", np.ndarray: "a numpy array"}
TYPE_NAMES |= {"sparse": "a sparse matrix", "tensor": "a tensor"}  # type: ignore[dict-item]
ANY_ARRAY = tuple(TYPE_NAMES)


def expect_equal(
    actual: Any,
    expected: Any,
    what: str = "the result",
    hint: str = "",
    *,
    rtol: float | None = None,
    atol: float | None = None,
) -> None:
    if found := difference(actual, expected, Tolerance(rtol, atol)):
        path, detail = found
        whole = f"\nIn all, expected: {brief(expected)}\nIn all, got:      {brief(actual)}" if path else ""
        fail(f"In {what}{path and ', at '}{path}: {detail}{whole}", hint)


def expect_text(actual: Any, expected: str, what: str = "the output", hint: str = "") -> None:
    expect_equal(actual, expected, what, hint)


def as_array(
    value: Any, what: str = "the result", *, types: tuple[Any, ...] = ANY_ARRAY, hint: str = ""
) -> Any:
    return _numbers_in(value, what, types, hint)[0]


def _numbers_in(value: Any, what: str, types: tuple[Any, ...], hint: str) -> tuple[Any, str]:
    """A dense array of numbers, and the name of the dtype that the value had."""
    if _form(value) not in types:
        wanted = (
            "an array or a list" if types == ANY_ARRAY else " or ".join(TYPE_NAMES[kind] for kind in types)
        )
        fail(f"Expected {what} to be {wanted}, but got {typed(value)}.", hint)
    if is_too_large(value):
        fail(f"Expected {what} to be far smaller than its shape {tuple(value.shape)}.", hint)
    try:
        array, dtype = _stacked(value)
    except (ValueError, TypeError):
        fail(f"Expected {what} to hold rows of numbers, all of one length, but got {brief(value)}.", hint)
    if array.dtype.kind not in KINDS:
        fail(f"Expected {what} to hold numbers, but got {brief(value)}.", hint)
    return array, dtype


def _form(value: Any) -> Any:
    """Which of the `types` of an array comparison the value has. A frame or a series counts as an array."""
    is_table = type(value).__module__.startswith("pandas") and hasattr(value, "__array__")
    return np.ndarray if is_table else form_of(value)


def _stacked(value: Any) -> tuple[Any, str]:
    """As `dense`, for lists of arrays too."""
    form = _form(value)
    if is_too_large(value) or (is_handle(value) and form is None):  # numpy would iterate over a handle
        raise TypeError
    if form in (list, tuple) and not {float, int}.issuperset(map(type, value)):
        rows, dtypes = zip(*map(_stacked, value), strict=True)
        return np.asarray(rows), dtypes[0]
    array, dtype = dense(value)
    if array.dtype.kind == "O" and hasattr(value, "isna"):  # pandas's numbers, with gaps or of mixed dtypes
        return dense(value.to_numpy(object, na_value=np.nan).tolist())
    return array, dtype


def expect_array(
    actual: Any,
    expected: Any,
    what: str = "the result",
    *,
    types: tuple[Any, ...] = (np.ndarray,),
    rtol: float | None = None,
    atol: float | None = None,
    hint: str = "",
) -> None:
    (got, dtype), (wanted, wanted_dtype) = _numbers_in(actual, what, types, hint), _stacked(expected)
    if got.shape != wanted.shape:
        fail(f"Expected {what} to have shape {wanted.shape}, but it has shape {got.shape}.", hint)
    kind, wanted_kind = KINDS[got.dtype.kind], KINDS[wanted.dtype.kind]
    whole_numbers_for_floats = isinstance(actual, list | tuple) and (kind, wanted_kind) == (
        "integers",
        "floats",
    )
    if kind != wanted_kind and got.size and not whole_numbers_for_floats:  # a list has no dtype to get wrong
        fail(f"Expected {what} to hold {wanted_kind}, but it holds {kind} ({dtype}).", hint)
    if (bad := ~np.isfinite(got) & np.isfinite(wanted)).any():
        index = first_index(bad)
        fail(f"Expected {what} to hold finite numbers, but at {list(index)} it has {got[index]}.", hint)
    wrong = mismatches(got, wanted, Tolerance(rtol, atol, least="float32").of_dtypes(dtype, wanted_dtype))
    if wrong.any() and not wanted.ndim:
        fail(f"In {what}: expected {wanted!s}, but got {got!s}.", hint)
    if wrong.any():
        index = first_index(wrong)
        whole = f"\nExpected: {brief(wanted)}\nGot:      {brief(got)}" if wanted.size <= 24 else ""
        fail(
            f"In {what}, {wrong.sum()} of {wrong.size} values differ. At {list(index)}: "
            f"expected {wanted[index]!s}, but got {got[index]!s}.{whole}",
            hint,
        )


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
