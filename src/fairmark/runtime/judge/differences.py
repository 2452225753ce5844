"""The one comparison: the first difference between two values of any type, at any depth."""

import math
import sys
from collections import deque
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import numpy as np

from ..text import common_prefix
from ..wire.tensors import is_tensor
from .formatting import brief
from .handles import is_handle
from .tolerance import Tolerance

MAX_DENSE = 1 << 26
NUMBERS = (int, float, complex, Fraction, Decimal)
FAMILIES = ((list, range, deque), (tuple,), (dict,), (set, frozenset), (str,), (bytes, bytearray))


class Difference(NamedTuple):
    path: str  # such as `[0]['a']`
    detail: str


def difference(actual: Any, expected: Any, tolerance: Tolerance, path: str = "") -> Difference | None:
    actual, expected, tolerance = _unwrapped(actual, expected, tolerance)
    if actual is expected:
        return None
    form = form_of(expected)
    if form not in (None, list, tuple):
        return _array_difference(actual, expected, tolerance, path)
    if is_handle(actual) or is_handle(expected):
        return _wrong_type(actual, expected, path)
    if type(expected) in NUMBERS and type(actual) in NUMBERS:
        return None if _numbers_match(actual, expected, tolerance) else _unequal(actual, expected, path)
    if _is_pandas(expected, "DataFrame", "Series", "Index"):
        return _table_difference(actual, expected, tolerance, path)
    family: Any = next((kinds for kinds in FAMILIES if isinstance(expected, kinds)), (type(expected),))
    if not isinstance(actual, family) or isinstance(actual, bool) != isinstance(expected, bool):
        return _wrong_type(actual, expected, path)
    if str in family:
        return None if actual == expected else Difference(path, _text_difference(actual, expected))
    if dict in family:
        return _dict_difference(actual, expected, tolerance, path)
    if set in family:
        return _set_difference(actual, expected, tolerance, path)
    if list in family or tuple in family:
        return _sequence_difference(list(actual), list(expected), tolerance, path)
    if hasattr(expected, "isna"):  # a column of pandas with no index, such as a Categorical
        return _column_difference(actual, expected, tolerance, path, range(len(expected)))
    is_same = actual == expected or (actual != actual and expected != expected)  # NaT is not itself
    return None if is_same else _unequal(actual, expected, path)


def _unwrapped(actual: Any, expected: Any, tolerance: Tolerance) -> tuple[Any, Any, Tolerance]:
    """numpy's numbers and strings as Python's, with the tolerance for the precision that they had."""
    pair = actual, expected
    is_numpy = [issubclass(type(each), np.generic) and each.dtype.kind not in "mM" for each in pair]
    if not any(is_numpy):
        return actual, expected, tolerance
    dtypes = [each.dtype.name if is_one else "" for each, is_one in zip(pair, is_numpy, strict=True)]
    plain = [each.item() if is_one else each for each, is_one in zip(pair, is_numpy, strict=True)]
    return plain[0], plain[1], tolerance.of_dtypes(*dtypes)


def typed(value: Any) -> str:
    return brief(value) if value is None or is_handle(value) else f"{brief(value)} ({type(value).__name__})"


def _wrong_type(actual: Any, expected: Any, path: str) -> Difference:
    return Difference(path, f"expected {typed(expected)}, but got {typed(actual)}.")


def _unequal(actual: Any, expected: Any, path: str) -> Difference:
    return Difference(path, f"expected {brief(expected)}, but got {brief(actual)}.")


def _numbers_match(actual: Any, expected: Any, tolerance: Tolerance) -> bool:
    try:
        if actual == expected:
            return True
        if type(expected) not in (float, complex):  # the others are exact
            return bool(type(expected) is Decimal and expected.is_nan() and actual != actual)
        wanted = np.array(expected)
        return bool(tolerance.around(wanted).matches(complex(actual), wanted))
    except ArithmeticError:  # too large for a float
        return False


def _with_scale_of(values: Iterable[Any], tolerance: Tolerance) -> Tolerance:
    floats = [value for value in values if isinstance(value, float | np.floating)]
    return tolerance.around(np.array(floats)) if floats else tolerance


def _first_of(pairs: Iterable[tuple[Any, Any, Any]], tolerance: Tolerance, path: str) -> Difference | None:
    for key, got, wanted in pairs:
        if type(got) is type(wanted) and type(got) in (str, int, float) and got == wanted:
            continue
        if found := difference(got, wanted, tolerance, ""):
            return Difference(f"{path}[{brief(key)}]{found.path}", found.detail)
    return None


def _sequence_difference(actual: list[Any], expected: list[Any], tolerance: Tolerance, path: str) -> Any:
    kinds = set(map(type, chain(actual, expected)))
    if len(kinds) == 1 and kinds <= {str, int, float} and actual == expected:
        return None  # quick, for a vocabulary
    tolerance = _with_scale_of(expected, tolerance)
    is_vector = kinds == {float} and len(actual) == len(expected)
    if is_vector and tolerance.matches(np.array(actual), np.array(expected)).all():
        return None
    found = _first_of(zip(range(len(expected)), actual, expected, strict=False), tolerance, path)
    if found or len(actual) == len(expected):
        return found
    whole = _unequal(actual, expected, path).detail
    return Difference(path, f"expected {len(expected)} items, but got {len(actual)}: {whole}")


