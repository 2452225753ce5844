"""Confinement on Linux: Landlock for files, seccomp and a supervisor for the rest, and no privileges."""

import ctypes
import errno
import json
import os
import socket
import struct
import sys
from typing import Any

from .readable import ReadablePaths

FIRST_UID, UIDS = 61000, 4000
LIBC = ctypes.CDLL(None, use_errno=True) if sys.platform == "linux" else None
NEW_LISTENER, WAIT_KILLABLE = 8, 32  # flags of a seccomp filter


def landlock_version() -> int:
    """0 where the kernel has none."""
    from py_landlock import LandlockError, get_abi_version

    try:
        return int(get_abi_version())
    except LandlockError:
        return 0


def seccomp_works() -> bool:
    try:
        import pyseccomp

        return bool(pyseccomp.get_api() >= 2)
    except (RuntimeError, OSError):  # no libseccomp
        return False


def uid_for(pid: int) -> int:
    """Under `user` isolation, each job has a user id of its own."""
    return FIRST_UID + pid % UIDS


class Confinement:
    """Worked out once in the template, and entered by each job. This base class confines nothing."""

    name = "none"

    def enter(self, details: dict[str, Any], reports: int) -> None:
        """`details` describe the job, and `reports` leads to its judge."""


class OtherUser(Confinement):
    name = "user"

    def __init__(self) -> None:
        self.filter = _Filter(is_supervised=False) if seccomp_works() else None

    def enter(self, details: dict[str, Any], reports: int) -> None:
        uid = uid_for(os.getpid())
        os.chown(details["folder"], uid, uid)
        os.setgroups([])
        os.setgid(uid)
        os.setuid(uid)
        if self.filter:
            self.filter.load(0)


class Sandbox(Confinement):
    name = "sandbox"

    def __init__(self, paths: ReadablePaths, supervisor: socket.socket) -> None:
        from py_landlock import AccessFs, Landlock

        self.supervisor = supervisor
        self.filter = _Filter(is_supervised=True)
        self.rules = rules = Landlock(strict=False)
        read = AccessFs.READ_FILE | AccessFs.EXECUTE
        rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE)
        rules.add_path_rule(*paths.listable, access=AccessFs.READ_DIR)
        for path in paths.whole:
            rules.add_path_rule(path, access=read | AccessFs.READ_DIR if path.is_dir() else read)
        self.own_access = ~(AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.IOCTL_DEV)

    def enter(self, details: dict[str, Any], reports: int) -> None:
        from py_landlock import RulesetError

        self.rules.add_path_rule(
            details["folder"], access=self.own_access
        )  # to this fork's copy of the rules
        try:
            self.rules.apply()
        except RulesetError:  # some kernels claim to scope signals, and cannot; the supervisor does so anyway
            self.rules.allow_all_scope().apply()
        drop_capabilities()
        announcement = json.dumps(details).encode()
        try:
            listener = self.filter.load(NEW_LISTENER | WAIT_KILLABLE)
        except OSError as error:
            if error.errno != errno.EINVAL:
                raise
            listener = self.filter.load(NEW_LISTENER)  # before Linux 5.19
        with self.supervisor:  # until it has the listener, a supervised call such as an import's would hang
            descriptors = socket.SOL_SOCKET, socket.SCM_RIGHTS, struct.pack("ii", listener, reports)
            self.supervisor.sendmsg([announcement], [descriptors])
        os.close(listener)


class _Filter:
    def __init__(self, is_supervised: bool) -> None:
        from .syscalls import build_filter, number_of

        self.number = number_of("seccomp")
        program = build_filter(is_supervised)
        self.steps = ctypes.create_string_buffer(program)
        self.header = struct.pack("HP", len(program) // 8, ctypes.addressof(self.steps))

    def load(self, flags: int) -> int:
        """The library can neither load a compiled filter nor set these flags."""
        assert LIBC is not None
        pr_set_no_new_privs, set_mode_filter = 38, 1
        LIBC.prctl(pr_set_no_new_privs, 1, 0, 0, 0)
        if (result := LIBC.syscall(self.number, set_mode_filter, flags, self.header)) < 0:
            number = ctypes.get_errno()
            why = "another supervisor holds this process" if number == errno.EBUSY else os.strerror(number)
            raise OSError(number, f"the seccomp filter cannot be loaded: {why}")
        return int(result)


def drop_capabilities() -> None:
    assert LIBC is not None
    version_3 = (ctypes.c_uint32 * 2)(0x20080522, 0)
    if LIBC.capset(version_3, (ctypes.c_uint32 * 6)()):
        raise OSError(ctypes.get_errno(), "cannot drop capabilities")


def adopt_orphans() -> None:
    """Become the parent of descendants whose own parent has ended, so that they are counted and reaped."""
    assert LIBC is not None
    pr_set_child_subreaper = 36
    LIBC.prctl(pr_set_child_subreaper, 1, 0, 0, 0)
