"""Putting a check's stand-ins in the place of a student's other tasks."""

import importlib
import inspect
import sys
from itertools import takewhile
from types import ModuleType
from typing import Any

PRELOADED = "fairmark_preloaded"


class Stub:
    """A function that gives its answers in turn, the last for ever, and remembers its calls."""

    def __init__(self, *answers: Any) -> None:
        self.answers = answers or (None,)
        self.calls: list[tuple[tuple[Any, ...], dict[str, Any]]] = []

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        self.calls.append((args, kwargs))
        return self.answers[min(len(self.calls), len(self.answers)) - 1]


def mark_preloaded() -> None:
    sys.modules[PRELOADED] = ModuleType(PRELOADED)


def modules_since_preload() -> list[str]:
    # Even to look at the thousands that came before the mark would copy the pages that they lie in.
    return list(takewhile(PRELOADED.__ne__, reversed(sys.modules)))


def modules_in(folder: str) -> list[ModuleType]:
    modules = (each for each in map(sys.modules.get, modules_since_preload()) if type(each) is ModuleType)
    return [module for module in modules if (vars(module).get("__file__") or "").startswith(folder)]


def patch(target: str, value: Any, folder: str) -> Any:
    """Set the dotted `target`, and every name in the student's modules for the function that it was.

    Gives the object that holds the target.
    """
    first, *between, name = target.split(".")
    owner = importlib.import_module(first)
    for step in between:
        is_unloaded = hasattr(owner, "__path__") and not hasattr(owner, step)
        owner = importlib.import_module(f"{owner.__name__}.{step}") if is_unloaded else getattr(owner, step)
    original = getattr(owner, name, None)
    is_static = isinstance(inspect.getattr_static(owner, name, None), staticmethod)
    setattr(owner, name, staticmethod(value) if is_static else value)
    if callable(original):
        for module in modules_in(folder):
            for alias in [alias for alias, held in vars(module).items() if held is original]:
                setattr(module, alias, value)
    return owner
