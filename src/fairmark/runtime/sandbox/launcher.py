"""Starting the interpreters in which students' code runs."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..rubric import Rubric, line_of
from ..worker.magics import TRANSFORMER
from ..worker.parallel import CORES

PACKAGE = Path(__file__).resolve().parents[2]
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMEXPR_NUM_THREADS"), "1"
)
# What makes a program behave alike on every machine.
REPEATABLE = {**ONE_THREAD, "PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "TZ": "UTC"}
# These libraries would start a thread for each of the machine's cores.
THREAD_COUNTS = ("RAYON_NUM_THREADS", "POLARS_MAX_THREADS", "NUMBA_NUM_THREADS")
NOT_ISOLATED = "students' code cannot be isolated here: {}. For code that you trust, pass --no-isolation"
INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONHOME")


@dataclass(frozen=True, kw_only=True)
class WorkerSetup:
    """The interpreter in which students' code runs, and what it may reach."""

    python: str = sys.executable
    isolation: str  # "sandbox", "user" (another user's rights) or "none"
    variables: dict[str, str] = field(default_factory=dict)  # they tell libraries where their data is
    readable: list[str] = field(default_factory=list)  # folders, beside those of Python and its libraries
    secrets: list[str] = field(default_factory=list)  # unreadable, even inside a readable folder


def can_fork() -> bool:
    return sys.platform == "linux" and not os.environ.get("FAIRMARK_NO_FORK")


def start_python(
    python: str, function: str, environment: dict[str, str], *arguments: str, **options: Any
) -> "subprocess.Popen[bytes]":
    """Call a function of this very copy of fairmark in a new interpreter, where it need not be installed."""
    module, _, name = function.rpartition(".")
    program = (
        f"import sys; sys.path.insert(0, {str(PACKAGE.parent)!a}); import fairmark; del sys.path[0]\n"
        f"from fairmark.{module} import {name}; {name}(*{arguments!a})"
    )
    return subprocess.Popen([python, "-P", "-c", program], env=environment, **options)


def trusted_variables() -> dict[str, str]:
    """The environment for a course's own code, less what would make its results depend on who runs it."""
    # PYTHONOPTIMIZE would strip a check's asserts.
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PYTEST_", "PYTHONOPTIMIZE"))
    }
    return kept | REPEATABLE | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


def worker_environment(setup: WorkerSetup, inherit: bool) -> dict[str, str]:
    """Unless `inherit`, it holds nothing of the marker's but what locates the libraries."""
    import site

    return {
        **{name: value for name, value in os.environ.items() if inherit or name in INHERITED},
        **({} if inherit else {"PATH": f"{Path(setup.python).parent}:/usr/bin:/bin", "LANG": "C.UTF-8"}),
        **setup.variables,
        **REPEATABLE,
        **dict.fromkeys(("PYTHON_CPU_COUNT", *THREAD_COUNTS), str(CORES)),
        "PYTHONPATH": os.pathsep.join(
            os.path.abspath(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry
        ),
        "PYTHONUSERBASE": site.getuserbase(),
        "USER": "student",
        "MPLBACKEND": "Agg",
        "LOKY_MAX_CPU_COUNT": "1",  # joblib's n_jobs=-1 then spends no CPU time on starting interpreters
        "JE_ARROW_MALLOC_CONF": "background_thread:false",  # a host with a second thread cannot be forked
        "CUDA_VISIBLE_DEVICES": "",
        "MALLOC_ARENA_MAX": "1",
    }


class Template:
    """A running template process. Whoever holds `control` can ask it to fork a host for a submission."""

    def __init__(self, grader: Path, rubric: Rubric, setup: WorkerSetup) -> None:
        self.rubric_file = grader / "rubric.toml"
        self.control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            self.process = start_python(
                setup.python,
                "runtime.sandbox.template.main",
                worker_environment(setup, inherit=False),
                str(theirs.fileno()),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # it must outlive a killed marker, to end the jobs
            )
        plan = {
            "preload": rubric.preload + [TRANSFORMER] * bool(rubric.notebooks),
            "warm_up": rubric.warm_up,
            "isolation": setup.isolation,
            "scratch": os.path.realpath(tempfile.gettempdir()),
            "readable": setup.readable,
            "secrets": setup.secrets,
        }
        assert self.process.stdin
        with self.process.stdin as stream:
            stream.write(json.dumps(plan).encode())

    def wait_until_ready(self) -> None:
        assert self.process.stdout
        if not self.process.stdout.closed:
            with self.process.stdout as stream:
                problems = json.loads(stream.read() or b'{"preload": "Python crashed"}')
            if "isolation" in problems:
                raise UserError(NOT_ISOLATED.format(problems["isolation"]))
            if "preload" in problems:
                place = line_of(self.rubric_file, "preload") if self.rubric_file.exists() else "the template"
                raise UserError(f"{place}: `preload` or `warm_up` failed: {problems['preload']}")

    def close(self) -> None:
        assert self.process.stdout
        self.control.shutdown(socket.SHUT_RDWR)
        self.control.close()
        self.process.wait()
        self.process.stdout.close()
