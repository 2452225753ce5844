"""Runs adopted pytest and unittest tests one at a time, in a pytest session of their own.

The judge uses it for tests that run outside the student's process, and a worker for those inside.
"""

import ast
import contextlib
import importlib
import importlib.util
import os
import random
import sys
import unittest
from collections.abc import Callable, Generator
from importlib.machinery import ModuleSpec, PathFinder
from types import CodeType, ModuleType
from typing import Any

import pytest
from _pytest.assertion.rewrite import rewrite_asserts
from _pytest.config import ConftestImportFailure, _prepareconfig
from _pytest.runner import runtestprotocol

from . import guards, properties

TESTS = "<tests>/"  # what their code's file names start with
SETTINGS = "pytest.ini"
_UNUSED_PLUGINS = "cacheprovider faulthandler unraisableexception threadexception doctest junitxml pastebin"

Execute = Callable[[CodeType, dict[str, Any]], None]


class TestSkipped(Exception):
    __test__ = False


def compile_test(name: str, source: bytes, guarded: bool) -> CodeType:
    """With pytest's explanations of failed assertions."""
    tree = ast.parse(source, name)
    if guarded:
        guards.guard(tree, lambda whole: rewrite_asserts(whole, source))
    else:
        rewrite_asserts(tree, source)
    return compile(tree, TESTS + name, "exec", dont_inherit=True)


class _CompiledTests:
    """Imports the test files under `root` from their compiled code. The files themselves may be empty."""

    def __init__(self, root: str, codes: dict[str, CodeType], execute: Execute) -> None:
        self.codes = {os.path.normpath(os.path.join(root, name)): code for name, code in codes.items()}
        self.execute = execute

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path)
        if not spec or os.path.normpath(spec.origin or "") not in self.codes:
            return None
        spec.loader = self
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self.execute(self.codes[os.path.normpath(module.__file__ or "")], vars(module))


