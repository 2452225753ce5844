"""The special methods that a handle can stand for, which both ends number alike."""

from functools import lru_cache

BINARY = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor".split()  # noqa: SIM905
UNARY = ("neg", "pos", "abs", "invert", "round", "trunc", "floor", "ceil")
CONVERSIONS = ("int", "float", "complex", "index", "len", "bool")
ORDERINGS = ("lt", "le", "gt", "ge")
NAMES = (
    *(prefix + name for prefix in ("", "r", "i") for name in BINARY),
    *UNARY,
    *CONVERSIONS,
    *ORDERINGS,
    *("call", "getitem", "setitem", "delitem", "contains", "iter", "next", "reversed", "enter", "exit"),
    *("eq", "ne", "hash", "repr", "str", "format", "array", "fspath", "instancecheck", "subclasscheck"),
)


@lru_cache(maxsize=1024)
def mask_of(kind: type) -> int:
    """A bit for each of `NAMES` that instances of `kind` have, other than by inheriting it from `object`."""
    own = {name: method for base in reversed(kind.__mro__[:-1]) for name, method in vars(base).items()}
    if issubclass(kind, type):
        own["__getitem__"] = True  # a generic class takes a subscript with no method of its metaclass
    return sum(1 << bit for bit, name in enumerate(NAMES) if own.get(f"__{name}__") is not None)


def names_in(mask: int) -> frozenset[str]:
    return frozenset(name for bit, name in enumerate(NAMES) if mask >> bit & 1)
