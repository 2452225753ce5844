"""Whether this machine can confine a worker, and what the worker must not read."""

import os
import sys
from pathlib import Path

from platformdirs import user_cache_path, user_state_path

from ..course.dataset import DataSet
from ..course.layout import Assignment, Course
from ..worker import sandbox
from .launcher import can_fork


def shortfall(isolation: str) -> str | None:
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


def secrets_of(assignment: Assignment, data: DataSet) -> list[Path]:
    """A worker reads only listed library folders; these are cut out of them, should they lie inside."""
    roots = {assignment.course.root, Course.bundled().root}
    parts = [
        root / name for root in roots for name in ("assignments", "graders", "resources", "tests", ".git")
    ]
    stores = [user_cache_path("fairmark"), user_state_path("fairmark"), data.hidden.parents[1]]
    return [*roots, *parts, *stores, data.hidden, Path.home()]
