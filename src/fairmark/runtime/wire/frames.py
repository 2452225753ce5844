"""Takes pandas frames, series, indexes and scalars apart, and builds them from untrusted parts."""

import re
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from .arrays import is_array
from .limits import MAX_IMPLIED, need
from .standard import portable_zone


def take_apart(value: Any) -> tuple[Any, ...] | None:
    """A tag of `BUILDERS` and the arguments of that builder, or None for a value of another type."""
    if not (pd := sys.modules.get("pandas")):
        return None
    if isinstance(value, pd.DataFrame):
        return (
            "frame",
            value.index,
            value.columns,
            [_values(column) for _, column in value.items()],
            value.attrs,
        )
    if isinstance(value, pd.Series):
        return "series", value.index, _values(value), value.name, value.attrs
    if isinstance(value, pd.MultiIndex):
        return "MultiIndex", list(value.levels), list(value.codes), list(value.names)
    if isinstance(value, pd.RangeIndex):
        return "RangeIndex", value.start, value.stop, value.step, value.name
    if isinstance(value, pd.Index):
        is_timed = isinstance(value, pd.DatetimeIndex | pd.TimedeltaIndex)
        return "Index", _values(value), value.name, value.freqstr if is_timed else None
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return _take_column_apart(pd, value)
    if isinstance(value, pd.api.extensions.ExtensionDtype):
        return "pandas dtype", pd.array([], dtype=value)
    if value is pd.NA or value is pd.NaT:
        return "missing", value is pd.NA
    if isinstance(value, pd.Timestamp):
        return "Timestamp", value.asm8, portable_zone(value.tz, value)
    if isinstance(value, pd.Timedelta):
        return "Timedelta", value.asm8
    if isinstance(value, pd.Period):
        return "Period", value.ordinal, pd.PeriodDtype(value.freq).name
    if isinstance(value, pd.Interval):
        return "Interval", value.left, value.right, value.closed
    return None


def _values(labelled: Any) -> Any:
    return labelled.to_numpy() if isinstance(labelled.dtype, sys.modules["numpy"].dtype) else labelled.array


def _take_column_apart(pd: Any, column: Any) -> tuple[Any, ...] | None:
    dtype, arrays = column.dtype, pd.arrays
    if isinstance(column, pd.Categorical):
        return "Categorical", column.codes, column.categories, column.ordered
    if isinstance(column, arrays.IntegerArray | arrays.FloatingArray | arrays.BooleanArray):
        return "nullable", column.to_numpy(dtype.numpy_dtype, na_value=dtype.type(0)), column.isna()
    if isinstance(dtype, pd.StringDtype):
        return "strings", column.to_numpy(object, na_value=None), dtype.storage, dtype.na_value
    if isinstance(dtype, pd.DatetimeTZDtype):
        return "zoned", column.tz_convert(None).to_numpy(), portable_zone(dtype.tz)
    if isinstance(dtype, pd.PeriodDtype):
        return "periods", column.asi8, dtype.name
    if isinstance(dtype, pd.IntervalDtype):
        return "intervals", column.left, column.right, column.closed
    if isinstance(dtype, pd.SparseDtype):
        return "sparse column", column.to_dense(), column.fill_value
    if isinstance(dtype, pd.ArrowDtype) and re.fullmatch(_ARROW, dtype.name):
        return "arrow", column.to_numpy(object, na_value=None), str(dtype.pyarrow_dtype)
    if isinstance(column, arrays.NumpyExtensionArray | arrays.DatetimeArray | arrays.TimedeltaArray):
        return "column", column.to_numpy()
    return None


_ARROW = r"(\w+(\[\w+\])?)\[pyarrow\]"


def _column(pd: Any, values: Any, length: int | None = None) -> Any:
    """pandas would repeat a single value to any length that an index claims."""
    is_column = is_array(values, 1) or issubclass(type(values), pd.api.extensions.ExtensionArray)
    need(is_column and length in (None, len(values)), "a column")
    return values


def _index(pd: Any, index: Any) -> Any:
    need(issubclass(type(index), pd.Index), "an index")
    return index


def _series(pd: Any, index: Any, values: Any, name: Any, attrs: dict[Any, Any]) -> Any:
    values = _column(pd, values, len(_index(pd, index)))
    series = pd.Series(values, index, dtype=values.dtype, name=name)
    series.attrs = dict.copy(attrs)
    return series


