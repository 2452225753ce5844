"""The judge's process under `fairmark mark`: pytest collects once, then each lane marks job after job.

Everything here is trusted, so it speaks pickle with the marker.
"""

import contextlib
import gc
import os
import signal
import socket
import sys
import tempfile
from multiprocessing.connection import Connection
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from ..errors import UserError
from ..judge import running
from ..judge.plan import with_prerequisites
from ..judge.running import Paper
from ..judge.setting import Setting
from ..judge.sitting import Sitting
from ..results.record import Result
from .job import Job

UNUSED_PLUGINS = "cacheprovider logging warnings faulthandler unraisableexception threadexception doctest"


def main(descriptor: str) -> None:
    connection = Connection(int(descriptor))
    try:
        setting: Setting = connection.recv()
        root = setting.grader.parents[1]
        sys.path.insert(0, str(root))
        options = [f"-pno:{name}" for name in UNUSED_PLUGINS.split()]
        options += ["-ppytest_timeout", "-qs", "--tb=short", f"-c{os.devnull}", f"--rootdir={root}"]
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = scratch
            gc.disable()
            arguments = [*options, f"--confcutdir={root}", str(setting.grader)]
            pytest.main(arguments, plugins=[Judge(setting, connection), running])
    finally:
        os._exit(0)


class Judge:
    def __init__(self, setting: Setting, connection: Connection) -> None:
        self.setting = setting
        self.connection = connection
        self.problems: list[str] = []
        self.paper: Paper
        self.grader_node: Any

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "fairmark: a check")

    def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[Any]) -> None:
        if call.when == "collect" and call.excinfo:
            self.problems.append(_locate(call.excinfo.value, self.setting, node))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool:
        runtestprotocol(item, log=False, nextitem=nextitem)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> bool:
        try:
            if self.problems:
                raise UserError(self.problems[0])
            self.paper = Paper.of(self.setting, session.items)
        except UserError as error:
            self.connection.send(error)
            return True
        above = session.items[0].listchain() if session.items else []
        self.grader_node = next((node for node in above if node.path == self.setting.grader), session)
        self.connection.send(Sitting(self.setting, {}).result("", self.paper.checks, reveal=False))
        gc.freeze()
        gc.enable()
        lanes = []
        requests = socket.socket(fileno=os.dup(self.connection.fileno()))
        with contextlib.suppress(ConnectionError):
            while descriptors := socket.recv_fds(requests, 1, 2)[1]:
                if (pid := os.fork()) == 0:
                    requests.close()
                    self.connection.close()
                    self.run_lane(*descriptors)
                for descriptor in descriptors:
                    os.close(descriptor)
                lanes.append(pid)
        for pid in lanes:  # the marker has finished, or has been killed
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        return True

    def run_lane(self, marker: int, template: int | None = None) -> None:
        try:
            connection = Connection(marker)
            self.setting.template = None if template is None else socket.socket(fileno=template)
            while True:
                connection.send(self.mark(connection.recv()))
        finally:
            os._exit(0)

    def mark(self, job: Job) -> Result:
        paper = self.paper
        sitting = paper.sitting = Sitting(self.setting, job.files, job.cpu_share)
        wanted = [check for check in paper.checks if not job.tasks or check.task in job.tasks]
        checks = with_prerequisites(wanted, {check.id: check for check in paper.checks})
        try:
            for check in checks:
                for item in check.items:
                    if sitting.shares.get(check.id, 1):
                        # All that lies above the next item stays set up, from one job to the next.
                        item.ihook.pytest_runtest_protocol(item=item, nextitem=self.grader_node)
                if job.stop_at_loss and check.max_marks and sitting.shares[check.id] < 1:
                    break
        finally:
            sitting.submission.close()
        return sitting.result(job.student, wanted, job.reveal)


def _locate(error: BaseException, setting: Setting, node: Any) -> str:
    """One line for a file of checks that does not import, with the place in the author's own code."""
    import traceback

    while error.__cause__:
        error = error.__cause__
    root = str(setting.grader.parents[1])
    frames = traceback.extract_tb(error.__traceback__)
    own = [
        f for f in frames if f.filename.startswith(root) and "site-packages" not in f.filename[len(root) :]
    ]
    place = f"{own[-1].filename}:{own[-1].lineno}" if own else str(node.path)
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}"
    return f"{place}: {type(error).__name__}: {error}"
