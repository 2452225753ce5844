"""Values as a JSON header and a body of raw buffers.

In the header a plain value stands for itself, and anything else is a list that starts with a tag.
Decoding builds only the types that this package names, so bytes from a worker can never run code.
A value of any other type is *foreign*: the sender says what to send in its place, such as a handle.
"""

import collections.abc
import enum
import json
import struct
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Literal

from . import arrays, frames, standard, tensors
from .limits import MAX_DEPTH, MAX_IMPLIED, BuildError, WireError, need

SIZES = struct.Struct("<QQ")
PLAIN = frozenset({type(None), bool, int, float, str})
COLLECTIONS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
VIEWS = (collections.abc.KeysView, collections.abc.ValuesView, collections.abc.ItemsView)
BUILDERS = standard.BUILDERS | arrays.BUILDERS | tensors.BUILDERS | frames.BUILDERS
MUTABLE = frozenset(
    {"list", "dict", "set", "Counter", "OrderedDict", "defaultdict", "deque", "bytearray"}
    | {"array", "items", "records", "masked", "sparse", "tensor", "tracked", "computed", "frame", "series"}
)
LIBRARIES = sys.stdlib_module_names | {"numpy", "scipy", "pandas", "torch", "jax", "jaxlib", "ml_dtypes"}
_TAGS = {kind: tag for tag, kind in COLLECTIONS.items()}
_NEVER_COPIED = frozenset(map(type, (len, sys, int, lambda: None, json.JSONDecoder().decode)))
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_from_json = json.JSONDecoder().raw_decode


class Foreign:
    """Subclasses of this are never copied, and are not examined to find that out."""

    __slots__ = ()


def _refuse(value: Any, *_: Any) -> Any:
    raise WireError(f"is or holds an object of type {type(value).__name__}, which cannot be copied")


