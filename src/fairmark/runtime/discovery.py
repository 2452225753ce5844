"""Runs a project's tests on its own solution, to learn what tests there are and which code each one runs."""

import ast
import contextlib
import os
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType
from typing import Any

from .errors import UserError
from .worker.pytest_session import PytestSession, TestSkipped, compile_test, explain

GRADESCOPE = ("weight", "number", "visibility", "hide_errors", "leaderboard_column")


@dataclass
class FoundTest:
    id: str  # pytest's
    title: str
    gradescope: dict[str, Any]  # what the decorators of gradescope-utils say
    marks: dict[str, Any]  # pytest's, each with its first argument
    fixtures: list[str]
    outcome: str = "passed"  # on the solution; or "xfailed", or why it does not pass
    seconds: float = 0
    runs: set[tuple[str, str]] = field(default_factory=set)  # files and functions of the solution

    @property
    def file(self) -> str:
        return self.id.partition("::")[0]

    @property
    def steps(self) -> list[str]:
        """Its class, if it has one, and its function."""
        return self.id.partition("::")[2].partition("[")[0].split("::")


def discover(root: str, test_files: list[str], helpers: list[str], code: list[str]) -> list[FoundTest]:
    """All paths are under `root`. `helpers` are the tests' other modules."""
    os.chdir(root)
    os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ.get("PATH", "")
    sys.path.append(os.path.join(root, "src"))
    codes = {name: compile_test(name, Path(name).read_bytes(), False) for name in (*test_files, *helpers)}
    session, found = PytestSession(root, codes, exec, code), []
    for descriptor in (1, 2):  # the tests and their programs may print a great deal
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    for file in test_files:
        try:
            items = session.tests_in(file)
        except BaseException as error:
            raise UserError(f"{file} cannot be imported with the solution. {explain(error)}") from None
        found += [_try(session, item) for item in items.values()]
    session.close()
    return found


def _try(session: PytestSession, item: Any) -> FoundTest:
    function = getattr(item, "function", None)
    said = {name: getattr(function, f"__{name}__", None) for name in GRADESCOPE}
    test = FoundTest(
        id=item.nodeid,
        title=(getattr(function, "__doc__", None) or "").strip().partition("\n")[0].strip(),
        gradescope={name: _plain(value) for name, value in said.items() if value is not None},
        marks={
            mark.name: _plain(next(iter(mark.args), None)) for mark in reversed(list(item.iter_markers()))
        },
        fixtures=list(getattr(item, "fixturenames", ())),
    )

    def note(code: CodeType, offset: int) -> Any:
        if code.co_filename.startswith(session.root):
            file = Path(code.co_filename).relative_to(session.root).as_posix()
            test.runs.add((file, code.co_qualname.partition(".<locals>")[0]))
        return sys.monitoring.DISABLE

    monitoring, tool, start = sys.monitoring, 4, time.process_time()
    monitoring.use_tool_id(tool, "fairmark")
    monitoring.register_callback(tool, monitoring.events.PY_START, note)
    monitoring.set_events(tool, monitoring.events.PY_START)
    monitoring.restart_events()
    try:
        session.run(test.id, 0)
        test.outcome = "xfailed" if session.xfailed else "passed"
    except TestSkipped as skipped:
        test.outcome = str(skipped)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        test.outcome = explain(error).partition("\n")[0][:160]
    finally:
        monitoring.set_events(tool, 0)
        monitoring.free_tool_id(tool)
    test.seconds = time.process_time() - start
    return test


def _plain(value: Any) -> Any:
    """Only plain values go back to the caller, which may lack the tests' libraries."""
    with contextlib.suppress(ValueError, SyntaxError):
        return ast.literal_eval(repr(value)) if isinstance(value, str | int | float) else None
    return None
