"""Handles: the objects in a check that stand for objects in a worker."""

import re
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial, reduce
from operator import methodcaller
from types import ModuleType
from typing import Any

from ..verdicts import Stop, fail
from ..wire import special
from ..wire.codec import Foreign
from ..wire.decoys import AGREES, agrees_with_anything, is_plainly_true
from ..wire.limits import MAX_BODY

ONE_AT_A_TIME = 1000  # an iterator is read no further than the check has asked, for this many items

# pytest and Hypothesis look for these when they print a value.
_PROBED_BY_LIBRARIES = {"_fields", "__dataclass_fields__", "__attrs_attrs__", "__deepcopy__", "__wrapped__"}
_RUNNERS = ("fairmark", "pytest", "_pytest", "unittest", "hypothesis")  # no handle may pass for one of theirs
# The special methods by which a student's object would decide a comparison, or word a message.
_ONLY_IF_TRANSPARENT = {*special.ORDERINGS, "eq", "ne", "hash", "bool", "repr", "str", "format"}


@dataclass(slots=True)
class Target:
    """What a handle stands for."""

    worker: Any  # a WorkerClient
    number: int
    description: str
    base: type | None = (
        None  # the nearest of its classes that a library defines, if the handle is transparent
    )
    doubt: Callable[[], None] | None = None  # for the result of a comparison: run if it is taken as true
    name: str = ""  # the attribute that it was fetched as
    ahead: deque[Any] = field(default_factory=deque)  # an iterator's items that are fetched and not yet used
    definitions: dict[str, Any] = field(default_factory=dict)  # of a transparent module, once fetched
    items_taken: int = 0
    bytes_taken: int = 0