class Encoder:
    """Encodes one message.

    `foreign(value)` gives a tuple to send in place of a value that cannot be copied.
    `style` says how closely types are kept:

    - "request", from the judge: every type that this package names is kept.
    - "plain", from a worker: numpy's scalars become Python's, and ranges and deques become lists.
    - "exact", from a worker: as in a request, but a value that a copy would not behave like is foreign.

    With `track`, mutable values are listed in `mutables`, in the order in which the other end's `Decoder`
    lists its copies. A value in `known` is sent as its position there.
    `inputs` are the tensors whose gradients a reply's tensors can be asked for.
    """

    def __init__(
        self,
        foreign: Callable[[Any], tuple[Any, ...]] = _refuse,
        style: Literal["request", "plain", "exact"] = "plain",
        track: bool = False,
        known: Sequence[Any] = (),
        inputs: list[Any] | None = None,
    ) -> None:
        self.foreign = foreign
        self.style = style
        self.track = track
        self.mutables = list(known)
        self.positions = {id(value): position for position, value in enumerate(known)} if known else {}
        self.inputs = inputs
        self.leaves: list[Any] = []  # the tensors in the message that need gradients
        self.buffers: list[Any] = []
        self.size = 0
        self.in_parts = False

    def encode(self, *values: Any) -> list[Any]:
        """The message for the tuple of `values`, as buffers to write in turn."""
        nodes = self.nodes(values, 0)
        try:
            header = _to_json(nodes).encode()
        except ValueError:  # an integer has more digits than Python will write
            header = _to_json(_with_long_integers(nodes)).encode()
        return [SIZES.pack(len(header), self.size), header, *self.buffers]

    def nodes(self, values: Iterable[Any], depth: int) -> list[Any]:
        values = list(values)
        if PLAIN.issuperset(map(type, values)):
            return values
        if depth >= MAX_DEPTH:
            raise WireError(f"contains itself, or is nested over {MAX_DEPTH} deep")
        return [value if type(value) in PLAIN else self.node(value, depth + 1) for value in values]

    def node(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind is tuple:
            return ["tuple", self.nodes(value, depth)]
        if kind in _NEVER_COPIED or issubclass(kind, Foreign):
            return ["foreign", self.nodes(self.foreign(value), depth)]
        if id(value) in self.positions:
            return ["known", self.positions[id(value)]]
        node = self.copy(value, depth)
        if node is None:
            return ["foreign", self.nodes(self.foreign(value), depth)]
        if self.track and not self.in_parts and type(node) is list and node[0] in MUTABLE:
            self.positions[id(value)] = len(self.mutables)
            self.mutables.append(value)
            return ["mutable", node]
        return node

    def copy(self, value: Any, depth: int) -> Any:
        """The node of a copy of `value`, or None if it is foreign. A subclass becomes its plain type."""
        kind = type(value)
        if kind in _TAGS:
            return [_TAGS[kind], self.nodes(value, depth)]
        if kind is memoryview:
            return ["buffer", self.buffer(value.cast("B") if value.c_contiguous and value else bytes(value))]
        if issubclass(kind, enum.Enum):
            return None
        if kind is not dict and kind is not bytes:
            if self.style == "exact" and str(kind.__module__).partition(".")[0] not in LIBRARIES:
                return None
            if self.style == "plain" and not self.in_parts and (plain := _as_plain(value)) is not None:
                return self.nodes([plain], depth)[0]
            if parts := take_apart(value):
                return self.parts(value, parts, depth)
            if self.style == "exact":
                return None
        if isinstance(value, dict):
            return ["dict", self.nodes(value.keys(), depth), self.nodes(value.values(), depth)]
        if isinstance(value, bytes):
            return ["bytes", self.buffer(bytes(value))]
        for tag, base in COLLECTIONS.items():
            if isinstance(value, base):
                return [tag, self.nodes(value, depth)]
        if isinstance(value, VIEWS):
            return ["list", self.nodes(value, depth)]
        return value if isinstance(value, str | int | float) else None  # json writes the plain value

    def parts(self, value: Any, parts: tuple[Any, ...], depth: int) -> list[Any]:
        was_in_parts = self.in_parts
        self.in_parts = was_in_parts or parts[0] not in standard.BUILDERS
        node = [parts[0], self.nodes(parts[1:], depth)]
        self.in_parts = was_in_parts
        if parts[0] != "tracked" or not value.requires_grad:
            return node
        self.leaves.append(value)
        if value.is_leaf:
            return node
        pull = None if self.inputs is None else partial(tensors.pull_back, value, self.inputs)
        return ["computed", node, *self.nodes([pull], depth)]

    def buffer(self, data: Any) -> int:
        padding = bytes(-len(data) % 16)  # so that every array is aligned
        self.buffers += [data, padding]
        self.size += len(data) + len(padding)
        return len(data)


def take_apart(value: Any) -> tuple[Any, ...] | None:
    for library in (arrays, tensors, frames, standard):  # pandas subclasses the standard times
        if parts := library.take_apart(value):
            return parts
    return None


def _as_plain(value: Any) -> Any:
    np = sys.modules.get("numpy")
    if np and isinstance(value, np.generic) and value.dtype.kind in "biufcSU":
        return {"f": float, "c": complex}.get(value.dtype.kind, np.generic.item)(value)
    is_sequence = isinstance(value, collections.deque) or (type(value) is range and not value[MAX_IMPLIED:])
    return list(value) if is_sequence else None


def _with_long_integers(node: Any) -> Any:
    if type(node) is list:
        return list(map(_with_long_integers, node))
    return ["int", hex(node)] if isinstance(node, int) and node.bit_length() > 2000 else node


class Decoder:
    """Decodes one message. `foreign` takes what the encoder's `foreign` gave; the rest is as in `Encoder`."""

    def __init__(
        self, foreign: Callable[..., Any] = _refuse, known: Sequence[Any] = (), inputs: Sequence[Any] = ()
    ) -> None:
        self.foreign = foreign
        self.mutables = list(known)
        self.inputs = inputs
        self.leaves: list[Any] = []
        self.offset = 0

    def decode(self, header: bytes, body: bytearray, trusted: bool = False) -> list[Any]:
        """The values of a message. Only a `trusted` one may name a part of itself twice."""
        self.body, self.trusted = body, trusted
        try:
            nodes, _ = _from_json(header.decode())
            need(type(nodes) is list, "a message")
            return self.values(nodes, 0)
        except (WireError, MemoryError):
            raise
        except Exception as error:
            raise WireError(f"malformed message ({type(error).__name__}: {str(error)[:200]})") from None

    def values(self, nodes: list[Any], depth: int) -> list[Any]:
        if type(nodes) is not list or depth > MAX_DEPTH:
            raise WireError("malformed message (not a list, or nested too deep)")
        if PLAIN.issuperset(map(type, nodes)):
            return nodes
        return [node if type(node) in PLAIN else self.value(node, depth + 1) for node in nodes]

    def value(self, node: Any, depth: int) -> Any:
        tag, content = node[0], node[1]
        if tag in COLLECTIONS:
            return COLLECTIONS[tag](self.values(content, depth))
        if tag == "foreign":
            return self.foreign(*self.values(content, depth))
        if tag == "mutable" and self.trusted:
            self.mutables.append(value := self.value(content, depth))
            return value
        if tag == "dict":
            return dict(zip(self.values(content, depth), self.values(node[2], depth), strict=True))
        if tag in BUILDERS:
            value = _build(tag, self.values(content, depth))
            if tag == "tracked" and value.requires_grad:
                self.leaves.append(value)
            return value
        match node:
            case ["buffer", int(size)]:
                return self.take(size)
            case ["bytes", int(size)]:
                return bytes(self.take(size))
            case ["known", int(position)]:
                return self.mutables[position]
            case ["int", str(digits)]:
                return int(digits, 16)
            case ["computed", ["tracked", _] as tracked, pull]:
                return self.computed(self.value(tracked, depth), *self.values([pull], depth))
        raise WireError("malformed message (unknown tag)")

    def computed(self, tensor: Any, pull: Any) -> Any:
        if pull is not None:
            return tensors.attach(tensor, list(self.inputs), pull)
        leaf, copy = tensors.as_computed(tensor)
        self.leaves.append(leaf)
        return copy

    def take(self, size: int) -> memoryview:
        start = self.offset
        need(0 <= size <= len(self.body) - start, "a buffer in range")
        self.offset += size + -size % 16
        return memoryview(self.body)[start : start + size]


def _build(tag: str, parts: list[Any]) -> Any:
    try:
        return BUILDERS[tag](*parts)
    except (WireError, MemoryError):
        raise
    except Exception as error:
        raise BuildError(
            f"could not be rebuilt as {tag} ({type(error).__name__}: {str(error)[:200]})"
        ) from None


def dumps(value: Any) -> bytes:
    """A value that holds nothing foreign, as bytes to store."""
    return b"".join(Encoder().encode(value))


def loads(message: bytes) -> Any:
    rest = message[SIZES.size :]
    if len(message) < SIZES.size or sum(sizes := SIZES.unpack_from(message)) != len(rest):
        raise WireError("malformed message (wrong length)")
    values = Decoder().decode(rest[: sizes[0]], bytearray(rest[sizes[0] :]))
    need(len(values) == 1, "one value")
    return values[0]
