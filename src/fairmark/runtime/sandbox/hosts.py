"""The processes that hold one submission, as the judge sees them."""

import contextlib
import json
import os
import re
import select
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from typing import Any

from ..rubric import Limits
from ..verdicts import Place, Stop
from ..wire.channel import Channel
from .launcher import WorkerSetup, start_python, worker_environment
from .meter import GroupMeter, Meter, TreeMeter, stat_fields
from .watchdog import Watchdog


class Host:
    """`channel` leads to the process that imports the submission."""

    channel: Channel
    meter: Meter
    work: str

    def watch(self, limits: Limits) -> None:
        self.verdict: Stop | None = None
        self.watchdog = Watchdog(self.meter, limits, self.stop)
        self.watchdog.start()

    def stop(self, verdict: Stop) -> None:
        raise NotImplementedError

    def cause_of_death(self) -> Stop:
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError


def _crash(status: int | None, places: list[Place]) -> Stop:
    if status is None:
        return Stop("crashed", "Your code broke its connection to the checks.", places)
    how = f"a signal ({signal.strsignal(-status)})" if status < 0 else f"exit status {status}"
    # Another user's exit status reads as 0, whatever it was.
    return Stop("crashed", f"Your code ended the Python process{f' with {how}' if status else ''}.", places)


class ForkedHost(Host):
    """A confined fork of the template, which in turn forks a worker for each check."""

    def __init__(self, control: socket.socket, limits: Limits) -> None:
        self.lifeline, lifeline = socket.socketpair()
        self.connection, connection = socket.socketpair()
        self.notes, notes = socket.socketpair()
        self.passing, passing = socket.socketpair()
        with lifeline, connection, notes, passing:
            notes.setblocking(False)
            socket.send_fds(self.connection, [b"."], [passing.fileno()])
            socket.send_fds(control, [b"."], [lifeline.fileno(), connection.fileno(), notes.fileno()])
        self.notes.setblocking(False)
        greeting = json.loads(self.lifeline.recv(4096) or b'{"error": "the template has ended"}')
        if "error" in greeting:
            raise Stop("error", f"No worker could be started: {greeting['error']}")
        self.pid: int = greeting["pid"]
        self.worker = self.pid
        self.worker_connection: socket.socket | None = None
        self.work = os.path.join(greeting["folder"], "work")
        self.channel = Channel.over(self.connection)
        self.meter: GroupMeter = GroupMeter(self.pid, greeting["folder"])
        self.watch(limits)

    def offer_connection(self) -> Channel:
        """Send the connection that the next `fork` request hands to its worker."""
        self.worker_connection, theirs = socket.socketpair()
        with theirs, contextlib.suppress(OSError):  # if the process has gone, the request says how
            socket.send_fds(self.passing, [b"."], [theirs.fileno()])
        return Channel.over(self.worker_connection)

    def end_workers(self) -> bool:
        """End every process but the first. Says whether the host is fit for another check."""
        others = [pid for pid in self.meter.members() if pid != self.pid]
        for pid in others:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        if self.worker_connection:
            self.worker_connection.close()
        self.worker, self.worker_connection = self.pid, None
        return self.verdict is None and len(others) <= 1  # among several, one may have forked just now

    def stop(self, verdict: Stop) -> None:
        if verdict.outcome == "timeout":
            self._last_places()
            # One process alone writes its stack: the program that the worker runs, if any.
            children = set(self.meter.members()) - {self.pid, self.worker}
            with contextlib.suppress(ProcessLookupError):
                os.kill(min(children, default=self.worker), signal.SIGUSR1)
            if select.select([self.notes], [], [], 2)[0]:
                time.sleep(0.1)  # it comes in many pieces
            verdict.places = self._last_places()
        self.verdict = verdict
        self._kill()
        for connection in (self.connection, self.worker_connection):
            if connection:
                with contextlib.suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)

    def _kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)  # the template reaps it only after the lifeline closes

    def _last_places(self) -> list[Place]:
        try:
            stacks = self.notes.recv(1 << 16).decode(errors="replace")
        except OSError:
            return []
        found = re.findall(rf'File "({re.escape(self.work)}[^"\n]*)", line (\d{{1,9}}) in (\S+)', stacks)
        return [(file, int(line), function) for file, line, function in reversed(found[:4])]

    def cause_of_death(self) -> Stop:
        status = None
        deadline = time.monotonic() + 2
        while status is None and not self.verdict and time.monotonic() < deadline:
            try:
                fields = stat_fields(str(self.worker))
                if fields[0] == b"Z":
                    status = os.waitstatus_to_exitcode(int(fields[49]))
            except (OSError, IndexError, ValueError):
                break
            time.sleep(0.001)
        if select.select([self.lifeline], [], [], 0)[0]:
            return Stop("error", "The template process ended while this check ran.")
        return self.verdict or _crash(status, self._last_places())

    def close(self) -> None:
        self.watchdog.end()
        self._kill()
        self.channel.close()
        for connection in (self.connection, self.worker_connection, self.notes, self.passing, self.lifeline):
            if connection:
                connection.close()


class SpawnedHost(Host):
    """A new interpreter for one check, with no sandbox: for systems other than Linux."""

    def __init__(self, setup: WorkerSetup, limits: Limits) -> None:
        self.root = os.path.realpath(tempfile.mkdtemp(prefix="fairmark-"))
        self.work = os.path.join(self.root, "work")
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        environment = worker_environment(setup, inherit=True)
        self.process = start_python(
            setup.python, "runtime.worker.host.serve_one_check", environment, self.root, **pipes
        )
        assert self.process.stdin and self.process.stdout
        self.channel = Channel(self.process.stdout, self.process.stdin)
        self.meter: TreeMeter = TreeMeter(self.process.pid)
        self.watch(limits)

    def stop(self, verdict: Stop) -> None:
        self.verdict = verdict
        self.meter.kill()

    def cause_of_death(self) -> Stop:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(2)
        return self.verdict or _crash(self.process.returncode, [])

    def close(self) -> None:
        self.watchdog.end()
        self.meter.kill()
        self.process.wait()
        self.channel.close()
        shutil.rmtree(self.root, ignore_errors=True)
