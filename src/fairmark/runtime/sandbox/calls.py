"""A system call that waits for the supervisor's answer, and the ways to read and answer it.

Memory can change after it is read, and so can the meaning of a path or a descriptor. A call may therefore
`PROCEED` only where Landlock judges it afterwards, or where its numeric arguments alone make it safe.
Otherwise the supervisor makes the call itself, with its own copy of the arguments.
"""

import contextlib
import ctypes
import errno
import fcntl
import os
import struct
from collections.abc import Callable, Iterator
from typing import Any

from .descriptors import closing_descriptor

LIBC = ctypes.CDLL(None, use_errno=True)
AT_FDCWD, PATH_MAX = -100, 4096

# From linux/seccomp.h.
RECEIVE, SEND, IS_VALID, ADD_DESCRIPTOR, SET_FLAGS = (
    0xC0502100,
    0xC0182101,
    0x80082102,
    0x40182103,
    0x40082104,
)
NOTIFICATION = struct.Struct("=QIIiIQ6Q")
RESPONSE = struct.Struct("=QqiI")
NEW_DESCRIPTOR = struct.Struct("=QIIII")

PROCEED = None  # the answer that lets the kernel carry the call out
type Answer = int | None  # else the call's result; an OSError gives its error
type Handler = Callable[[Call], Answer]


class Refusal(OSError):
    """Fails a call that the sandbox forbids. `action` is worded to follow "the sandbox refused to"."""

    def __init__(self, action: str, number: int = errno.EPERM) -> None:
        super().__init__(number, os.strerror(number))
        self.action = action


def system_error(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def libc(name: str, *arguments: Any) -> int:
    """Call a function of the C library. Text is passed as a path is."""
    result = getattr(LIBC, name)(
        *(os.fsencode(each) if isinstance(each, str) else each for each in arguments)
    )
    if result < 0:
        raise system_error(ctypes.get_errno())
    return int(result)


def own_link(descriptor: int) -> str:
    """A path that leads to the very file that the descriptor holds, whatever is renamed meanwhile."""
    return f"/proc/self/fd/{descriptor}"


class Call:
    def __init__(self, listener: int) -> None:
        """Takes the next call. Raises FileNotFoundError if its thread was interrupted meanwhile."""
        notification = bytearray(NOTIFICATION.size)
        fcntl.ioctl(listener, RECEIVE, notification)
        self.listener = listener
        self.id, self.thread, _, self.number, _, _, *self.arguments = NOTIFICATION.unpack(notification)

    def answer(self, result: Answer, error: int = 0) -> None:
        proceeds = result is PROCEED and not error
        with contextlib.suppress(FileNotFoundError):  # its thread has gone
            fcntl.ioctl(self.listener, SEND, RESPONSE.pack(self.id, result or 0, -error, proceeds))

    def give(self, descriptor: int, close_on_exec: object) -> int:
        """Move one of our descriptors to the caller. Gives its number there."""
        request = NEW_DESCRIPTOR.pack(self.id, 0, descriptor, 0, os.O_CLOEXEC if close_on_exec else 0)
        with closing_descriptor(descriptor):
            return fcntl.ioctl(self.listener, ADD_DESCRIPTOR, bytearray(request))

    def integer(self, index: int) -> int:
        """An argument of C's type `int`, whose upper half the kernel ignores."""
        return ctypes.c_int(self.arguments[index]).value

    @contextlib.contextmanager
    def _memory(self, mode: int) -> Iterator[int]:
        with closing_descriptor(os.open(f"/proc/{self.thread}/mem", mode)) as memory:
            fcntl.ioctl(self.listener, IS_VALID, struct.pack("=Q", self.id))  # the id was not reused
            try:
                yield memory
            except (OSError, OverflowError):
                raise system_error(errno.EFAULT) from None

    def read(self, index: int, size: int) -> bytes:
        """The bytes to which an argument points, padded if they end early."""
        with self._memory(os.O_RDONLY) as memory:
            return os.pread(memory, size, self.arguments[index]).ljust(size, b"\0")

    def write(self, index: int, data: bytes) -> None:
        with self._memory(os.O_WRONLY) as memory:
            os.pwrite(memory, data, self.arguments[index])

    def text(self, index: int) -> str:
        text, end, _ = self.read(index, PATH_MAX).partition(b"\0")
        if not end:
            raise system_error(errno.ENAMETOOLONG)
        return os.fsdecode(text)

    def link(self, descriptor: int) -> str:
        """Our path to one of the caller's descriptors, or to its current folder."""
        return (
            f"/proc/{self.thread}/cwd" if descriptor == AT_FDCWD else f"/proc/{self.thread}/fd/{descriptor}"
        )

    def path(self, name: str, folder: int = AT_FDCWD) -> str:
        """Our path to what the caller means by `name`."""
        if not name.startswith("/"):
            return f"{self.link(folder)}/{name}" if name else ""
        if name.startswith("/dev/fd/") or name == "/dev/fd":
            name = f"/proc/self{name[4:]}"
        if name == "/proc/mounts":
            name = "/proc/self/mounts"
        _, top, second, *rest = f"{name}/".split("/", 3)
        if top != "proc" or second not in ("self", "thread-self"):
            return name
        with open(f"/proc/{self.thread}/status", "rb") as status:
            process = int(status.read().partition(b"\nTgid:")[2].split(maxsplit=1)[0])
        task = f"/task/{self.thread}" if second == "thread-self" else ""
        return f"/proc/{process}{task}/{''.join(rest)[:-1]}"
