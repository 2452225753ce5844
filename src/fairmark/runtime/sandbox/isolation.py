"""Whether this machine can confine a worker."""

import os
import sys
from pathlib import Path

from ..errors import UserError
from ..rubric import Rubric
from . import confinement as sandbox
from .launcher import NOT_ISOLATED, Template, WorkerSetup, can_fork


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
    return NOT_ISOLATED.format(lacking)


def sandbox_problem() -> str | None:
    """As `isolation_problem`, but it also starts the real sandbox and tries it."""
    if problem := isolation_problem("sandbox"):
        return problem
    template = Template(Path(), Rubric(title="", tasks=[]), WorkerSetup(isolation="sandbox"))
    try:
        template.wait_until_ready()
    except UserError as error:
        return str(error)
    finally:
        template.close()
    return None
