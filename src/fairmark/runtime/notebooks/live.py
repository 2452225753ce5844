"""Lets a student's kernel stand in for the worker, and puts back whatever a check changes around it."""

import contextlib
import os
import pkgutil
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..code import read_code
from ..feedback import explain, marks_table
from ..job import Job, with_prerequisites
from ..judge.client import JudgeClient
from ..judge.kernel_host import SERVE, SharedChannel
from ..judge.notebooks import module_name
from ..result import CheckResult
from ..suite import CheckSuite
from ..text import printable
from ..worker import errors, programs, standins
from ..worker.folder import Folder
from ..worker.serve import Server

LARGEST_COPIED = 20 << 20  # of the student's own files, into the folder in which a check works


class LiveChecks:
    """The judge stays running from one `check_task` to the next."""

    def __init__(self, checks: Path) -> None:
        self.suite = CheckSuite.of_skeleton(checks.resolve())
        self.judge = JudgeClient(self.suite)

    def close(self) -> None:
        self.judge.process.kill()
        self.judge.close()

    def report(self, tasks: list[str]) -> str:
        suite, listing, connection = self.suite, self.judge.listing, self.judge.connection
        known = [task.id for task in suite.rubric.tasks]
        if unknown := [task for task in tasks if task not in known]:
            return f"There is no task {unknown[0]!r}. The tasks are {', '.join(known)}."
        wanted = [check for check in listing.checks if not tasks or check.task in tasks]
        if not wanted:
            return "The checks of this task are hidden, and run when your work is marked."
        files = read_code(suite.root, suite.rubric) | {n: suite.blanks[n] for n in suite.rubric.notebooks}
        connection.send(Job(student="", files=files, stepwise=True, reveal=True, in_kernel=True))
        lines = [_describe(self._run(check.id)) for check in with_prerequisites(wanted, listing.checks)]
        connection.send(None)
        return "\n".join([*lines, "", marks_table(suite, listing, connection.receive())])

    def _run(self, check: str) -> CheckResult:
        connection = self.judge.connection
        connection.send(check)
        while (answer := connection.receive()) == SERVE:
            with self._server() as server:
                connection.send(server.folder.work)
                server.serve(SharedChannel(connection.reader, connection.writer))
        return answer

    @contextlib.contextmanager
    def _server(self) -> Iterator[Server]:
        """A check works in a scratch folder, so it cannot write over the student's files."""
        notebook = sys.modules["__main__"]
        names = {module_name(file) for file in self.suite.rubric.notebooks}
        with contextlib.ExitStack() as undo:
            root = undo.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            undo.callback(os.chdir, os.getcwd())
            for owner, name in ((sys, "stdout"), (sys, "stderr"), (sys, "argv"), (tempfile, "tempdir")):
                undo.callback(setattr, owner, name, getattr(owner, name))
            undo.callback(sys.path.__setitem__, slice(None), list(sys.path))
            undo.callback(_restore, os.environ, dict(os.environ))
            undo.callback(_restore, vars(notebook), dict(vars(notebook)))
            folder = Folder(os.path.realpath(root), link_data=False)
            for path in self.suite.root.iterdir():  # the notebook may have written some
                if path.is_file() and path.stat().st_size <= LARGEST_COPIED:
                    folder.write(path.name, path)
            undo.callback(_restore_modules, dict(sys.modules), names, folder.work)
            sys.modules.update(dict.fromkeys(names, notebook))
            server = _KernelServer(folder, programs.spawn)

            def patch(target: str, value: Any) -> None:
                path, _, name = target.rpartition(".")
                owner = pkgutil.resolve_name(path.replace(".", ":", 1))
                if name in getattr(owner, "__dict__", ()):
                    undo.callback(setattr, owner, name, vars(owner)[name])
                else:
                    undo.callback(delattr, owner, name)
                standins.patch(target, value, folder.work)

            server.operations["patch"] = patch
            server.operations["evaluate"] = lambda source: exec(source, vars(notebook))
            yield server


class _KernelServer(Server):
    def describe(self, error: BaseException) -> dict[str, Any]:
        """The kernel gives its cells file names of its own, so they are known by their globals."""
        trace, in_cell = error.__traceback__, False
        while trace:
            in_cell, trace = trace.tb_frame.f_globals.get("__name__") == "__main__", trace.tb_next
        described = errors.describe(error, self.folder.work)
        return described | {"by_student": in_cell or described["by_student"]}


def _restore(mapping: Any, saved: dict[str, Any]) -> None:
    for name in mapping.keys() - saved.keys():
        del mapping[name]
    mapping.update(saved)


def _restore_modules(saved: dict[str, Any], notebooks: set[str], work: str) -> None:
    """The student's modules were imported again from the scratch folder. New libraries stay imported."""
    for name in notebooks | {module.__name__ for module in standins.modules_in(work)}:
        sys.modules.pop(name, None)
    sys.modules.update(saved)


def _describe(check: CheckResult) -> str:
    heading = printable(f"{check.outcome.replace('_', ' ').capitalize()}: {check.title}")
    return "\n".join(filter(None, [heading, textwrap.indent(explain(check), "    ")]))
