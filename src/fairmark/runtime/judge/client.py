"""Starts the judge's process in an assignment's environment, and exchanges messages with it.

Both ends are trusted, so messages are pickled.
"""

import contextlib
import os
import pickle
import socket
import subprocess
from functools import cached_property
from typing import IO, Any

from ..call import PROTOCOL
from ..errors import UserError
from ..job import Listing
from ..sandbox.launcher import start_python, trusted_variables
from ..suite import CheckSuite


class Connection:
    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self.reader, self.writer = reader, writer

    @staticmethod
    def over(descriptor: int) -> "Connection":
        return Connection(os.fdopen(descriptor, "rb"), os.fdopen(os.dup(descriptor), "wb"))

    def fileno(self) -> int:
        return self.reader.fileno()

    def send(self, message: Any) -> None:
        self.writer.write(pickle.dumps(message, PROTOCOL))
        self.writer.flush()

    def receive(self) -> Any:
        """Raises EOFError if the other end has gone."""
        try:
            return pickle.load(self.reader)
        except (OSError, pickle.UnpicklingError):
            raise EOFError from None

    def close(self) -> None:
        with contextlib.suppress(OSError):  # it may hold bytes for a process that has gone
            self.writer.close()
        self.reader.close()


class JudgeClient:
    """A running judge, which collects the suite's checks once.

    With `lanes`, the judge forks a process for each `new_lane`, and each of those marks jobs in turn.
    Otherwise it marks the jobs that `connection` sends, with the workers of `template`, and what its checks
    print goes to standard error.
    """

    def __init__(
        self, suite: CheckSuite, *, lanes: bool = False, template: socket.socket | None = None
    ) -> None:
        self.lane_requests: socket.socket | None
        self.lane_requests, theirs = socket.socketpair() if lanes else (None, None)
        shared = theirs or template
        self.process = start_python(
            suite.workers.python,
            "runtime.judge.driver.main",
            trusted_variables(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if lanes else None,
            pass_fds=[shared.fileno()] if shared else [],
            start_new_session=lanes,
        )
        assert self.process.stdin and self.process.stdout
        self.connection = Connection(self.process.stdout, self.process.stdin)
        with contextlib.suppress(OSError):  # if the judge has died, `listing` says so
            self.connection.send((suite, lanes, shared and shared.fileno()))
        if theirs:
            theirs.close()

    @cached_property
    def listing(self) -> Listing:
        """Waits until the checks are collected. Raises UserError if they cannot be."""
        try:
            answer = self.connection.receive()
        except EOFError:
            raise UserError("pytest could not load the checks; `pytest graders/` shows why") from None
        if isinstance(answer, UserError):
            raise answer
        return answer

    def new_lane(self, template: socket.socket | None) -> Connection:
        assert self.lane_requests and self.listing
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(
                self.lane_requests, [b"."], [each.fileno() for each in (theirs, template) if each]
            )
        return Connection.over(ours.detach())

    def close(self) -> None:
        if self.lane_requests:
            self.lane_requests.close()
        self.connection.close()
        self.process.wait()
