"""Values as a JSON header and a body of raw buffers.

In the header a plain value stands for itself, and anything else is a list that starts with a tag.
Decoding builds only the types named here, so bytes from a worker can never run code.
"""

import collections
import enum
import json
import math
import struct
import sys
from collections.abc import Callable, ItemsView, KeysView, ValuesView
from pathlib import Path, PurePath
from typing import Any

MAX_HEADER = 64 << 20
MAX_BODY = 1 << 30
MAX_DEPTH = 64
SIZES = struct.Struct("<QQ")

PLAIN = frozenset({type(None), bool, int, float, str})
COLLECTIONS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
LIST_LIKE = (range, collections.deque, KeysView, ValuesView, ItemsView)
DTYPES = frozenset({"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"})

ToHandle = Callable[[Any], tuple[int, str]]
FromHandle = Callable[[int, str], Any]
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class WireError(Exception):
    """A value that cannot be sent, or bytes that are not a value."""


def _no_handles(*_: Any) -> Any:
    raise WireError("only plain values, arrays, sparse matrices and tensors can be stored")


def encode(value: Any, to_handle: ToHandle = _no_handles) -> list[Any]:
    """The message for `value`, as buffers to write in turn. `to_handle` names what cannot be copied."""
    encoder = _Encoder(to_handle)
    try:
        header = _to_json(encoder.node(value, 0)).encode()
    except ValueError as error:  # an integer of thousands of digits
        raise WireError(str(error)) from None
    return [SIZES.pack(len(header), encoder.size), header, *encoder.buffers]


def decode(header: bytes, body: bytearray, from_handle: FromHandle = _no_handles) -> Any:
    try:
        return _Decoder(body, from_handle).value(json.loads(header.decode()), 0)
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise WireError(f"malformed message ({type(error).__name__})") from None


def check_sizes(header: int, body: int) -> None:
    if header > MAX_HEADER or body > MAX_BODY:
        raise WireError(f"it is over {MAX_HEADER >> 20} MB of text or {MAX_BODY >> 20} MB of arrays")


def dumps(value: Any) -> bytes:
    return b"".join(encode(value))


def loads(message: bytes) -> Any:
    rest = message[SIZES.size :]
    if len(message) < SIZES.size or sum(sizes := SIZES.unpack_from(message)) != len(rest):
        raise WireError("malformed message (wrong length)")
    return decode(rest[: sizes[0]], bytearray(rest[sizes[0] :]))


class _Encoder:
    def __init__(self, to_handle: ToHandle) -> None:
        self.to_handle = to_handle
        self.buffers: list[Any] = []
        self.size = 0

    def node(self, value: Any, depth: int) -> Any:
        if type(value) in PLAIN:
            return value
        if depth >= MAX_DEPTH:
            raise WireError(f"it contains itself, or is nested over {MAX_DEPTH} deep")
        if isinstance(value, enum.Enum):
            return ["handle", *self.to_handle(value)]
        for tag, kind in COLLECTIONS.items():
            if isinstance(value, kind):
                return [tag, self.nodes(value, depth)]
        if isinstance(value, dict):
            return ["dict", self.nodes(value.keys(), depth), self.nodes(value.values(), depth)]
        if isinstance(value, (str, int, float)):  # a subclass: json writes the plain value
            return value
        if isinstance(value, (bytes, bytearray)):
            return ["bytes", self.buffer(bytes(value))]
        return self.numeric(value, depth) or self.other(value, depth)

    def nodes(self, values: Any, depth: int) -> list[Any]:
        values = list(values)
        if PLAIN.issuperset(map(type, values)):
            return values
        return [self.node(value, depth + 1) for value in values]

    def buffer(self, data: Any) -> int:
        padding = bytes(-len(data) % 16)  # so that every array is aligned
        self.buffers += [data, padding]
        self.size += len(data) + len(padding)
        return len(data)

    def numeric(self, value: Any, depth: int) -> Any:
        # A library that nobody has imported cannot have made this value.
        np, torch, sparse = map(sys.modules.get, ("numpy", "torch", "scipy.sparse"))
        if np and isinstance(value, np.ndarray):
            return self.array(np.asarray(value), depth)
        if np and isinstance(value, (np.bool_, np.integer, np.floating)):
            return [float(value) if isinstance(value, np.floating) else value.item()]
        if torch and isinstance(value, torch.Tensor):
            dense = value.detach().to_dense()
            dense = dense.float() if dense.dtype == torch.bfloat16 else dense
            return ["tensor", self.array(dense.numpy(force=True), depth)]
        if sparse and sparse.issparse(value):
            layout = value.format if value.format in ("csc", "coo") else "csr"
            flat = value.reshape(1, -1) if value.ndim == 1 else value
            rows = (flat.T if layout == "csc" else flat).tocsr()
            parts = [self.array(part, depth) for part in (rows.data, rows.indices, rows.indptr)]
            return ["sparse", layout, isinstance(value, sparse.sparray), list(map(int, rows.shape)), *parts]
        return None

    def array(self, array: Any, depth: int) -> list[Any]:
        if array.dtype.kind == "f" and array.itemsize > 8:
            array = array.astype("f8")
        code = array.dtype.str[1:]
        if code not in DTYPES:
            items = self.nodes(array.ravel().tolist(), depth)
            return ["items", array.dtype.kind in "UT", list(array.shape), items]
        raw = array.astype("<" + code, copy=False).ravel().view("u1")
        return ["array", code, list(array.shape), self.buffer(raw.data)]

    def other(self, value: Any, depth: int) -> list[Any]:
        if isinstance(value, LIST_LIKE):
            return ["list", self.nodes(value, depth)]
        if isinstance(value, PurePath):
            return ["path", str(value)]
        if isinstance(value, complex):
            return ["complex", value.real, value.imag]
        if isinstance(value, slice):
            return ["slice", self.nodes((value.start, value.stop, value.step), depth)]
        return ["handle", *self.to_handle(value)]