def _unmatched(
    actual: Any, expected: Any, tolerance: Tolerance
) -> tuple[dict[Any, Any], list[Any], list[Any]]:
    """For two sets or dicts: the items that match without being equal, then the missing and the extra."""
    near: dict[Any, Any] = {}
    missing: list[Any] = []
    extra = [item for item in actual if item not in expected]
    for wanted in (item for item in expected if item not in actual):
        may_match = not missing and isinstance(wanted, float | complex | tuple | frozenset)
        others = enumerate(extra if may_match else ())
        at = next((at for at, got in others if not difference(got, wanted, tolerance)), None)
        if at is None:
            missing.append(wanted)
        else:
            near[wanted] = extra.pop(at)
    return near, missing, extra


def _dict_difference(actual: Any, expected: Any, tolerance: Tolerance, path: str) -> Difference | None:
    near, missing, extra = _unmatched(actual, expected, tolerance)
    if missing:
        return Difference(path, f"the key {brief(missing[0])} is missing from {brief(actual)}.")
    if extra:
        return Difference(path, f"the key {brief(extra[0])} should not be there.")
    pairs = ((key, actual[near.get(key, key)], wanted) for key, wanted in expected.items())
    return _first_of(pairs, _with_scale_of(expected.values(), tolerance), path)


def _set_difference(actual: Any, expected: Any, tolerance: Tolerance, path: str) -> Difference | None:
    _, missing, extra = _unmatched(actual, expected, tolerance)
    if missing:
        return Difference(path, f"{min(map(brief, missing))} is missing from {brief(actual)}.")
    return Difference(path, f"{min(map(brief, extra))} should not be there.") if extra else None


def _text_difference(actual: str, expected: str) -> str:
    """Quoted, so that white space shows, and cut around the first difference, so that it is in view."""
    lines = zip_longest(_lines(actual), _lines(expected))
    number, (got, wanted) = next((n, pair) for n, pair in enumerate(lines, 1) if pair[0] != pair[1])
    column = len(common_prefix([got or "", wanted or ""]))
    start = max(0, column - 40)

    def excerpt(line: str | None) -> str:
        if line is None:
            return "nothing more"
        is_plain = line[column : column + 1].isascii() and (got or "")[column : column + 1].isascii()
        quoted = (repr if is_plain else ascii)(line[start : column + 60])
        return f"{'...' * (start > 0)}{quoted}{'...' * (len(line) > column + 60)}"

    place = f"line {number}, column {column + 1}" if "\n" in actual + expected else f"character {column + 1}"
    return f"the text differs at {place}.\nExpected: {excerpt(wanted)}\nGot:      {excerpt(got)}"


def _lines(text: str) -> list[str]:
    *whole, rest = text.split("\n")
    return [f"{line}\n" for line in whole] + ([rest] if rest or not whole else [])


def _is_pandas(value: Any, *names: str) -> bool:
    bases = type(value).__mro__
    return any(base.__name__ in names and base.__module__.startswith("pandas") for base in bases)


def form_of(value: Any) -> Any:
    """`list`, `tuple`, "sparse", "tensor", `np.ndarray` for any other array without labels, or None."""
    kind = type(value)
    if kind.__module__.startswith("scipy.sparse"):
        return "sparse"
    if is_tensor(value):
        return "tensor"
    if hasattr(kind, "__array__") and not issubclass(kind, np.generic):
        return None if kind.__module__.startswith("pandas") else np.ndarray
    return next((form for form in (list, tuple) if issubclass(kind, form)), None)


def dense(value: Any) -> tuple[Any, str]:
    """An array of any library as one of numpy's own dtypes, and the name of the dtype that it had."""
    if is_tensor(value):
        name = str(value.dtype).removeprefix("torch.")
        value = value.detach().dequantize() if value.is_quantized else value.detach().to_dense()
        if value.element_size() < 4 and value.is_floating_point():
            value = value.float()
        return (value.cfloat() if name == "complex32" else value).numpy(force=True), name
    if isinstance(value, np.ma.MaskedArray) and not is_handle(value) and value.mask.any():
        gaps = value.astype(float).filled(np.nan) if value.dtype.kind in "biuf" else value.tolist()
        return np.asarray(gaps), value.dtype.name
    if type(value).__name__ == "PRNGKeyArray" and not is_handle(value):
        value = sys.modules["jax"].random.key_data(value)
    array = np.asarray(value.toarray() if form_of(value) == "sparse" else value)
    if array.dtype.type.__module__.startswith("ml_dtypes"):
        return array.astype(np.float32 if "float" in array.dtype.name else int), array.dtype.name
    return array, array.dtype.name


def is_too_large(value: Any) -> bool:
    """Whether it is sparse, and would not fit in memory as a dense array."""
    return (
        form_of(value) in ("sparse", "tensor") and not _is_dense(value) and math.prod(value.shape) > MAX_DENSE
    )


