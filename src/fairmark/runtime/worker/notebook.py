"""Runs a notebook's cells as a Jupyter kernel would, and keeps its names as they were after each question."""

import ast
import builtins
import contextlib
import inspect
import linecache
import os
import sys
import threading
import warnings
from collections.abc import Callable
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from . import guards, lines, plots  # noqa: F401 (a confined worker could not import guards for a test)
from .magics import NotebookShell, install_builtins, nothing, to_python
from .question_files import QuestionFiles, Version
from .snapshots import Snapshots

BACKEND = f"module://{plots.__name__}"
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_CHANGES_OBJECTS = (ast.Call, ast.Await, ast.AugAssign, ast.For, ast.comprehension, ast.With, ast.Starred)


class NotebookRunner:
    """With `snapshots`, the process is forked before a cell could alter an object of an earlier question."""

    def __init__(self, work: str, describe: Callable[[BaseException], dict[str, Any]]) -> None:
        self.work, self.describe = work, describe
        self.module = ModuleType("__main__")
        self.questions: dict[str, tuple[ModuleType, dict[str, Any], set[Version]]] = {}  # by the task's id
        self.snapshots: Snapshots | None = None
        self.keeps_snapshots = False
        self.files: QuestionFiles | None = None
        self.prelude = compile("", "<magic>", "exec")
        self.operations: dict[str, Callable[..., Any]] = {
            "notebook": self.begin,
            "cell": self.run_cell,
            "question": self.enter_question,
            "evaluate": lambda source: nothing(self._evaluate(source)),
        }

    def begin(self, name: str, before_each_cell: str, keeps_snapshots: bool) -> None:
        """Start an empty notebook, which checks and probes import as `name`."""
        self.prelude = compile(before_each_cell, "<magic>", "exec", dont_inherit=True)
        self.keeps_snapshots = keeps_snapshots
        self.module = sys.modules[name] = sys.modules["__main__"] = ModuleType("__main__")
        vars(self.module)["__builtins__"] = builtins
        install_builtins(NotebookShell(vars(self.module), self._evaluate))
        sys.modules.setdefault("checks", ModuleType("checks"))
        sys.modules["checks.run"] = SimpleNamespace(check_task=nothing)  # type: ignore[assignment]
        os.chdir(self.work)
        self.files = self.files or QuestionFiles(self.work)
        os.environ["MPLBACKEND"] = BACKEND
        if matplotlib := sys.modules.get("matplotlib"):
            matplotlib.use(BACKEND)

    def run_cell(self, name: str, source: str, above: int | None, ends: list[str]) -> dict[str, Any] | None:
        """Run it, or only the statements that end `above` a line and the definitions below.

        Gives any exception, and the names that the cell did not get to set. `ends` are the tasks whose
        questions end with this cell. If a snapshot is due, it gives that instead, and is asked again.
        """
        path, statements = os.path.join(self.work, name), []
        failure: dict[str, Any] | None = None
        try:
            statements = _parse(source, path).body
            linecache.cache[path] = (len(source), None, source.splitlines(keepends=True), path)
            kept = [s for s in statements if above is None or _is_spared(s, above)]
            if snapshot := self._take_snapshot(kept):
                return snapshot
            exec(self.prelude, vars(self.module))
            if (shown := self._run([_without_colab(each) for each in kept], path)) is not None:
                vars(self.module)["_"] = shown
            if left := [each for each in statements if each not in kept]:
                failure = {"lost": bound_by(left)}
        except BaseException as error:
            line = _line_in_cell(error, path)
            lost = bound_by([each for each in statements if (each.end_lineno or 0) >= line])
            if isinstance(error, SyntaxError) and not statements:
                lost = source.replace("(", " ").replace("=", " ").replace(",", " ").replace(":", " ").split()
            failure = {"raised": self.describe(error), "lost": lost[:500]}
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            with contextlib.suppress(Exception):
                pyplot.close("all")
        _end_progress_monitors()
        if ends and self.files:
            self.questions |= dict.fromkeys(ends, (self.module, dict(vars(self.module)), self.files.save()))
        return failure

    def _take_snapshot(self, statements: list[ast.stmt]) -> dict[str, Any] | None:
        if not (self.snapshots and self.keeps_snapshots):
            return None
        waiting = [task for task in self.questions if task not in self.snapshots.pipes]
        if not waiting or all(map(_only_binds_names, statements)):
            return None
        with contextlib.suppress(OSError):
            if threading.active_count() == 1:  # a fork would lose any other thread
                return {"snapshot": self.snapshots.take(waiting)}
        return {"snapshot": -1}

    def enter_question(self, task: str) -> None:
        """Make the notebook's names and files what they were when this task's question ended."""
        module, names, files = self.questions.get(task) or (self.module, dict(vars(self.module)), None)
        if self.files and files is not None:
            self.files.restore(files)
        sys.modules["__main__"] = module
        vars(module).clear()
        vars(module).update(names, __file__=os.path.join(self.work, "notebook"))  # so that `patch` finds it
        exec(self.prelude, vars(module))

    def _evaluate(self, source: str) -> Any:
        return self._run(_parse(source, "<magic>").body, "<magic>")

    def _run(self, statements: list[ast.stmt], path: str) -> Any:
        """Gives the value of a last expression, which Jupyter would show."""
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        last = statements[-1] if statements and isinstance(statements[-1], ast.Expr) else None
        body = ast.Module(statements[:-1] if last else statements, [])
        parts = [compile(body, path, "exec", flags, dont_inherit=True)]
        if last:
            parts.append(compile(ast.Expression(last.value), path, "eval", flags, dont_inherit=True))
        return [self._execute(code) for code in parts][-1]

    def _execute(self, code: CodeType) -> Any:
        lines.watch(code)
        value = eval(code, vars(self.module))
        if code.co_flags & inspect.CO_COROUTINE:
            import asyncio

            return asyncio.run(value)
        return value


