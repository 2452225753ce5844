"""What the sandbox refused a job, and faults of the machine that may have upset it."""

import contextlib
import errno
import json
import os
import shutil
import socket
import tempfile

KILLED = "sent SIGKILL"  # the one report that is no refusal
MAX_REFUSALS = 5
STORAGE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EROFS, errno.ESTALE, errno.ENFILE)


def report(connection: socket.socket, text: str) -> None:
    """Tell the judge. If the connection is full, it has enough to name already."""
    with contextlib.suppress(OSError):
        connection.send(json.dumps(text[:300]).encode(), socket.MSG_DONTWAIT)


class Incidents:
    """The judge's end of the supervisor's reports on one job."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.connection.setblocking(False)
        self.at_import: list[str] = []
        self.recent: list[str] = []
        self.has_killed = False  # whether the job has sent SIGKILL to a process of its own
        self.is_supervised = True

    def read(self) -> None:
        with contextlib.suppress(BlockingIOError):
            while message := self.connection.recv(4096):
                if (text := json.loads(message)) == KILLED:
                    self.has_killed = True
                elif text not in self.recent and len(self.recent) < MAX_REFUSALS:
                    self.recent.append(text)
            self.is_supervised = False

    def end_imports(self) -> None:
        """What was refused so far bears on every check."""
        self.read()
        self.at_import, self.recent = self.recent, []

    def end_check(self) -> None:
        self.read()
        self.recent, self.has_killed = [], False

    def refusals(self) -> list[str]:
        self.read()
        return list(dict.fromkeys(self.recent + self.at_import))[:MAX_REFUSALS]


def storage_fault(scratch: str, size: int) -> str | None:
    """Why `size` bytes cannot be stored in that folder, if they cannot."""
    try:
        with tempfile.TemporaryFile(dir=scratch) as file:
            os.posix_fallocate(file.fileno(), 0, size)
    except OSError as error:
        return f"The temporary folder {os.path.dirname(scratch)} cannot be written to: {error.strerror}."
    return None


def has_room(scratch: str, size: float) -> bool:
    return shutil.disk_usage(scratch).free >= size
