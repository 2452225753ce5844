"""Answers a job's `open`. Landlock decides, but for what it cannot express: /proc, /dev/shm and terminals."""

import contextlib
import errno
import fcntl
import os
import re
import shutil
import struct
import tempfile
from collections.abc import Callable

from .calls import AT_FDCWD, PROCEED, Answer, Call, Handler, Refusal, own_link
from .descriptors import closing_descriptor
from .job_folder import JobFolder, Readable, is_regular, real_path
from .members import Members

WRITING = os.O_WRONLY | os.O_RDWR | os.O_TRUNC
PASSED_ON = WRITING | os.O_CREAT | os.O_EXCL | os.O_APPEND
PROCESS_FILE = re.compile(r"/proc/(\d+)(?:/task/\d+)?(?:/([^/]+).*)?")
MACHINE_WIDE = ("net", "mountstats", "attr")  # in a process's folder, but not about that process alone
TIOCGPTN, MFD_CLOEXEC = 0x80045430, 1
MAX_TERMINALS = 32

# Libraries look at these to learn about the hardware, and carry on without them. They are not reported.
PROBED = ("/sys/", "/dev/tty", "/dev/nvidia", "/dev/dri", "/dev/kfd", "/dev/std", "/proc/driver/")


class Opening:
    def __init__(
        self, folder: JobFolder, members: Members, readable: Readable, report: Callable[[str], None]
    ) -> None:
        self.folder, self.members, self.readable, self.report = folder, members, readable, report
        self.terminals: dict[str, int] = {}

    def handlers(self) -> dict[str, Handler]:
        create = os.O_CREAT | os.O_WRONLY | os.O_TRUNC
        return {
            "openat": lambda call: self.open(call, call.integer(0), 1, call.integer(2)),
            "open": lambda call: self.open(call, AT_FDCWD, 0, call.integer(1)),
            "creat": lambda call: self.open(call, AT_FDCWD, 0, create),
            "memfd_create": self.unnamed_file,
        }

    def close(self) -> None:
        for held in self.terminals.values():
            os.close(held)

    def open(self, call: Call, start: int, index: int, flags: int) -> Answer:
        if flags & os.O_TRUNC and flags & os.O_ACCMODE not in (os.O_WRONLY, os.O_RDWR):
            # Before Linux 6.2, Landlock lets a file that may only be read be emptied so.
            raise Refusal("empty a file that was not opened for writing", errno.EACCES)
        try:
            name = call.text(index)
        except PermissionError:  # a program that its user may not read; Landlock alone will do
            return PROCEED
        is_plain_read = not flags & (WRITING | os.O_CREAT) and "/../" not in name
        if is_plain_read and (name in self.folder or name in self.readable):
            return PROCEED
        private = self.folder.private(name)
        if private and (
            os.path.lexists(private) or (flags & (WRITING | os.O_CREAT) and not os.path.isdir(name))
        ):
            return self._open_private(call, private, flags)
        if name == "/dev/ptmx" or name in self.terminals:
            return self._open_terminal(call, name, flags)
        try:
            path = call.path(name, start)
            real, exists = real_path(path)
        except OSError:
            return PROCEED  # to the same error
        if real in self.folder or real == self.folder.root or real == os.devnull or not real.startswith("/"):
            return PROCEED
        if not flags & WRITING and (real == "/proc" or PROCESS_FILE.fullmatch(real)) and exists:
            return self._open_process_file(call, path, flags)
        if not exists and not flags & os.O_CREAT:
            return PROCEED
        is_writing = flags & WRITING or not exists
        if real in self.readable and (not is_writing or self._copy_linked_data(path)):
            return PROCEED
        if "__pycache__" not in real and not real.startswith(PROBED):
            self.report(f"{'write to' if is_writing else 'read'} {real}")
        return PROCEED

    def _open_private(self, call: Call, path: str, flags: int) -> int:
        with self.folder.entry(path, "open") as entry:
            descriptor = os.open(entry, flags & PASSED_ON | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)
        os.set_blocking(descriptor, True)
        return call.give(descriptor, flags & os.O_CLOEXEC)

    def _open_process_file(self, call: Call, path: str, flags: int) -> Answer:
        with closing_descriptor(os.open(path, os.O_PATH)) as held:
            real = os.readlink(own_link(held))
            found = PROCESS_FILE.fullmatch(real)
            if found and (int(found[1]) not in self.members or found[2] in MACHINE_WIDE):
                raise Refusal("inspect the machine's other processes", errno.ENOENT)
            if not found and real != "/proc":
                return PROCEED
            return call.give(os.open(own_link(held), flags & os.O_DIRECTORY), flags & os.O_CLOEXEC)

    def _open_terminal(self, call: Call, name: str, flags: int) -> int:
        """A terminal's name is reused once it is closed, but what we hold then leads nowhere."""
        passed_on = flags & (os.O_ACCMODE | os.O_NONBLOCK) | os.O_NOCTTY
        if name != "/dev/ptmx":
            return call.give(os.open(own_link(self.terminals[name]), passed_on), flags & os.O_CLOEXEC)
        for closed in [each for each, held in self.terminals.items() if not os.fstat(held).st_nlink]:
            os.close(self.terminals.pop(closed))
        if len(self.terminals) >= MAX_TERMINALS:
            raise Refusal(f"open more than {MAX_TERMINALS} terminals", errno.EMFILE)
        with closing_descriptor(os.open(name, passed_on)) as master:
            other_end = f"/dev/pts/{struct.unpack('I', fcntl.ioctl(master, TIOCGPTN, bytes(4)))[0]}"
            self.terminals[other_end] = os.open(other_end, os.O_PATH)
            return call.give(os.dup(master), flags & os.O_CLOEXEC)

    def _copy_linked_data(self, path: str) -> bool:
        """Public data is linked into the job's folder. Before the job changes a file, it gets a copy."""
        with (
            contextlib.suppress(OSError),
            self.folder.entry(path, "write to") as entry,
            closing_descriptor(os.open(entry, os.O_PATH)) as held,
        ):
            is_data = os.readlink(own_link(held)).startswith(self.readable.data)
            if is_data and is_regular(held):
                os.unlink(entry)
                with open(own_link(held), "rb") as original, open(entry, "xb") as copy:
                    shutil.copyfileobj(original, copy)
                return True
        return False

    def unnamed_file(self, call: Call) -> int:
        """In place of a file in memory, so that it counts towards the cap on disk."""
        with tempfile.TemporaryFile(dir=self.folder.root) as file:
            return call.give(os.dup(file.fileno()), call.integer(1) & MFD_CLOEXEC)