class PytestSession:
    """`root` holds the tests, laid out as they were in their own project. Close it when done."""

    def __init__(self, root: str, codes: dict[str, CodeType], execute: Execute, handed_in: list[str]) -> None:
        self.root, self.handed_in = root, handed_in
        self.importer = _CompiledTests(root, codes, execute)
        self.undo = contextlib.ExitStack()
        self.session: Any = None
        self.files: dict[str, dict[str, Any] | BaseException] = {}
        self.folders: dict[Any, Any] = {}
        self.errors: list[BaseException] = []
        self.xfailed = False

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_directory(self, path: os.PathLike[str]) -> Generator[None, Any, Any]:
        """Files are collected one by one, but a conftest.py's fixtures belong to its folder's first node."""
        return self.folders.setdefault(path, (yield))

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        if call.when == "collect" and call.excinfo:
            self.errors.append(call.excinfo.value)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: Any) -> bool:
        runtestprotocol(item, log=False, nextitem=nextitem)
        return True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> Generator[None, Any, Any]:
        report = yield
        if hasattr(report, "wasxfail") and item.get_closest_marker("xfail"):
            self.xfailed = True
        elif not report.passed:
            self.errors.append(call.excinfo.value if call.excinfo else AssertionError(str(report.longrepr)))
        return report

    def _start(self) -> None:
        self.undo.callback(self._forget_modules)
        self.undo.callback(sys.path.__setitem__, slice(None), list(sys.path))
        sys.path.insert(0, self.root)
        sys.meta_path.insert(0, self.importer)
        self.undo.callback(sys.meta_path.remove, self.importer)
        importlib.invalidate_caches()
        self._answer_for_gradescope()
        _seed_generators()
        if sys.modules.setdefault("readline", None) is None:  # type: ignore[arg-type]
            self.undo.callback(sys.modules.pop, "readline")  # pytest would load it, and read /etc/inputrc
        options = [f"-pno:{name}" for name in _UNUSED_PLUGINS.split()]
        options += ["-s", "--assert=plain", "--disable-plugin-autoload", "--no-header", "-qq"]
        options += [f"-c{os.path.join(self.root, SETTINGS)}", f"--rootdir={self.root}"]
        config = _prepareconfig([*options, f"--confcutdir={self.root}"], [self])
        self.undo.callback(config._ensure_unconfigure)
        config._do_configure()
        reporter: Any = config.pluginmanager.get_plugin("terminalreporter")
        reporter._tw._file = self.undo.enter_context(open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        session = pytest.Session.from_config(config)
        config.hook.pytest_sessionstart(session=session)
        self.undo.callback(self._finish, session)
        self.session = session

    def _answer_for_gradescope(self) -> None:
        """Its `check_submitted_files` looks in a folder that only Gradescope has."""
        if importlib.util.find_spec("gradescope_utils"):
            files: Any = importlib.import_module("gradescope_utils.autograder_utils.files")
            files.check_submitted_files = lambda paths, base="": [
                path for path in paths if os.path.normpath(path).replace(os.sep, "/") not in self.handed_in
            ]

    def tests_in(self, file: str) -> dict[str, Any]:
        """Its items, by their ids. Raises what importing it raised."""
        if file not in self.files:
            self.errors = []
            try:
                with contextlib.chdir(self.root):
                    if not self.session:
                        self._start()
                    self.files[file] = {item.nodeid: item for item in self.session.perform_collect([file])}
            except (ConftestImportFailure, pytest.UsageError) as error:
                self.errors.append(error)
            finally:
                if not self.session:
                    self.undo.close()
            if self.errors:
                self.files[file] = _cause(self.errors[0])
        if isinstance(found := self.files[file], BaseException):
            raise found
        return found

    def run(self, test_id: str, seed: int) -> float | None:
        """Raises what the test raised. Gives its share of the marks, if it set a score."""
        item = self.tests_in(test_id.partition("::")[0]).get(test_id)
        if item is None:
            raise TestSkipped("With this code, the test does not come up.")
        if hasattr(item, "function"):
            properties.make_repeatable(item, seed, shrink=False, examples=None)
        item.repr_failure = item._repr_failure_py = lambda *_, **__: ""  # it is slow, and is never shown
        self.errors, self.xfailed = [], False
        with contextlib.chdir(self.root):
            with contextlib.suppress(Exception):  # a fault in tearing down the last test's class or file
                self.session._setupstate.teardown_exact(item)
            item.ihook.pytest_runtest_protocol(item=item, nextitem=item.parent)
        if self.errors:
            error = _cause(self.errors[0])
            if isinstance(error, pytest.skip.Exception | pytest.xfail.Exception | unittest.SkipTest):
                raise TestSkipped(f"The test was skipped: {error}")
            raise error
        score, weight = (
            getattr(getattr(item, "function", None), n, None) for n in ("__score__", "__weight__")
        )
        return max(0.0, min(1.0, float(score) / weight)) if score is not None and weight else None

    def _finish(self, session: Any) -> None:
        with contextlib.suppress(BaseException), contextlib.chdir(self.root):  # the worker may have ended
            session.config.hook.pytest_sessionfinish(session=session, exitstatus=0)

    def _forget_modules(self) -> None:
        tops = {os.path.relpath(path, self.root).split(os.sep)[0] for path in self.importer.codes}
        stems = {os.path.basename(path).removesuffix(".py") for path in self.importer.codes}
        folders = {step for path in self.importer.codes for step in path.split(os.sep)} | tops | stems
        for name in [name for name in sys.modules if name.partition(".")[0] in folders]:
            own = vars(sys.modules[name])
            place = own.get("__file__") or next(iter(getattr(own.get("__path__"), "_path", ())), "")
            if place.startswith(self.root):
                del sys.modules[name]
        for path in [path for path in sys.path_importer_cache if path.startswith(self.root)]:
            del sys.path_importer_cache[path]

    def close(self) -> None:
        self.undo.close()


def _cause(error: BaseException) -> BaseException:
    """The exception that pytest or Hypothesis wrapped."""
    while True:
        if isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        elif isinstance(error, ConftestImportFailure | pytest.Collector.CollectError) and error.__cause__:
            error = error.__cause__
        else:
            return error


def _seed_generators() -> None:
    """A test that draws without a seed gives every student the same numbers."""
    random.seed(0)
    if np := sys.modules.get("numpy"):
        np.random.seed(0)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)


def explain(error: BaseException) -> str:
    """What a student is told of an exception that arose in the test itself."""
    is_verdict = isinstance(error, AssertionError | pytest.fail.Exception)
    text = str(error).strip() if is_verdict else f"The test raised {type(error).__name__}: {error}"
    return "\n".join([text or "The test's assertion does not hold.", *getattr(error, "__notes__", ())])
