"""The processes that hold one submission, as the judge sees them."""

import contextlib
import errno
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

import msgspec

from ..rubric import Limits
from ..verdicts import Place, Raised, Stop
from ..wire.channel import Channel
from .incidents import STORAGE_ERRORS, Incidents, has_room, storage_fault
from .launcher import WorkerSetup, start_python, worker_environment
from .members import Members
from .meter import JobMeter, Meter, TreeMeter, stat_fields, state_of
from .watchdog import Watchdog


class Host:
    """`channel` leads to the process that imports the submission."""

    channel: Channel
    meter: Meter
    work: str
    was_killed = False  # by something other than the judge or the submission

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

    def machine_fault(self, raised: list[Raised]) -> str | None:
        """What is wrong with the machine, if anything. `raised` are the code's last exceptions."""
        return None

    def doubts(self, raised: list[Raised]) -> list[str]:
        """Circumstances that may have caused a failure, each worded to follow "it went wrong"."""
        return []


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
        our_reports, reports = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with lifeline, connection, notes, passing, reports:
            notes.setblocking(False)
            socket.send_fds(self.connection, [b"."], [passing.fileno()])
            socket.send_fds(
                control,
                [msgspec.json.encode(limits)],
                [end.fileno() for end in (lifeline, connection, notes, reports)],
            )
        self.notes.setblocking(False)
        self.incidents = Incidents(our_reports)
        greeting = json.loads(self.lifeline.recv(4096) or b'{"error": "the template has ended"}')
        if "error" in greeting:
            raise Stop("error", f"No worker could be started: {greeting['error']}")
        self.pid: int = greeting["pid"]
        self.worker = self.pid
        self.worker_connection: socket.socket | None = None
        self.work = os.path.join(greeting["folder"], "work")
        self.channel = Channel.over(self.connection)
        self.scratch = os.path.dirname(greeting["folder"])
        self.supervisor: int | None = greeting["supervisor"]
        self.members = Members(self.pid, greeting["tag"])
        self.kept = {self.pid}  # the processes that last from one check to the next
        self.ended: list[int] = []  # those of the last check, for the host to reap
        self.is_forkable = False
        self.meter: JobMeter = JobMeter(self.members, greeting["folder"], self.kept, self.supervisor)
        self.watch(limits)

    def offer_connection(self) -> Channel:
        """Send the connection that the next `fork` request hands to its worker."""
        self.worker_connection, theirs = socket.socketpair()
        with theirs, contextlib.suppress(OSError):  # if the process has gone, the request says how
            socket.send_fds(self.passing, [b"."], [theirs.fileno()])
        return Channel.over(self.worker_connection)

    def end_imports(self) -> None:
        """A fork would lose any thread or process that the imports have left running."""
        usage = self.meter.usage()
        self.is_forkable = usage.threads == usage.processes == 0
        self.incidents.end_imports()

    def end_workers(self) -> bool:
        """End every process that is not `kept`. Says whether the host is fit for another check."""
        self.ended = []
        for _ in range(8):
            others = [pid for pid in self.members.find() if pid not in self.kept and pid not in self.ended]
            for pid in others:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self.ended += others
            if not others or self.ended == [self.worker]:  # among several, one may have forked just now
                others = []
                break
        if self.worker_connection:
            self.worker_connection.close()
        self.worker, self.worker_connection = self.pid, None
        self.incidents.end_check()
        is_alive = state_of(self.pid) in (b"S", b"R", b"D")
        return self.is_forkable and is_alive and self.verdict is None and not others

    def machine_fault(self, raised: list[Raised]) -> str | None:
        self.incidents.read()
        if self.supervisor and not self.incidents.is_supervised:
            return "The sandbox's supervisor ended while this check ran."
        # Code can raise any exception that it likes, so the judge tries the disk itself.
        is_claimed = any(each.errno in STORAGE_ERRORS for each in raised)
        return storage_fault(self.scratch, int(self.watchdog.limits.disk_mb * 2**20) if is_claimed else 65536)

    def doubts(self, raised: list[Raised]) -> list[str]:
        found = []
        if refusals := self.incidents.refusals():
            found.append(f"after the sandbox refused to {'; to '.join(refusals)}")
        if self.supervisor and any(each.errno == errno.EINTR for each in raised):
            found.append("when a signal interrupted a call that was waiting for the sandbox's supervisor")
        if errors := [os.strerror(each.errno) for each in raised if each.errno in STORAGE_ERRORS]:
            found.append(f"with an error that the machine may have caused ({errors[0]})")
        elif raised and not has_room(self.scratch, self.watchdog.limits.disk_mb * 2**20):
            found.append("while the temporary folder had less room than the rubric's `disk_mb`")
        return found

    def stop(self, verdict: Stop) -> None:
        if verdict.outcome == "timeout":
            self._last_places()
            # One process alone writes its stack: the program that the worker runs, if any.
            children = set(self.members.find()) - self.kept - {self.worker}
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
        if status == -signal.SIGKILL and self.supervisor and not self.verdict:
            self.incidents.read()
            if not self.incidents.has_killed:
                self.was_killed = True
                return Stop("error", "The worker was killed from outside, perhaps for lack of memory.")
        return self.verdict or _crash(status, self._last_places())

    def close(self) -> None:
        self.watchdog.end()
        self._kill()
        self.incidents.connection.close()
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
