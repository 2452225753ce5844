"""Takes numpy arrays, scipy's sparse matrices and JAX arrays apart, and builds them from untrusted parts."""

import re
import sys
from collections.abc import Callable
from typing import Any

from .limits import MAX_IMPLIED, checked_shape, need

# The dtypes whose bytes hold no pointer. ml_dtypes supplies JAX's narrow numbers.
RAW = re.compile(r"\|b1|[<>|][iufcSU]\d{1,9}|[<>][mM]8(\[\d{0,9}[a-zA-Z]{1,2}\])?")
NARROW = re.compile(r"bfloat16|float[468]_e\w+|u?int[24]")
LAYOUTS = ("csr", "csc", "coo", "lil", "dok", "dia", "bsr")


def take_apart(value: Any) -> tuple[Any, ...] | None:
    """A tag of `BUILDERS` and the arguments of that builder, or None for a value of another type."""
    # A library that nobody has imported cannot have made this value.
    np, masked, sparse, jax = map(sys.modules.get, ("numpy", "numpy.ma", "scipy.sparse", "jax"))
    if not np:
        return None
    if masked and isinstance(value, masked.MaskedArray):
        return "masked", np.asarray(value.data), masked.getmaskarray(value)
    if isinstance(value, np.ndarray):
        return _take_array_apart(np.asarray(value))
    if isinstance(value, np.generic):
        return "scalar", np.asarray(value)
    if isinstance(value, np.dtype) and (value.kind == "O" or _code(value)):
        return "dtype", _code(value) or "O"
    if sparse and sparse.issparse(value) and value.ndim <= 2:
        flat = value.reshape(1, -1) if value.ndim == 1 else value
        rows = (flat.T if value.format == "csc" else flat).tocsr()
        kind = value.format, isinstance(value, sparse.sparray), value.ndim
        return "sparse", *kind, tuple(map(int, rows.shape)), rows.data, rows.indices, rows.indptr
    if jax and isinstance(value, jax.Array) and not isinstance(value, jax.core.Tracer):
        if jax.dtypes.issubdtype(value.dtype, jax.dtypes.prng_key):
            return "jax key", np.asarray(jax.random.key_data(value)), str(jax.random.key_impl(value))
        return "jax", np.asarray(value)
    return None


def _code(dtype: Any) -> str | None:
    if dtype.type.__module__.startswith("ml_dtypes"):
        return dtype.name if NARROW.fullmatch(dtype.name) else None
    return dtype.str if RAW.fullmatch(dtype.str) else None


def _take_array_apart(array: Any) -> tuple[Any, ...] | None:
    if code := _code(array.dtype):
        order = "F" if array.flags.fnc else "C"
        return "array", code, array.shape, order, array.ravel(order).view("u1").data
    if array.dtype.names:
        return "records", array.shape, {name: array[name] for name in array.dtype.names}
    if array.dtype.kind in "OT":
        return "items", array.dtype.kind, array.shape, array.ravel().tolist()
    return None


def is_array(value: Any, ndim: int | None = None, kinds: str = "") -> bool:
    import numpy as np

    return (
        type(value) is np.ndarray
        and ndim in (None, value.ndim)
        and value.dtype.kind in (kinds or value.dtype.kind)
    )


def _dtype(code: str) -> Any:
    import numpy as np

    if NARROW.fullmatch(code):
        import ml_dtypes

        return np.dtype(getattr(ml_dtypes, code))
    need(RAW.fullmatch(code) or code == "O", "a dtype")
    return np.dtype(code)


def _array(code: str, shape: Any, order: Any, data: memoryview) -> Any:
    import numpy as np

    need(code != "O" and type(data) is memoryview, "an array")
    array = np.frombuffer(data, _dtype(code))
    if array.dtype.kind == "b":
        array = array.view("u1").astype(bool)
    if array.dtype.kind == "U":
        need(array.view(f"{code[0]}u4").max(initial=0) <= sys.maxunicode, "text")
    return array.reshape(checked_shape(shape), order=order)


def _items(kind: str, shape: Any, items: list[Any]) -> Any:
    import numpy as np

    need(type(items) is list and kind in ("O", "T"), "an array")
    return np.fromiter(items, object, len(items)).astype(kind, copy=False).reshape(checked_shape(shape))


def _records(shape: Any, fields: dict[str, Any]) -> Any:
    import numpy as np

    shape = checked_shape(shape)
    need(
        fields and all(is_array(part) and part.shape[: len(shape)] == shape for part in fields.values()),
        "records",
    )
    array = np.zeros(shape, [(name, part.dtype, part.shape[len(shape) :]) for name, part in fields.items()])
    for name, part in fields.items():
        array[name] = part
    return array


def _scalar(array: Any) -> Any:
    need(is_array(array, 0), "a scalar")
    return array[()]


def _masked(data: Any, mask: Any) -> Any:
    import numpy as np

    need(is_array(data) and is_array(mask), "a masked array")
    return np.ma.MaskedArray(data, mask)


def _sparse(layout: str, as_array: bool, ndim: int, shape: Any, data: Any, indices: Any, starts: Any) -> Any:
    """scipy trusts its indices, and reads outside its buffers if they lie."""
    from scipy import sparse

    need(
        layout in LAYOUTS
        and is_array(data, 1, "biufc")
        and is_array(indices, 1, "i")
        and is_array(starts, 1, "i")
        and type(shape) is tuple
        and 0 <= shape[1] < 1 << 31
        and len(starts) == shape[0] + 1
        and starts[0] == 0
        and starts[-1] <= len(indices) == len(data)
        and (starts[1:] >= starts[:-1]).all()
        and (not len(indices) or 0 <= indices.min() <= indices.max() < shape[1]),
        "a sparse matrix",
    )
    rows = (sparse.csr_array if as_array else sparse.csr_matrix)((data, indices, starts), shape=shape)
    if ndim == 1:
        return rows.reshape(-1).asformat(layout)
    if layout == "dia":  # it stores every diagonal whole
        entries = rows.tocoo()
        if len(set((entries.col - entries.row).tolist())) * shape[1] > MAX_IMPLIED:
            return rows
    return rows.T if layout == "csc" else rows.asformat(layout)


def _jax(array: Any) -> Any:
    import jax

    need(is_array(array), "an array")
    with jax.enable_x64(True):  # or JAX would round 64-bit numbers
        return jax.device_put(array.copy())


def _jax_key(array: Any, algorithm: str) -> Any:
    import jax

    return jax.random.wrap_key_data(_jax(array), impl=algorithm)


BUILDERS: dict[str, Callable[..., Any]] = {
    "array": _array,
    "items": _items,
    "records": _records,
    "scalar": _scalar,
    "dtype": _dtype,
    "masked": _masked,
    "sparse": _sparse,
    "jax": _jax,
    "jax key": _jax_key,
}
