"""Confinement on Linux: Landlock for files and signals, seccomp for the rest, and no privileges."""

import ctypes
import os
import sys
from typing import Any

from .readable import find_readable

FIRST_UID, UIDS = 61000, 4000
LIBC = ctypes.CDLL(None, use_errno=True) if sys.platform == "linux" else None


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


class Sandbox:
    """Worked out once in the template; entered by each process that it forks."""

    def __init__(self, isolation: str, readable: list[str], secrets: list[str]) -> None:
        self.isolation = isolation
        self.syscalls: Any = None
        if isolation == "sandbox" or (isolation == "user" and seccomp_works()):
            from .syscalls import build_filter

            self.syscalls = build_filter(isolation == "user" or landlock_version() >= 6)
        if isolation == "sandbox":
            self.files = _shared_rules(readable, secrets)

    def enter(self, folder: str) -> None:
        if self.isolation == "user":
            uid = uid_for(os.getpid())
            os.chown(folder, uid, uid)
            os.setgroups([])
            os.setgid(uid)
            os.setuid(uid)
        if self.isolation == "sandbox":
            from py_landlock import AccessFs

            devices = AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.IOCTL_DEV
            self.files.add_path_rule(folder, access=~devices).apply()  # to this fork's copy of the rules
            _drop_capabilities()
        if self.syscalls:
            self.syscalls.load()


def _shared_rules(readable: list[str], secrets: list[str]) -> Any:
    from py_landlock import AccessFs, Landlock

    paths = find_readable(readable, secrets)
    read = AccessFs.READ_FILE | AccessFs.EXECUTE
    rules = Landlock(strict=False)
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE)
    rules.add_path_rule(*paths.listable, access=AccessFs.READ_DIR)
    for path in paths.whole:
        rules.add_path_rule(path, access=read | AccessFs.READ_DIR if path.is_dir() else read)
    return rules


def _drop_capabilities() -> None:
    assert LIBC is not None
    version_3 = (ctypes.c_uint32 * 2)(0x20080522, 0)
    if LIBC.capset(version_3, (ctypes.c_uint32 * 6)()):
        raise OSError(ctypes.get_errno(), "cannot drop capabilities")


def adopt_orphans() -> None:
    """Become the parent of descendants whose own parent has ended, so that they are counted and reaped."""
    assert LIBC is not None
    pr_set_child_subreaper = 36
    LIBC.prctl(pr_set_child_subreaper, 1, 0, 0, 0)
