"""Whether a check has left its worker as it found it, so that the next check may use the same one.

Every doubt counts as a change, which costs no more than a fork.
"""

import builtins
import contextvars
import functools
import gc
import io
import os
import pickle
import re
import sys
import types
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from .standins import modules_in, modules_since_preload

MAX_BYTES = 1 << 18  # comparing more state than this after each check would cost about as much as a fork
# Libraries keep settings where they cannot be seen, so functions that mention such a name count as a change.
SETTERS = re.compile(
    r"(set|use|reset|register|enable|disable|install|switch|update|add)_\w+|set(?!diff|xor|attr)[a-z]+|use|rc"
    r"|options|\w*[cC]onfig|getLogger|getcontext|(filter|reset)warnings|simplefilter|signal|alarm|umask"
    r"|(un)?register|enable|disable|putenv|unsetenv|reload|patch|__import__|import_module|ctypes"
)
# These settings can be read back, with a function of the same module.
GETTERS = {
    "set_num_threads": "get_num_threads",
    "set_default_dtype": "get_default_dtype",
    "set_grad_enabled": "is_grad_enabled",
    "set_printoptions": "get_printoptions",
    "setrecursionlimit": "getrecursionlimit",
}
_WRAPPERS = (types.CellType, property, staticmethod, classmethod, types.MappingProxyType)
_FIXED = (
    types.ModuleType,
    types.CodeType,
    types.GetSetDescriptorType,
    types.MemberDescriptorType,
    types.WrapperDescriptorType,
    types.MethodDescriptorType,
    re.Pattern,
)
_BOOKKEEPING = {"__builtins__", "__spec__", "__loader__", "_abc_impl", "__slotnames__"}
_CACHE = type(functools.cache(len))
_ABSENT = object()


class Unknowable(Exception):
    """There is state that cannot be compared."""


class Snapshot:
    """The submission's modules with all that they hold, and the parts of libraries that its code names."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.modules = modules_in(folder)
        self.names: set[str] = set()
        self.watched: dict[tuple[int, str], tuple[Mapping[str, Any], str, Any, Any]] = {}
        self.sizes: dict[int, tuple[Mapping[str, Any], int]] = {}
        self.bindings: dict[int, tuple[Any, dict[str, Any]]] = {}  # of its modules and classes, by `id`
        self.settings: dict[Callable[[], Any], Any] = {}  # what each getter gave
        self.is_comparable = True
        try:
            pickler = _StatePickler(self.modules, folder)
            self.own, self.process = pickler.run(), _process_state()
            owners = [*self.modules, *pickler.classes]
            self.bindings = {id(owner): (owner, _without_bookkeeping(vars(owner))) for owner in owners}
            self.watch(pickler.code)
        except Exception:
            self.is_comparable = False

    def watch(self, code: Iterable[types.CodeType]) -> None:
        """Note whatever this code could reach by name, before it runs."""
        if not (added := {name for each in code for name in _names_in(each)} - self.names):
            return
        self.names |= added
        roots = [builtins, *self.modules, *(sys.modules.get(name) for name in self.names)]
        pending, seen = [each for each in roots if each is not None], set()
        while pending:
            owner = pending.pop()
            if id(owner) not in seen:
                seen.add(id(owner))
                pending += self._watch_in(owner)

    def _watch_in(self, owner: Any) -> Iterator[Any]:
        """Gives the modules and classes that the names lead on to."""
        space, is_own = vars(owner), any(owner is each for each in self.modules)
        self.sizes.setdefault(id(owner), (space, _size(space)))
        for name in self.names & space.keys():
            value = space[name]
            if issubclass(type(value), types.ModuleType | type):
                yield value
            if is_own:
                code = getattr(value, "__code__", None) if type(value) is types.FunctionType else None
                is_imported = callable(value) and not (code and code.co_filename.startswith(self.folder))
                name = getattr(value, "__name__", name) if is_imported else ""
            else:
                self.watched.setdefault((id(owner), name), (space, name, value, _contents(value)))
            if isinstance(owner, type) or not SETTERS.fullmatch(name):
                continue
            if not is_own and (getter := space.get(GETTERS.get(name))):
                self.settings.setdefault(getter, getter())
            else:
                self.is_comparable = False

    def _rebind(self) -> None:
        """Give each name in the submission's modules and classes the object that it had."""
        for owner, saved in self.bindings.values():
            space = vars(owner)
            kind: Any = type if isinstance(owner, type) else types.ModuleType  # and not its own __setattr__
            for name in space.keys() - saved.keys() - _BOOKKEEPING:
                kind.__delattr__(owner, name)
            for name, value in saved.items():
                if space.get(name, _ABSENT) is not value:
                    kind.__setattr__(owner, name, value)

    def restore(self) -> bool:
        """Put back what can be. Says whether all is then as it was."""
        try:
            self._rebind()
            return (
                self.is_comparable
                and self.process == _process_state()
                and all(getter() == value for getter, value in self.settings.items())
                and all(_size(space) == size for space, size in self.sizes.values())
                and all(
                    space.get(name, _ABSENT) is value and _contents(value) == contents
                    for space, name, value, contents in self.watched.values()
                )
                and self.own == _StatePickler(self.modules, self.folder).run()
            )
        except Exception:
            return False


