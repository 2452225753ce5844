"""The judge's process, and the one place where pytest runs checks: its hooks come first.

`fairmark mark`, `verify`, `pytest graders/` and a student's own `pytest` all send their jobs here.
"""

import contextlib
import gc
import os
import signal
import socket
import sys
import tempfile
import traceback
from collections.abc import Generator
from functools import partial
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from ..code import package_folders
from ..errors import UserError, last_place_in
from ..job import Check, Job, Listing, with_prerequisites
from ..suite import CheckSuite
from ..worker import properties
from . import fixtures
from .checks import check_id, read_checks
from .client import Connection
from .history import add_digests, still_valid
from .kernel_host import KernelHost
from .run import SubmissionRun

UNUSED_PLUGINS = "cacheprovider logging warnings faulthandler unraisableexception threadexception doctest"


class Judge:
    def __init__(self, suite: CheckSuite, connection: Connection, lanes: bool, shared: int | None) -> None:
        self.suite, self.connection, self.forks_lanes = suite, connection, lanes
        self.shared = None if shared is None else socket.socket(fileno=shared)
        self.problems: list[str] = []
        self.checks: list[Check] = []
        self.dropped: list[Check] = []
        self.cases: dict[str, list[pytest.Function]] = {}  # by the check's id
        self.grader_node: Any = None

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "fairmark: a check, as made by fairmark.check")

    def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[Any]) -> None:
        if call.when == "collect" and call.excinfo:
            self.problems.append(_import_problem(call.excinfo.value, self.suite, str(node.path)))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            self._take_collection(session)
        except UserError as error:
            self.connection.send(error)
            return True
        blank = SubmissionRun(self.suite, Job(student="", files={})).result("", self.checks, reveal=False)
        blank.status, blank.reviews = "marked", []
        self.connection.send(Listing(self.checks, self.dropped, blank))
        gc.freeze()
        gc.enable()
        if self.forks_lanes:
            self._fork_lanes()
        else:
            self._serve(self.connection, self.shared)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool:
        runtestprotocol(item, log=False, nextitem=nextitem)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Function) -> None:
        run, check = item.stash[fixtures.RUNNING]
        run.begin(check, item)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None]:
        try:
            return (yield)
        finally:
            item.stash[fixtures.RUNNING][0].end()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> pytest.TestReport:
        """Record the outcome. pytest's own report, with its slow traceback, is never made."""
        run, check = item.stash[fixtures.RUNNING]
        if call.excinfo or call.when == "call":
            run.record(check, call.excinfo.value if call.excinfo else None)
        return pytest.TestReport(
            item.nodeid, item.location, {}, "failed" if call.excinfo else "passed", None, call.when
        )

    def _take_collection(self, session: Any) -> None:
        if self.problems:
            raise UserError(self.problems[0])
        self.checks, self.dropped = read_checks(self.suite, session.items)
        add_digests(self.suite, self.checks)
        for item in session.items:
            self.cases.setdefault(check_id(item), []).append(item)
        for check in self.checks:
            for item in self.cases[check.id]:
                item.add_marker(pytest.mark.timeout(30 * check.cpu_seconds + 600))
                properties.make_repeatable(
                    item, self.suite.seed_for(check, check.id), shrink=not check.hidden
                )
        above = session.items[0].listchain() if session.items else []
        self.grader_node = next((node for node in above if node.path == self.suite.grader), session)

    def _fork_lanes(self) -> None:
        """Fork a lane for each request, which brings its connection and its template's socket."""
        assert self.shared
        lanes = []
        with contextlib.suppress(ConnectionError):
            while descriptors := socket.recv_fds(self.shared, 1, 2)[1]:
                if (pid := os.fork()) == 0:
                    try:
                        self.shared.close()
                        self.connection.close()
                        template = socket.socket(fileno=descriptors[1]) if descriptors[1:] else None
                        self._serve(Connection.over(descriptors[0]), template)
                    finally:
                        os._exit(0)
                for descriptor in descriptors:
                    os.close(descriptor)
                lanes.append(pid)
        for pid in lanes:  # the pool has finished, or has been killed
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)

    def _serve(self, connection: Connection, template: socket.socket | None) -> None:
        with contextlib.suppress(EOFError, BrokenPipeError):
            while True:
                job = connection.receive()
                for _ in range(1 if job.stepwise else 2):  # a fault of the machine may pass
                    run = SubmissionRun(self.suite, job, template)
                    if job.in_kernel:
                        run.submission.use_kernel(partial(KernelHost, connection, self.suite.rubric.limits))
                    try:
                        checks = self._step(run, connection) if job.stepwise else self._mark(run, job)
                    finally:
                        run.close()
                    if not run.submission.machine_failed:
                        break
                connection.send(run.result(job.student, checks, job.reveal))

    def _mark(self, run: SubmissionRun, job: Job) -> list[Check]:
        wanted = [check for check in self.checks if not job.tasks or check.task in job.tasks]
        by_id = {check.id: check for check in wanted}
        early = [each for name in job.first for each in with_prerequisites([by_id[name]], self.checks)]
        earlier = still_valid(job.history or b"", self.checks)
        for check in early + with_prerequisites(wanted, self.checks):
            if check.id in run.records:
                continue
            if check.id in earlier and earlier[check.id].prerequisites == run.prerequisite_outcomes(check):
                run.take_up(check, earlier[check.id])
            else:
                with run.remembering(check):
                    self._run_check(run, check)
            if job.stop_at_loss and check.max_marks and run.shares[check.id] < 1:
                break
        return wanted

    def _step(self, run: SubmissionRun, connection: Connection) -> list[Check]:
        while name := connection.receive():
            for check in with_prerequisites([each for each in self.checks if each.id == name], self.checks):
                if check.id not in run.records:
                    self._run_check(run, check)
            sys.stdout.flush()
            connection.send(run.records[name])
        return [check for check in self.checks if check.id in run.records]

    def _run_check(self, run: SubmissionRun, check: Check) -> None:
        for item in self.cases[check.id]:
            if run.shares.get(check.id, 1):
                item.stash[fixtures.RUNNING] = run, check
                # All that lies above the next item stays set up, from one job to the next.
                item.ihook.pytest_runtest_protocol(item=item, nextitem=self.grader_node)
                if run.must_repeat:
                    item.ihook.pytest_runtest_protocol(item=item, nextitem=self.grader_node)


def main() -> None:
    connection = Connection(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    try:
        suite, lanes, shared = connection.receive()
        sys.path.insert(0, str(suite.root))
        sys.path += [] if suite.is_skeleton else package_folders(suite.root / "assignments" / suite.name)
        options = [f"-pno:{name}" for name in (*UNUSED_PLUGINS.split(), "terminal")]
        options += ["-ppytest_timeout", "-s", f"-c{os.devnull}", f"--rootdir={suite.root}"]
        options += [f"--confcutdir={suite.grader if suite.is_skeleton else suite.root}"]
        options += [f"--ignore={suite.grader / name}" for name in ("variants", "runtime")]
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = scratch
            gc.disable()
            pytest.main(
                [*options, str(suite.grader)], plugins=[Judge(suite, connection, lanes, shared), fixtures]
            )
    except (EOFError, KeyboardInterrupt):
        pass
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)  # unloading the libraries in good order is slow


def _import_problem(error: BaseException, suite: CheckSuite, file: str) -> str:
    """One line for a file of checks that does not import, with the place in the author's own code."""
    while error.__cause__:
        error = error.__cause__
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}"
    return f"{last_place_in(error, suite.root) or file}: {type(error).__name__}: {error}"
