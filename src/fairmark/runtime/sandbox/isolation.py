"""Whether this machine can confine a worker."""

import os
import sys

from . import confinement as sandbox
from .launcher import can_fork


def isolation_problem(isolation: str) -> str | None:
    """What stands in the way of this kind of isolation, if anything."""
    if isolation == "none":
        return None
    if not can_fork():
        lacking = f"it needs Linux, and this is {sys.platform}"
    elif isolation == "user":
        return None if os.geteuid() == 0 else "running students' code as another user needs root"
    elif not sandbox.landlock_version():
        lacking = "the kernel has no Landlock (Linux 5.13 or later, with `landlock` in its lsm= list)"
    elif not sandbox.seccomp_works():
        lacking = "seccomp is not available (install libseccomp2)"
    else:
        return None
    return f"students' code cannot be isolated here: {lacking}. For code that you trust, pass --no-isolation"
