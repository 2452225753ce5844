"""The built-in names of an adopted test that runs in the judge.

Through them, importing one of the assignment's modules gives a handle, and a class that is derived from
one of the student's is made in the worker, with methods that run here.
"""

import builtins
import re
import sys
import types
from collections.abc import Callable
from typing import Any

from ..code import SubmissionCode, module_of
from .handles import is_handle
from .worker_client import WorkerClient

_STEERS_PYTEST = re.compile(r"(?i)pytest|test|set_?up|tear_?down|load_tests")
_NOT_SENT = (
    "__classcell__",
    "__classdictcell__",
    "__classdict__",
    "__annotate_func__",
    "__static_attributes__",
)


class StudentBuiltins:
    """`given` is the skeleton's code. `require` ends the check if a module's file cannot be imported."""

    def __init__(self, worker: WorkerClient, given: SubmissionCode, require: Callable[[str], Any]) -> None:
        self.worker, self.given, self.require = worker, given, require
        self.tops = {step for file in given.sources for step in (module_of(file), file)}
        self.tops = {re.split(r"[./]", each)[0] for each in self.tops}
        own = {"__import__": self.import_, "__build_class__": self.build_class, "super": self.super_}
        self.names = vars(builtins) | own

    def execute(self, code: types.CodeType, namespace: dict[str, Any]) -> None:
        namespace["__builtins__"] = self.names
        exec(code, namespace)

    def import_(
        self, name: str, globals: Any = None, locals: Any = None, names: Any = (), level: int = 0
    ) -> Any:
        if level or name.partition(".")[0] not in self.tops:
            return __import__(name, globals, locals, names, level)
        for each in (name, *(f"{name}.{member}" for member in names or ())):
            self.require(each)
        module = self.worker.ask("helper", "borrowed", "import_", name, tuple(names or ()))
        return self._public_names(module, name, globals) if names == ("*",) else module

    def _public_names(self, module: Any, name: str, importer: dict[str, Any]) -> Any:
        """A name that the student added must not take the place of one that the test relies on."""
        text = b"\n".join(self.given.sources.values()).decode(errors="replace")
        own = set(re.findall(r"(?m)^(?:def |class )?(\w+) *[(:=]", text))
        found = {}
        for each, library in dict(self.worker.ask("helper", "borrowed", "public_names", module)).items():
            is_taken = each in self.names or each in importer or _STEERS_PYTEST.match(each)
            if each in own or not is_taken:
                is_ours = library in ("math", "numpy", "pandas", "torch") and library in sys.modules
                found[each] = sys.modules[library] if is_ours else getattr(module, each)
        return types.SimpleNamespace(**found)

    def build_class(self, body: Any, name: str, *bases: Any, **keywords: Any) -> Any:
        if not any(map(is_handle, bases)):
            return builtins.__build_class__(body, name, *bases, **keywords)
        local = builtins.__build_class__(body, name, metaclass=_ClassBody)
        members = {key: _member(value) for key, value in local.members.items() if key not in _NOT_SENT}
        made = self.worker.ask("helper", "borrowed", "subclass", name, bases, members)
        if cell := local.members.get("__classcell__"):
            cell.cell_contents = made
        return made

    def super_(self, *arguments: Any) -> Any:
        if not arguments:
            frame = sys._getframe(1)
            arguments = frame.f_locals["__class__"], frame.f_locals[frame.f_code.co_varnames[0]]
        if not is_handle(arguments[0]):
            return super(*arguments)
        return self.worker.ask("call", super, (), *arguments)


class _ClassBody(type):
    """Keeps what a class statement defined, and makes no more of it."""

    members: dict[str, Any]

    def __new__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> "_ClassBody":
        cells: dict[str, Any] = {
            key: members[key] for key in ("__classcell__", "__classdictcell__") if key in members
        }
        made = super().__new__(cls, name, (), cells)
        made.members = members
        return made


def _member(value: Any) -> tuple[str, Any]:
    if type(value) in (staticmethod, classmethod):
        return type(value).__name__, value.__func__
    return ("property", (value.fget, value.fset, value.fdel)) if type(value) is property else ("", value)