def _names_in(code: types.CodeType) -> Iterator[str]:
    """With the short strings, which `getattr` and `setattr` take as names."""
    yield from code.co_names
    for constant in code.co_consts:
        if type(constant) is types.CodeType:
            yield from _names_in(constant)
        elif type(constant) is str and constant.isidentifier():
            yield constant


def _size(space: Mapping[str, Any]) -> int:
    return len(space) - ("__slotnames__" in space)  # Python adds that to a class when an instance is copied


def _contents(value: Any) -> list[int] | None:
    """For a library's container, such as `sys.path` or matplotlib's `rcParams`: what it holds."""
    if issubclass(type(value), dict):
        return [*map(id, dict.keys(value)), *map(id, dict.values(value))]
    return list(map(id, value)) if type(value) in (list, set) else None


def _process_state() -> list[Any]:
    figures = sys.modules.get("matplotlib._pylab_helpers")
    return [
        os.getcwd(),
        os.environ.copy(),
        [name for name in modules_since_preload() if not name.startswith("fairmark")],
        list(sys.path),
        [id(each) for each in (sys.stdin, sys.stdout, sys.stderr, sys.gettrace(), sys.getprofile())],
        {id(variable): id(value) for variable, value in contextvars.copy_context().items()},
        figures and len(figures.Gcf.figs),
    ]


class _Bounded(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + memoryview(data).nbytes > MAX_BYTES:
            raise Unknowable
        return super().write(data)


class _StatePickler(pickle.Pickler):
    """Writes what pickle would, and also what it leaves out: the insides of functions, classes and caches.

    The bytes are only ever compared. Nothing loads them.
    """

    def __init__(self, modules: list[types.ModuleType], folder: str) -> None:
        self.file = _Bounded()
        super().__init__(self.file, pickle.HIGHEST_PROTOCOL)
        self.modules, self.folder = modules, folder
        self.module_names = {module.__name__ for module in modules}
        self.code: list[types.CodeType] = []  # of the submission's functions
        self.classes: list[type] = []  # the submission's

    def run(self) -> bytes:
        self.dump([_without_bookkeeping(vars(module)) for module in self.modules])
        return self.file.getvalue()

    def reducer_override(self, value: Any) -> Any:
        if value is int:
            return NotImplemented
        insides = self._insides(value)
        # Given as the state, the insides are written after the object, so they may refer back to it.
        return NotImplemented if insides is _ABSENT else (int, (id(value),), insides)

    def _insides(self, value: Any) -> Any:
        kind = type(value)
        if kind is types.FunctionType:
            is_own = value.__code__.co_filename.startswith(self.folder)
            if is_own:
                self.code.append(value.__code__)
            parts = (value.__code__, value.__defaults__, value.__kwdefaults__, value.__closure__, vars(value))
            return parts if is_own or value.__closure__ else None
        if issubclass(kind, type):
            if value.__module__ not in self.module_names:
                return None
            self.classes.append(value)
            return value.__bases__, _without_bookkeeping(vars(value))
        if kind is _CACHE:
            return value.cache_info().currsize, vars(value)
        if kind in _WRAPPERS:
            return gc.get_referents(value)
        if issubclass(kind, _FIXED):
            return None
        if kind.__module__ in self.module_names and _chooses_its_state(kind, self.module_names):
            raise Unknowable
        if hasattr(kind, "requires_grad") and value.requires_grad:  # pickle leaves out a tensor's gradient
            raise Unknowable
        return _ABSENT


def _chooses_its_state(kind: type, own: set[str]) -> bool:
    bases = [base for base in kind.__mro__ if base.__module__ in own]
    return any({"__getstate__", "__reduce__", "__reduce_ex__"} & vars(base).keys() for base in bases)


def _without_bookkeeping(space: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in space.items() if name not in _BOOKKEEPING}