def _frame(pd: Any, index: Any, names: Any, columns: list[Any], attrs: dict[Any, Any]) -> Any:
    rows = pd.RangeIndex(len(_index(pd, index)))
    need(type(columns) is list and (columns or len(rows) <= MAX_IMPLIED), "a frame")
    frame = pd.DataFrame({n: _series(pd, rows, values, None, {}) for n, values in enumerate(columns)}, rows)
    frame.index, frame.columns, frame.attrs = index, _index(pd, names), dict.copy(attrs)
    return frame


def _flat_index(pd: Any, values: Any, name: Any, frequency: str | None) -> Any:
    index = pd.Index(_column(pd, values), dtype=values.dtype, name=name, tupleize_cols=False)
    try:
        return type(index)(index, freq=frequency) if frequency else index
    except ValueError:  # a calendar of the author's own has a name that does not describe it
        return index


def _multi_index(pd: Any, levels: list[Any], codes: list[Any], names: list[Any]) -> Any:
    need(all(is_array(part, 1, "i") for part in codes), "an index")
    need(all(len(_index(pd, level)) <= MAX_IMPLIED for level in levels), "an index that fits")
    return pd.MultiIndex(levels, codes, names=names, verify_integrity=True)


def _categorical(pd: Any, codes: Any, categories: Any, ordered: bool) -> Any:
    need(len(_index(pd, categories)) <= MAX_IMPLIED, "categories that fit")
    return pd.Categorical.from_codes(_column(pd, codes), categories, ordered, validate=True)


def _nullable(pd: Any, values: Any, missing: Any) -> Any:
    need(is_array(values, 1) and is_array(missing, 1, "b"), "a column")
    kinds = {"b": pd.arrays.BooleanArray, "f": pd.arrays.FloatingArray}
    return kinds.get(values.dtype.kind, pd.arrays.IntegerArray)(values, missing)


def _zoned(pd: Any, values: Any, zone: Any) -> Any:
    need(is_array(values, 1, "M") and not isinstance(zone, str), "times")  # a name could be a file's
    return pd.array(values).tz_localize("UTC").tz_convert(zone)


def _timestamp(pd: Any, moment: Any, zone: Any) -> Any:
    return pd.Timestamp(moment) if zone is None else _zoned(pd, moment.reshape(1), zone)[0]


def _intervals(pd: Any, left: Any, right: Any, closed: str) -> Any:
    need(len(_index(pd, left)) == len(_index(pd, right)) <= MAX_IMPLIED, "intervals")
    return pd.arrays.IntervalArray.from_arrays(left, right, closed)


def _arrow(pd: Any, values: Any, name: str) -> Any:
    import pyarrow

    return pd.array(_column(pd, values), dtype=pd.ArrowDtype(pyarrow.type_for_alias(name)))


def _with_pandas(build: Callable[..., Any], *parts: Any) -> Any:
    import pandas

    return build(pandas, *parts)


_BUILDERS: dict[str, Callable[..., Any]] = {
    "frame": _frame,
    "series": _series,
    "Index": _flat_index,
    "MultiIndex": _multi_index,
    "RangeIndex": lambda pd, start, stop, step, name: pd.RangeIndex(start, stop, step, name=name),
    "Categorical": _categorical,
    "nullable": _nullable,
    "strings": lambda pd, values, storage, gap: pd.array(_column(pd, values), pd.StringDtype(storage, gap)),
    "zoned": _zoned,
    "periods": lambda pd, values, name: pd.arrays.PeriodArray(_column(pd, values), pd.PeriodDtype(name)),
    "intervals": _intervals,
    "sparse column": lambda pd, values, fill: pd.arrays.SparseArray(_column(pd, values), fill_value=fill),
    "arrow": _arrow,
    "column": lambda pd, values: pd.array(_column(pd, values), dtype=values.dtype),
    "pandas dtype": lambda pd, empty: _column(pd, empty).dtype,
    "missing": lambda pd, is_na: pd.NA if is_na else pd.NaT,
    "Timestamp": _timestamp,
    "Timedelta": lambda pd, span: pd.Timedelta(span),
    "Period": lambda pd, ordinal, name: pd.Period(ordinal=ordinal, freq=pd.PeriodDtype(name).freq),
    "Interval": lambda pd, left, right, closed: pd.Interval(left, right, closed),
}
BUILDERS: dict[str, Callable[..., Any]] = {
    tag: partial(_with_pandas, build) for tag, build in _BUILDERS.items()
}