def _is_dense(value: Any) -> bool:
    return is_tensor(value) and str(value.layout) == "torch.strided"


def _array_difference(actual: Any, expected: Any, tolerance: Tolerance, path: str) -> Difference | None:
    if form_of(actual) != form_of(expected):
        return _wrong_type(actual, expected, path)
    actual = np.asarray(actual) if is_handle(actual) else actual
    if (shape := tuple(actual.shape)) != (wanted_shape := tuple(np.shape(expected))):
        return Difference(path, f"expected shape {wanted_shape}, but got shape {shape}.")
    if form_of(expected) == "sparse" and is_too_large(expected):
        at = (abs(actual).astype(bool) + abs(expected).astype(bool)).nonzero()
        got, wanted = (np.asarray(each.tocsr()[at]).ravel() for each in (actual, expected))
        wrong = np.flatnonzero(
            mismatches(got, wanted, tolerance.of_dtypes(got.dtype.name, wanted.dtype.name))
        )
        index = [int(side[wrong[0]]) for side in at] if len(wrong) else None
        return _unequal(got[wrong[0]].item(), wanted[wrong[0]].item(), f"{path}{index}") if index else None
    (got, dtype), (wanted, wanted_dtype) = dense(actual), dense(expected)
    tolerance = tolerance.of_dtypes(dtype, wanted_dtype)
    if not (wrong := mismatches(got, wanted, tolerance)).any():
        return None
    index_ = first_index(wrong)
    at_path = f"{path}{list(index_) if index_ else ''}"
    return difference(got[index_], wanted[index_], tolerance, at_path) or _unequal(actual, expected, path)


def mismatches(actual: Any, expected: Any, tolerance: Tolerance) -> Any:
    """Where two numpy arrays of one shape differ."""
    kinds = {actual.dtype.kind, expected.dtype.kind}
    if kinds <= set("biufc") and expected.dtype.kind in "fc":
        wide = np.result_type(actual, expected, np.float64)
        expected = expected.astype(wide, copy=False)
        return ~tolerance.around(expected).matches(actual.astype(wide, copy=False), expected)
    if kinds <= set("biufc") or kinds <= set("UT"):
        return np.asarray(actual != expected)
    if kinds in ({"M"}, {"m"}):
        return np.asarray((actual != expected) & ~(np.isnat(actual) & np.isnat(expected)))
    pairs = zip(actual.ravel().tolist(), items := expected.ravel().tolist(), strict=True)
    tolerance = _with_scale_of(items, tolerance)
    wrong = [difference(got, wanted, tolerance) is not None for got, wanted in pairs]
    return np.array(wrong, bool).reshape(expected.shape)


def first_index(mask: Any) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(np.argmax(mask), np.shape(mask))))


def _table_difference(actual: Any, expected: Any, tolerance: Tolerance, path: str) -> Difference | None:
    """Labels count, and so does their order. The names of an index and of a series do not."""
    kind = next(name for name in ("DataFrame", "Series", "Index") if _is_pandas(expected, name))
    if not _is_pandas(actual, kind):
        return _wrong_type(actual, expected, path)
    if kind == "DataFrame" and difference(actual.columns, expected.columns, tolerance):
        wanted, got = brief(expected.columns.tolist()), brief(actual.columns[:20].tolist())
        return Difference(path, f"expected the columns {wanted}, but got {got}.")
    if len(actual) != len(expected):
        return Difference(path, f"expected {len(expected)} rows, but got {len(actual)}.")
    if kind == "Index":
        pair = actual.to_flat_index(), expected.to_flat_index()
        return _column_difference(*pair, tolerance, path, range(len(expected)))
    if found := difference(actual.index, expected.index, tolerance, f"{path}.index"):
        return found
    if kind == "Series":
        return _column_difference(actual, expected, tolerance, path, expected.index)
    for (name, wanted), (_, got) in zip(expected.items(), actual.items(), strict=True):
        if found := _column_difference(got, wanted, tolerance, f"{path}[{brief(name)}]", expected.index):
            return found
    return None


def _column_difference(actual: Any, expected: Any, tolerance: Tolerance, path: str, labels: Any) -> Any:
    """NaN, None, NA and NaT all mean a missing value, and match each other."""
    if len(actual) != len(expected):
        return Difference(path, f"expected {len(expected)} items, but got {len(actual)}.")
    gaps, wanted_gaps = np.asarray(actual.isna()), np.asarray(expected.isna())
    wrong = gaps != wanted_gaps
    both = ~(gaps | wanted_gaps)
    got, wanted = np.asarray(actual[both]), np.asarray(expected[both])
    tolerance = tolerance.of_dtypes(got.dtype.name, wanted.dtype.name)
    wrong[both] = mismatches(got, wanted, tolerance)
    if not wrong.any():
        return None
    at = int(np.argmax(wrong))
    (got,), (wanted,), (label,) = (list(each.take([at])) for each in (actual, expected, _as_index(labels)))
    return _unequal(got, wanted, f"{path}[{brief(label)}]")


def _as_index(labels: Any) -> Any:
    return __import__("pandas").Index(labels) if isinstance(labels, range) else labels