class Handle(Foreign):
    """An object that stays in the worker. Each has a subclass with the special methods of its object."""

    __slots__ = ("__weakref__", "_fairmark")
    __array_priority__ = 1000  # so that numpy leaves `array + handle` to the handle
    _fairmark: Target

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__array", "_fairmark", "_repr_", "_pytest")) or name in _PROBED_BY_LIBRARIES:
            raise AttributeError(name)
        target = self._fairmark
        if name in target.definitions and not target.worker.stopped:
            value = target.definitions[name]
        else:
            value = target.worker.ask("getattr", self, name)
        if is_handle(value):
            value._fairmark.name = name
            if target.base is ModuleType and type(value).__name__ in ("function", "type", "module"):
                target.definitions[name] = value
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        self._fairmark.definitions.pop(name, None)
        self._fairmark.worker.ask("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        self._fairmark.definitions.pop(name, None)
        self._fairmark.worker.ask("delattr", self, name)

    def __bool__(self) -> bool:
        fail(f"Expected True or False, but got {self!r}.")

    def __repr__(self) -> str:
        return self._fairmark.description


def is_handle(value: Any) -> bool:
    return issubclass(type(value), Handle)


def make_handle(worker: Any, number: int, description: str, kind: str, mask: int, bases: Any) -> Handle:
    """From what the worker says of an object. `bases` is None unless handles are transparent."""
    target = Target(worker, number, description[:80], bases and _library_class(bases))
    handle = object.__new__(_handle_class(re.sub(r"\W", "", kind[:80]), mask, worker.is_transparent))
    object.__setattr__(handle, "_fairmark", target)
    return handle


def _library_class(bases: Any) -> type | None:
    """The first of these classes that the judge has already imported. Nothing is imported or run for it."""
    for module, path in bases:
        if (module, path) == ("builtins", "module"):
            return ModuleType
        step = lambda at, name: getattr(at, "__dict__", {}).get(name)  # noqa: E731
        found = reduce(step, path.split("."), sys.modules.get(module))
        if isinstance(found, type) and found.__module__.partition(".")[0] not in _RUNNERS:
            return None if issubclass(found, type) or found is object else found
    return None


@lru_cache(maxsize=4096)
def _handle_class(name: str, mask: int, is_transparent: bool) -> type[Handle]:
    names = set(special.names_in(mask))
    if is_transparent:
        names |= {"bool", "repr", "str", "format"} | ({"ne"} if "eq" in names else set())
    else:
        names -= _ONLY_IF_TRANSPARENT | ({"contains"} if "iter" in names else set())
    methods: dict[str, Any] = {f"__{each}__": _METHODS.get(each) or _forwarded(each) for each in names}
    if is_transparent:
        methods["__class__"] = property(lambda self: self._fairmark.base or type(self))
        for own in ("__init__", "__doc__"):  # which every class has, so that `__getattr__` is never asked
            methods[own] = property(methodcaller("__getattr__", own))
        if "eq" not in names or "hash" not in names:
            methods["__hash__"] = object.__hash__
    return type(name, (Handle,), {"__slots__": (), **methods})


@lru_cache
def _forwarded(name: str) -> Callable[..., Any]:
    def method(self: Handle, *args: Any) -> Any:
        return self._fairmark.worker.ask("special", name, self, *args, track=True)

    return method


def _guarded(name: str) -> Callable[..., Any]:
    """A comparison, or a subtraction that may lead to one, which an always-agreeing object must not win."""
    forward = _forwarded(name)

    def method(self: Handle, other: Any) -> Any:
        worker = self._fairmark.worker
        if is_handle(other) and other._fairmark.worker is not worker:
            return NotImplemented
        result = forward(self, other)
        if worker.is_trying_decoy or result is (name == "ne"):
            return result
        if not is_handle(result) or name.endswith("sub"):
            _try_decoys(self, name.removeprefix("r"), other, is_plainly_true)
        else:
            result._fairmark.doubt = partial(_try_decoys, self, name, other, bool)
        return result

    return method


def _try_decoys(handle: Handle, operation: str, expected: Any, is_true: Callable[[Any], bool]) -> None:
    worker = handle._fairmark.worker
    worker.is_trying_decoy = True
    try:
        if agrees_with_anything(handle, operation, expected, is_true):
            worker.stop(Stop("failed", AGREES))
    finally:
        worker.is_trying_decoy = False


def _bool(self: Handle) -> bool:
    target = self._fairmark
    if target.doubt and not target.worker.is_trying_decoy:
        target.doubt()
    return bool(_forwarded("bool")(self) is True)


def _equal(name: str) -> Callable[..., Any]:
    guarded = _guarded(name)

    def method(self: Handle, other: Any) -> Any:
        is_matcher = type(other).__module__.partition(".")[0] in ("_pytest", "unittest")  # such as approx
        return NotImplemented if is_matcher else guarded(self, other)

    return method


def _call(self: Handle, /, *args: Any, **kwargs: Any) -> Any:
    return self._fairmark.worker.call(self, args, kwargs, hold=False)


def _iter(self: Handle) -> Any:
    return iter(self._fairmark.worker.ask("iterate", self)) if not hasattr(type(self), "__next__") else self


def _next(self: Handle) -> Any:
    target = self._fairmark
    if not target.ahead:
        count = 1 if target.items_taken < ONE_AT_A_TIME else min(target.items_taken // 8, 10_000)
        if target.bytes_taken:
            count = max(1, min(count, (4 << 20) * target.items_taken // target.bytes_taken))
        before = target.worker.channel.received
        target.ahead += target.worker.ask("take", self, count)
        target.items_taken += len(target.ahead)
        target.bytes_taken += target.worker.channel.received - before
        if target.bytes_taken > MAX_BODY:
            target.worker.cannot_cross(f"What {target.description} gives", f"is over {MAX_BODY >> 20} MB")
        if not target.ahead:
            raise StopIteration
    return target.ahead.popleft()


def _array(self: Handle, dtype: Any = None, copy: Any = None) -> Any:
    return _forwarded("array")(self).astype(dtype, copy=False) if dtype else _forwarded("array")(self)


def _exit(self: Handle, kind: Any, error: Any, traceback: Any) -> Any:
    worker = self._fairmark.worker
    if worker.stopped:
        return False
    return worker.ask("special", "exit", self, error and worker.ask("exception", *describe_exception(error)))


def describe_exception(error: BaseException) -> tuple[list[str], str]:
    return [kind.__name__ for kind in type(error).__mro__], str(error)[:4000]


def _membership(name: str) -> Callable[..., Any]:
    """`isinstance` and `issubclass` with a class in the worker. What cannot cross is no instance."""

    def method(self: Handle, other: Any) -> bool:
        worker = self._fairmark.worker
        return worker.can_send(other) and worker.ask("special", name, self, other) is True

    return method


_METHODS: dict[str, Callable[..., Any]] = {
    "bool": _bool,
    "call": _call,
    "iter": _iter,
    "next": _next,
    "array": _array,
    "exit": _exit,
    **{name: _guarded(name) for name in (*special.ORDERINGS, "sub", "rsub")},
    **{name: _equal(name) for name in ("eq", "ne")},
    **{name: _membership(name) for name in ("instancecheck", "subclasscheck")},
}
