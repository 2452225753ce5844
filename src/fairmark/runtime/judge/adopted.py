"""Runs an adopted pytest or unittest test as a check, outside the student's process or inside it."""

import contextlib
import marshal
import os
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

import pytest

from ..code import SubmissionCode, is_source
from ..verdicts import Stop, StudentError, fail
from ..worker.pytest_session import PytestSession, TestSkipped, compile_test, explain
from .loader import SubmissionLoader
from .marking import Marking
from .student import Student
from .student_builtins import StudentBuiltins
from .worker_client import WorkerClient

MOST_COPIED = 1 << 20  # a larger data file is linked


def run_adopted(student: Student, marking: Marking, folder: Path, test_id: str, seed: int) -> None:
    """A test that goes wrong outside for want of the real objects runs again inside, for a person to see."""
    try:
        share = _run(student, folder, test_id, seed)
    except _NeedsRealObjects as trouble:
        student.inside = True
        share = _run(student, folder, test_id, seed)
        marking.review(f"{test_id} passes only inside the student's process. Outside: {str(trouble)[:200]}")
    if share is not None:
        marking.award(share, f"The test gave {share:.0%} of its marks.")


class _NeedsRealObjects(Exception):
    """The difference between an object and its handle may have upset the test."""


def _run(student: Student, folder: Path, test_id: str, seed: int) -> float | None:
    submission = student.submission
    if not submission.kept or not submission.kept.serves(folder, student.inside):
        student.worker = None
        worker = submission.open_worker(student.cpu_seconds)
        submission.kept = (_InsideTests if student.inside else _OutsideTests)(submission, worker, folder)
    student.worker, student.consulted = submission.kept.worker, True
    student.worker.host.watchdog.allow(student.cpu_seconds)
    share: float | None = submission.kept.run(test_id, seed)
    return share


@cache
def _files(folder: Path) -> dict[str, Path]:
    found = (path for path in sorted(folder.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): path for path in found}


@cache
def _compiled(folder: Path, guarded: bool) -> dict[str, CodeType]:
    files = _files(folder)
    return {name: compile_test(name, files[name].read_bytes(), guarded) for name in files if is_source(name)}


@cache
def _worker_module(name: str) -> bytes:
    path = Path(__file__).parents[1] / "worker" / f"{name}.py"
    return marshal.dumps(compile(path.read_bytes(), path, "exec", dont_inherit=True))


class _SharedWorker:
    """One worker for a run of checks, since tests written for pytest may share what they set up."""

    def __init__(self, submission: SubmissionLoader, worker: WorkerClient, folder: Path) -> None:
        self.submission, self.worker, self.folder = submission, worker, folder
        self.session: Any = None

    def serves(self, folder: Path, inside: bool) -> bool:
        return (folder, inside) == (self.folder, isinstance(self, _InsideTests))

    def install_data(self) -> None:
        for name, path in _files(self.folder).items():
            if not is_source(name):
                self.worker.ask("write", name, path.read_bytes())

    def end_check(self) -> None:
        """After anything worse than a wrong or missing answer, the next check gets a new worker."""
        worker = self.worker
        outcome = worker.stopped.outcome if worker.stopped else "passed"
        if outcome not in ("passed", "failed", "not_attempted") or worker.is_mid_call or not self.session:
            self.submission.release_kept()
        else:
            worker.stopped, worker.printed, worker.output = None, "", ""
            for record in (worker.calls, worker.probe_calls, worker.errors):
                record.clear()

    def close(self) -> None:
        self.worker.undo_changes()
        self.submission.close_worker(self.worker)


class _InsideTests(_SharedWorker):
    def run(self, test_id: str, seed: int) -> Any:
        if not self.session:
            self.install_data()
            for name in ("properties", "pytest_session", "inside"):
                self.worker.ask("helper", "borrowed", "add_module", name, _worker_module(name))
            codes = {name: marshal.dumps(code) for name, code in _compiled(self.folder, True).items()}
            arguments = self.worker.host.work, codes, list(self.submission.code)
            self.session = [self.worker.ask("helper", "inside", "open_session", *arguments)]
        outcome, detail = self.worker.ask("helper", "inside", "run", self.session[0], test_id, seed)
        if outcome == "passed":
            return None if detail is None else float(detail)
        raise Stop("not_attempted" if outcome == "not_attempted" else "failed", str(detail))


class _OutsideTests(_SharedWorker):
    """The tests run in a folder that holds the course's files, and none of the student's."""

    def __init__(self, submission: SubmissionLoader, worker: WorkerClient, folder: Path) -> None:
        super().__init__(submission, worker, folder)
        self.undo = contextlib.ExitStack()

    def _open(self) -> None:
        worker, suite = self.worker, self.submission.suite
        worker.ask("transparent")
        worker.is_transparent = True
        if self.folder.parent.name != "hidden":  # a test may pass the path of one to the student's code
            self.install_data()
        root = Path(self.undo.enter_context(tempfile.TemporaryDirectory(prefix="fairmark-"))).resolve()
        given = {name: content for name, content in suite.provided.items() if not is_source(name)}
        _fill(root, {**suite.data_files, **given, **_files(self.folder)})
        names = StudentBuiltins(
            worker, SubmissionCode(suite.blanks | suite.provided), self.submission.require_module
        )
        codes = _compiled(self.folder, False)
        self.session = PytestSession(str(root), codes, names.execute, list(self.submission.code))
        self.undo.callback(self.session.close)

    def run(self, test_id: str, seed: int) -> float | None:
        if not self.session:
            self._open()
        worker = self.worker
        try:
            with _printing_through(worker):
                share: float | None = self.session.run(test_id, seed)
        except (Exception, pytest.fail.Exception, Stop) as error:
            self._raise_verdict(worker.stopped or error)
        if worker.stopped:
            self._raise_verdict(worker.stopped)
        return share

    def _raise_verdict(self, error: BaseException) -> Any:
        if isinstance(error, Stop) and "cannot cross" in error.message and error.outcome == "error":
            raise _NeedsRealObjects(error.message)
        if isinstance(error, Stop | StudentError):
            raise error
        if isinstance(error, TestSkipped):
            raise Stop("not_attempted", str(error))
        is_verdict = isinstance(error, AssertionError | pytest.fail.Exception)
        if not is_verdict and any(type(each).__name__ in str(error) for each in self.worker.handles.values()):
            raise _NeedsRealObjects(explain(error))
        fail(explain(error))

    def close(self) -> None:
        self.worker.stopped = self.worker.stopped or Stop("failed", "The tests have ended.")
        self.undo.close()
        super().close()


def _fill(root: Path, files: dict[str, bytes | Path]) -> None:
    for name, content in files.items():
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            path.write_bytes(content)
        elif content.stat().st_size > MOST_COPIED and sys.platform != "win32":
            path.symlink_to(content)
        else:
            shutil.copyfile(content, path)


@contextlib.contextmanager
def _printing_through(worker: WorkerClient) -> Any:
    """What the student's code prints goes wherever the test has pointed its streams, and else nowhere."""
    with open(os.devnull, "w", encoding="utf-8", errors="replace") as nowhere:
        worker.on_print = lambda out, err: (sys.stdout.write(out), sys.stderr.write(err))
        with contextlib.redirect_stdout(nowhere), contextlib.redirect_stderr(nowhere):
            yield
