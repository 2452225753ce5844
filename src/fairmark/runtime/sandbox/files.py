"""Answers the calls that change a file's name, mode, times or locks.

Landlock does not cover the last three, and its first version cannot allow a move between folders. So the
supervisor makes those changes itself, and only to the job's own files.
"""

import contextlib
import ctypes
import errno
import fcntl
import os
import struct
from collections.abc import Callable, Iterator
from functools import partial

from .calls import AT_FDCWD, PROCEED, Answer, Call, Handler, Refusal, libc, system_error
from .job_folder import JobFolder, Readable, real_path

AT_SYMLINK_NOFOLLOW, AT_SYMLINK_FOLLOW, AT_EMPTY_PATH = 0x100, 0x400, 0x1000
RENAME_WHITEOUT = 4
F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW = 36, 37, 38
MAX_ATTRIBUTE = 65536

# A change takes the call, a safe path to the file, and the index of the first argument after the file.
type Change = Callable[[Call, str, int], int]


def _chmod(call: Call, file: str, at: int) -> int:
    return libc("chmod", file, call.integer(at))


def _chown(call: Call, file: str, at: int) -> int:
    return libc("chown", file, call.integer(at), call.integer(at + 1))


def _truncate(call: Call, file: str, at: int) -> int:
    return libc("truncate", file, ctypes.c_int64(call.arguments[at]))


def _set_times(function: str, call: Call, file: str, at: int) -> int:
    times = call.read(at, 32) if call.arguments[at] else None
    return (
        libc(function, AT_FDCWD, file, times, 0) if function == "utimensat" else libc(function, file, times)
    )


def _set_attribute(call: Call, file: str, at: int) -> int:
    size = min(call.arguments[at + 2], MAX_ATTRIBUTE + 1)
    value = call.read(at + 1, size) if size else b""
    return libc("setxattr", file, call.text(at), value, size, call.integer(at + 3))


def _remove_attribute(call: Call, file: str, at: int) -> int:
    return libc("removexattr", file, call.text(at))


def _get_attributes(function: str, call: Call, file: str, at: int) -> int:
    names = [call.text(at)] if function == "getxattr" else []
    at += len(names)
    buffer = ctypes.create_string_buffer(min(call.arguments[at + 1], MAX_ATTRIBUTE))
    size = libc(function, file, *names, buffer, len(buffer))
    if size and len(buffer):
        call.write(at, buffer.raw[:size])
    return size


CHANGES: dict[str, Change] = {
    "chmod": _chmod,
    "chown": _chown,
    "truncate": _truncate,
    "utime": partial(_set_times, "utime"),
    "utimes": partial(_set_times, "utimes"),
    "setxattr": _set_attribute,
    "removexattr": _remove_attribute,
    "getxattr": partial(_get_attributes, "getxattr"),
    "listxattr": partial(_get_attributes, "listxattr"),
}