class _Decoder:
    def __init__(self, body: bytearray, from_handle: FromHandle) -> None:
        self.body = memoryview(body)
        self.from_handle = from_handle
        self.offset = 0

    def value(self, node: Any, depth: int) -> Any:
        if type(node) in PLAIN:
            return node
        if depth >= MAX_DEPTH:
            raise WireError("malformed message (nested too deep)")
        match node:
            case [bool() | int() | float() as scalar]:
                return scalar
            case [str(tag), list(items)] if tag in COLLECTIONS:
                return COLLECTIONS[tag](self.values(items, depth))
            case ["handle", int(number), str(description)]:
                return self.from_handle(number, description)
            case ["dict", list(keys), list(items)]:
                return dict(zip(self.values(keys, depth), self.values(items, depth), strict=True))
            case ["array", *_]:
                return self.array(node)
            case ["bytes", int(size)]:
                return bytes(self.take(size))
            case ["tensor", array]:
                numbers = self.array(array)
                import torch

                return torch.from_numpy(numbers)
            case ["sparse", "csr" | "csc" | "coo" as layout, bool(is_array), [int(m), int(n)], a, b, c]:
                return _sparse(layout, is_array, (m, n), self.array(a), self.array(b), self.array(c))
            case ["items", bool(is_text), list(shape), list(items)]:
                return _item_array(is_text, shape, self.values(items, depth))
            case ["path", str(text)]:
                return Path(text)
            case ["complex", float(real), float(imaginary)]:
                return complex(real, imaginary)
            case ["slice", [_, _, _] as items]:
                return slice(*self.values(items, depth))
        raise WireError("malformed message (unknown tag)")

    def values(self, nodes: list[Any], depth: int) -> list[Any]:
        if PLAIN.issuperset(map(type, nodes)):
            return nodes
        return [self.value(node, depth + 1) for node in nodes]

    def take(self, size: int) -> memoryview:
        start = self.offset
        if not 0 <= size <= len(self.body) - start:
            raise WireError("malformed message (buffer out of range)")
        self.offset += size + -size % 16
        return self.body[start : start + size]

    def array(self, node: Any) -> Any:
        import numpy as np

        match node:
            case ["array", str(code), list(shape), int(size)] if code in DTYPES:
                array = np.frombuffer(self.take(size), "<" + code).reshape(_shape(shape))
                return array.view("u1").astype(bool) if code == "b1" else array
        raise WireError("malformed message (not an array)")


def _shape(sides: Any) -> tuple[int, ...]:
    """An empty array takes no bytes however long its other sides are, so they have a cap of their own."""
    if len(sides) > 32 or any(type(side) is not int or side < 0 for side in sides):
        raise WireError("malformed message (not a shape)")
    if math.prod(filter(None, sides)) > (MAX_BODY if all(sides) else 1 << 22):
        raise WireError("malformed message (shape too large)")
    return tuple(sides)


def _item_array(is_text: bool, shape: list[Any], items: list[Any]) -> Any:
    import numpy as np

    if not is_text:
        return np.fromiter(items, object, len(items)).reshape(_shape(shape))
    if not {str}.issuperset(map(type, items)):
        raise WireError("malformed message (not text)")
    check_sizes(0, 4 * len(items) * max(map(len, items), default=0))  # every item takes the widest's room
    return np.array(items, str).reshape(_shape(shape))


def _sparse(layout: str, is_array: bool, shape: tuple[int, int], data: Any, indices: Any, starts: Any) -> Any:
    """scipy trusts its indices, and reads outside its buffers if they lie."""
    from scipy import sparse

    sound = (
        data.ndim == indices.ndim == starts.ndim == 1
        and indices.dtype.kind == starts.dtype.kind == "i"
        and 0 <= shape[1] < 1 << 31
        and len(starts) == shape[0] + 1
        and starts[0] == 0
        and starts[-1] <= len(indices) == len(data)
        and (starts[1:] >= starts[:-1]).all()
        and (not len(indices) or 0 <= indices.min() <= indices.max() < shape[1])
    )
    if not sound:
        raise WireError("malformed message (not a sparse matrix)")
    rows = (sparse.csr_array if is_array else sparse.csr_matrix)((data, indices, starts), shape=shape)
    return rows.T if layout == "csc" else rows.asformat(layout)
