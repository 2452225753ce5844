"""What a check passes to a worker that is not data. Its own functions stay in the judge, and run there."""

import inspect
import sys
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import islice
from types import ModuleType
from typing import Any

from ..wire.limits import WireError, need


class Lent:
    """The functions and iterators that one worker may call. It can do nothing else with them."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self.references: dict[int, tuple[Any, ...]] = {}

    def reference(self, value: Any) -> tuple[Any, ...]:
        """What the worker is sent in place of `value`."""
        if id(value) not in self.references:
            if name := library_name(value):
                return "named", *name
            if isinstance(value, Iterator) and not hasattr(value, "read"):
                reference: tuple[Any, ...] = "iterator", len(self.values)
            elif _is_function(value):
                name_ = getattr(value, "__name__", type(value).__name__)
                reference = "function", len(self.values), name_, _parameters(value)
            else:
                raise WireError(
                    f"is or holds an object of type {type(value).__name__}, which exists only in the judge. "
                    "Build it in the worker, with student.module or student.probes"
                )
            self.values.append(value)
            self.references[id(value)] = reference
        return self.references[id(value)]

    def __getitem__(self, number: Any) -> Any:
        need(type(number) is int and 0 <= number < len(self.values), "something that the check passed")
        return self.values[number]

    def function(self, number: Any) -> Callable[..., Any]:
        """What to run when the worker calls `number`. An iterator gives a tuple of its next item, if any."""
        value = self[number]
        return (lambda: tuple(islice(value, 1))) if self.references[id(value)][0] == "iterator" else value


def _is_installed(module: Any) -> bool:
    """Whether a worker can import it too. The course's own modules are not for workers."""
    top = str(module).partition(".")[0]
    file = getattr(sys.modules.get(top), "__file__", None) or ""
    is_library = top in sys.stdlib_module_names or "site-packages" in file or "dist-packages" in file
    return is_library and top not in ("fairmark", "graders", "assignments", "resources")


def library_name(value: Any) -> tuple[str, str] | None:
    """The module and the path in it of a library's module, class, function or enum member.

    These cross by name, so `open` or `print` as an argument is the worker's own.
    """
    if isinstance(value, ModuleType):
        return (value.__name__, "") if _is_installed(value.__name__) else None
    module = getattr(value, "__module__", None) or getattr(
        getattr(value, "__objclass__", 0), "__module__", ""
    )
    if type(value).__name__ == "ufunc" and not module:
        module = "scipy.special"
    if not _is_installed(module):
        return None
    paths = [getattr(value, name, None) for name in ("__qualname__", "__name__")]
    for path in (*paths, f"{type(value).__qualname__}.{getattr(value, '_name_', '')}"):
        if isinstance(path, str):
            found = reduce(lambda at, step: getattr(at, step, None), path.split("."), sys.modules.get(module))
            if found is value:
                return module, path
    return None


def _is_function(value: Any) -> bool:
    """A callable that is used only by calling it. A library's object, such as a layer, has state too."""
    if isinstance(value, type) or not callable(value):
        return False
    module = type(value).__module__
    return module in ("builtins", "functools", "operator") or not _is_installed(module)


def _parameters(function: Any) -> tuple[Any, ...] | None:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError, NameError):
        return None
    return tuple((each.name, int(each.kind), each.default is not each.empty) for each in parameters)