def _end_progress_monitors() -> None:
    """tqdm leaves a thread behind, which a fork would lose. It starts another when it needs one."""
    for thread in threading.enumerate():
        if type(thread).__module__ == "tqdm._monitor":
            thread.exit()  # type: ignore[attr-defined]


def _parse(source: str, path: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source, path)
        except SyntaxError:
            return ast.parse(to_python(source), path)


def _is_spared(statement: ast.stmt, above: int) -> bool:
    return (statement.end_lineno or 0) < above or above >= 0 and isinstance(statement, _DEFINITIONS)


def _line_in_cell(error: BaseException, path: str) -> int:
    frame = error.__traceback__
    while frame and frame.tb_frame.f_code.co_filename != path:
        frame = frame.tb_next
    return frame.tb_lineno if frame else 0


def _only_binds_names(node: ast.AST) -> bool:
    """Whether running it leaves every existing object as it is, so that a copy of the names is enough."""
    if isinstance(node, _CHANGES_OBJECTS) or getattr(node, "decorator_list", None):
        return False
    if isinstance(node, ast.Attribute | ast.Subscript | ast.Tuple | ast.List):
        if not isinstance(node.ctx, ast.Load):
            return False
    elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        return _only_binds_names(node.args)
    return all(map(_only_binds_names, ast.iter_child_nodes(node)))


def bound_by(nodes: list[Any]) -> list[str]:
    """The names that these statements set at the top level."""
    names = []
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.append(node.name)
        elif isinstance(node, ast.alias):
            names.append(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.append(node.id)
        elif not isinstance(node, ast.comprehension):
            names += bound_by(list(ast.iter_child_nodes(node)))
    return names


def _without_colab(statement: ast.stmt) -> ast.stmt:
    """Colab's own modules mount a drive or move files. Importing one must not cost the rest of the cell."""
    if isinstance(statement, ast.ImportFrom) and f"{statement.module}.".startswith("google.colab."):
        names = " = ".join(bound_by(statement.names)).replace("*", "_")
        stand_in = ast.parse(f"{names} = __import__('unittest.mock').mock.MagicMock()").body[0]
        return ast.increment_lineno(stand_in, statement.lineno - 1)
    return statement