class Files:
    def __init__(self, folder: JobFolder, readable: Readable, report: Callable[[str], None]) -> None:
        self.folder, self.readable, self.report = folder, readable, report

    def handlers(self) -> dict[str, Handler]:
        """Most calls come in several forms. Those that the machine lacks are never asked for."""
        table: dict[str, Handler] = {}
        for name, change in CHANGES.items():
            by_name = self._attribute if "xattr" in name else self._change
            table[name] = partial(by_name, change, "path")
            table[f"l{name}"] = partial(by_name, change, "link")
            table[f"f{name}"] = partial(by_name, change, "descriptor")
        for name, action, index in (("mkdir", "make", 0), ("mknod", "make", 0), ("symlink", "make", 1)):
            table[name] = partial(self._watch, action, index, False)
            table[f"{name}at"] = partial(self._watch, action, index + 1, True)
        return table | {
            "fchmodat": partial(self._change_at, _chmod, None),
            "fchmodat2": partial(self._change_at, _chmod, 3),
            "fchownat": partial(self._change_at, _chown, 4),
            "futimesat": partial(self._change_at, CHANGES["utimes"], None),
            "utimensat": partial(self._change_at, partial(_set_times, "utimensat"), 3),
            "rename": lambda call: self._rename(*self._two_paths(call, False), 0),
            "renameat": lambda call: self._rename(*self._two_paths(call, True), 0),
            "renameat2": lambda call: self._rename(*self._two_paths(call, True), call.integer(4)),
            "link": lambda call: self._link(*self._two_paths(call, False), 0),
            "linkat": lambda call: self._link(*self._two_paths(call, True), call.integer(4)),
            "unlink": lambda call: self._remove(call, 0, False),
            "unlinkat": lambda call: self._remove(call, 1, True),
            "rmdir": partial(self._watch, "remove", 0, False),
            "execve": self._execute,
            "flock": lambda call: PROCEED if self._owns_descriptor(call) else 0,
            "fcntl": self._lock,
        }

    def _path(self, call: Call, index: int, has_folder: bool) -> str:
        name = call.text(index)
        private = self.folder.private(name)
        if private and (os.path.lexists(private) or not os.path.lexists(name)):
            return private
        return call.path(name, call.integer(index - 1) if has_folder else AT_FDCWD)

    def _two_paths(self, call: Call, have_folders: bool) -> tuple[str, str]:
        first, second = (1, 3) if have_folders else (0, 1)
        return self._path(call, first, have_folders), self._path(call, second, have_folders)

    @contextlib.contextmanager
    def _descriptor(self, call: Call) -> Iterator[str]:
        if not os.path.lexists(link := call.link(call.integer(0))):
            raise system_error(errno.EBADF)
        with self.folder.file(link, "change") as file:
            yield file

    def _change(self, change: Change, form: str, call: Call) -> int:
        if form == "descriptor":
            target = self._descriptor(call)
        else:
            target = self.folder.file(self._path(call, 0, False), "change", follow=form == "path")
        with target as file:
            return change(call, file, 1)

    def _attribute(self, change: Change, form: str, call: Call) -> int:
        """Copying a file asks for its attributes, and does without them where there are none."""
        try:
            return self._change(change, form, call)
        except Refusal:
            raise system_error(errno.ENOTSUP) from None

    def _change_at(self, change: Change, flags_index: int | None, call: Call) -> int:
        flags = 0 if flags_index is None else call.integer(flags_index)
        if not call.arguments[1] or (flags & AT_EMPTY_PATH and not call.text(1)):
            target = self._descriptor(call)
        else:
            target = self.folder.file(self._path(call, 1, True), "change", not flags & AT_SYMLINK_NOFOLLOW)
        with target as file:
            return change(call, file, 2)

    def _rename(self, old: str, new: str, flags: int) -> int:
        if flags & RENAME_WHITEOUT:
            raise Refusal("make a device")
        with self.folder.entry(old, "move") as source, self.folder.entry(new, "write to") as target:
            return libc("renameat2", AT_FDCWD, source, AT_FDCWD, target, flags)

    def _link(self, old: str, new: str, flags: int) -> int:
        with (
            self.folder.file(old, "link to", follow=bool(flags & AT_SYMLINK_FOLLOW)) as source,
            self.folder.entry(new, "write to") as target,
        ):
            return libc("linkat", AT_FDCWD, source, AT_FDCWD, target, AT_SYMLINK_FOLLOW)

    def _remove(self, call: Call, index: int, has_folder: bool) -> Answer:
        private = self.folder.private(call.text(index))
        if not (private and os.path.lexists(private)):
            return self._watch("remove", index, has_folder, call)
        with self.folder.entry(private, "remove") as entry:
            return libc("unlinkat", AT_FDCWD, entry, call.integer(2) if has_folder else 0)

    def _watch(self, action: str, index: int, has_folder: bool, call: Call) -> Answer:
        """Landlock decides. We only note what it is going to refuse."""
        try:
            path = call.path(call.text(index), call.integer(index - 1) if has_folder else AT_FDCWD)
            if os.path.lexists(path) == (action == "remove") and "__pycache__" not in path:
                with self.folder.entry(path, action):
                    pass
        except Refusal as refusal:
            self.report(refusal.action)
        except OSError:
            pass  # the call itself will meet the same error
        return PROCEED

    def _execute(self, call: Call) -> Answer:
        with contextlib.suppress(OSError):
            real, exists = real_path(call.path(call.text(0)))
            if exists and real not in self.folder and real not in self.readable:
                self.report(f"run {real}")
        return PROCEED

    def _owns_descriptor(self, call: Call) -> bool:
        """No job can write to a file outside its folder, so a lock on one is granted without being taken."""
        try:
            real = os.readlink(call.link(call.integer(0)))
        except FileNotFoundError:
            raise system_error(errno.EBADF) from None
        return real in self.folder

    def _lock(self, call: Call) -> Answer:
        command = call.integer(1)
        if command not in (
            fcntl.F_GETLK,
            fcntl.F_SETLK,
            fcntl.F_SETLKW,
            F_OFD_GETLK,
            F_OFD_SETLK,
            F_OFD_SETLKW,
        ):
            raise Refusal(f"make the call fcntl({command})", errno.EINVAL)
        if self._owns_descriptor(call):
            return PROCEED
        if command in (fcntl.F_GETLK, F_OFD_GETLK):
            call.write(2, struct.pack("h", fcntl.F_UNLCK))
        return 0
