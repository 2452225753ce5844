"""The worker's side of a check's functions and iterators, and of the library objects that it names."""

import builtins
import importlib
import inspect
import marshal
import sys
import types
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

from . import guards  # noqa: F401  (now, since a confined worker may be unable to read it later)

CallBack = Callable[[int, tuple[Any, ...], dict[str, Any]], Any]


def named(module: str, path: str) -> Any:
    return reduce(getattr, filter(None, path.split(".")), importlib.import_module(module))


def add_module(name: str, code: bytes) -> None:
    """One of this package's modules. A confined worker may be unable to read its file."""
    if (whole := f"{__package__}.{name}") not in sys.modules:
        module = sys.modules[whole] = types.ModuleType(whole)
        module.__package__, module.__file__ = __package__, (loaded := marshal.loads(code)).co_filename
        exec(loaded, vars(module))


def import_(name: str, members: tuple[str, ...]) -> Any:
    return __import__(name, fromlist=members)


def public_names(module: Any) -> dict[str, str]:
    """The names that `import *` takes, each with the name of the module that it is, if it is one."""
    names = getattr(module, "__all__", None) or [name for name in vars(module) if not name.startswith("_")]
    values = {name: getattr(module, name) for name in names}
    return {name: value.__name__ if inspect.ismodule(value) else "" for name, value in values.items()}


def function(call_back: CallBack, number: int, name: str, parameters: Any) -> Callable[..., Any]:
    """A real function, so that it binds as a method and copies as one, whose body runs in the judge."""

    def borrowed(*args: Any, **kwargs: Any) -> Any:
        return call_back(number, args, kwargs)

    borrowed.__name__ = borrowed.__qualname__ = name
    if parameters is not None:  # curve_fit, for one, counts them
        empty = inspect.Parameter.empty
        borrowed.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [inspect.Parameter(each, kind, default=None if has else empty) for each, kind, has in parameters]
        )
    return borrowed


def iterator(call_back: CallBack, number: int) -> Iterator[Any]:
    while item := call_back(number, (), {}):
        yield item[0]


def subclass(name: str, bases: tuple[Any, ...], members: dict[str, tuple[str, Any]]) -> type:
    """A test's subclass of the student's class. Each member comes with the name of its decorator, if any."""
    wrappers: dict[str, Any] = {"staticmethod": staticmethod, "classmethod": classmethod, "": lambda own: own}
    wrappers["property"] = lambda functions: property(*functions)
    namespace = {key: wrappers[wrapper](value) for key, (wrapper, value) in members.items()}
    return types.new_class(name, bases, exec_body=lambda body: body.update(namespace))


def exception(names: list[str], message: str) -> Exception:
    """An exception of the check's, as one of its nearest built-in class."""
    for kind in (getattr(builtins, name, None) for name in names):
        if isinstance(kind, type) and issubclass(kind, Exception):
            try:
                return kind(message)
            except TypeError:  # it takes other arguments
                continue
    return Exception(message)
