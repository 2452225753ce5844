"""The trusted process that answers the system calls which a job may not make by itself.

It is the template's parent, because many machines let a process read the memory of its descendants alone.
The template never reads a call's arguments, so nothing passes through it from one job to the next.
"""

import contextlib
import errno
import fcntl
import json
import os
import resource
import select
import socket
import threading
from typing import NoReturn

from . import incidents
from .calls import SET_FLAGS, Call, Handler, Refusal, system_error
from .confinement import adopt_orphans, drop_capabilities
from .files import Files
from .job_folder import JobFolder, Readable
from .members import Members
from .opening import Opening
from .processes import Processes
from .sockets import Sockets
from .syscalls import name_of

SWEEP_MS = 100  # between looks for sockets that a job has closed
# The C library asks these services before it reads /etc/passwd, and does without them.
NAME_SERVICES = tuple(f"connect to {path}" for path in ("/run/nscd", "/run/systemd/userdb", "/var/lib/sss"))
PROBING_IOCTLS = (0x40049409, 0x5441)  # FICLONE and TIOCGPTPEER, whose callers have another way


class SupervisedJob(threading.Thread):
    """Answers one job's calls until the judge closes `reports`. Later calls fail."""

    def __init__(self, listener: int, reports: int, details: dict, readable: Readable) -> None:
        super().__init__(daemon=True)
        self.listener, self.reports = listener, socket.socket(fileno=reports)
        self.members = Members(details["pid"], details["tag"])
        folder = JobFolder(details["folder"], self.report)
        self.opening = Opening(folder, self.members, readable, self.report)
        self.sockets = Sockets(folder, self.members)
        self.handlers: dict[str, Handler] = {
            **self.opening.handlers(),
            **self.sockets.handlers(),
            **Files(folder, readable, self.report).handlers(),
            **Processes(self.members, details["memory_bytes"], self.report).handlers(),
            "ioctl": _refuse_ioctl,
            "prctl": _refuse_prctl,
        }

    def report(self, text: str) -> None:
        if not text.startswith(NAME_SERVICES):
            incidents.report(self.reports, text)

    def run(self) -> None:
        with contextlib.suppress(OSError):  # since Linux 6.6, both sides can stay on one core
            fcntl.ioctl(self.listener, SET_FLAGS, 1)
        poller = select.poll()
        poller.register(self.listener, select.POLLIN)
        poller.register(self.reports, 0)
        try:
            while True:
                events = poller.poll(SWEEP_MS if self.sockets.held else None)
                if not events:
                    self.sockets.drop_closed()
                elif events == [(self.listener, select.POLLIN)]:
                    with contextlib.suppress(FileNotFoundError, InterruptedError):
                        self._answer(Call(self.listener))
                elif events[-1][0] == self.listener:  # every process has ended
                    poller.unregister(self.listener)
                else:
                    return
        finally:
            os.close(self.listener)
            self.reports.close()
            self.opening.close()
            self.sockets.close()

    def _answer(self, call: Call) -> None:
        name = name_of(call.number)
        try:
            if name not in self.handlers:
                raise Refusal(f"make the system call {name}", errno.EPERM)
            call.answer(self.handlers[name](call))
        except OSError as error:
            if isinstance(error, Refusal):
                self.report(error.action)
            call.answer(0, error.errno or errno.EINVAL)
        except Exception as error:
            self.report(f"make the system call {name}, which it could not read ({error!r})")
            call.answer(0, errno.EINVAL)


def _refuse_ioctl(call: Call) -> NoReturn:
    if (request := call.arguments[1] & 0xFFFFFFFF) in PROBING_IOCTLS:
        raise system_error(errno.ENOTTY)
    raise Refusal(f"make the call ioctl({request:#x})", errno.ENOTTY)


def _refuse_prctl(call: Call) -> NoReturn:
    raise Refusal(f"make the call prctl({call.integer(0)})", errno.EINVAL)


def supervise(template: int, settings: int, jobs: socket.socket) -> NoReturn:
    """`settings` brings what jobs may read. Each job then sends its details over `jobs`."""
    try:
        adopt_orphans()
        drop_capabilities()  # what we do for a job, we do with the job's own rights
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
        with open(settings, "rb") as stream:
            paths = json.loads(stream.read() or b"[[], [], []]")
        readable = Readable(tuple(paths[0]), frozenset(paths[1]), tuple(paths[2]))
        while (message := socket.recv_fds(jobs, 8192, 2))[0]:
            listener, reports = message[1]
            SupervisedJob(listener, reports, json.loads(message[0]), readable).start()
        for thread in threading.enumerate():  # the template has ended, perhaps by force
            if isinstance(thread, SupervisedJob):
                thread.members.kill()
        os.waitpid(template, 0)
    finally:
        os._exit(0)
