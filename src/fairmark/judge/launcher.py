"""Starting the interpreters in which students' code runs."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from ..course.dataset import DataSet
from ..course.layout import PACKAGE
from ..course.rubric import Rubric, line_of
from ..errors import UserError

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMEXPR_NUM_THREADS"), "1"
)
INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONHOME")


def can_fork() -> bool:
    return sys.platform == "linux" and not os.environ.get("FAIRMARK_NO_FORK")


def library_data(data: DataSet) -> dict[str, list[str]]:
    """Where NLTK, Stanza and matplotlib keep what they have downloaded or built, by variable."""
    home = Path.home()
    nltk = [data.nltk_data, *os.environ.get("NLTK_DATA", "").split(os.pathsep), home / "nltk_data"]
    nltk += [Path(sys.prefix, "nltk_data"), "/usr/share/nltk_data", "/usr/local/share/nltk_data"]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or home / ".cache")
    stanza = [os.environ.get("STANZA_RESOURCES_DIR"), home / "stanza_resources"]
    stanza += sorted(cache.glob("stanza/*/resources"), reverse=True)

    def present(paths: Iterable[Any]) -> list[str]:
        return [os.path.abspath(path) for path in paths if path and os.path.isdir(path)]

    fonts = [str(cache / "fairmark-matplotlib")]
    return {"NLTK_DATA": present(nltk), "STANZA_RESOURCES_DIR": present(stanza)[:1], "MPLCONFIGDIR": fonts}


def start_python(
    module: str, function: str, argument: str, environment: dict[str, str], **options: Any
) -> "subprocess.Popen[bytes]":
    """Call `function(argument)` from this very copy of fairmark, in a new interpreter."""
    program = (
        f"import sys; sys.path.insert(0, {str(PACKAGE.parent)!r}); import fairmark; del sys.path[0]\n"
        f"from fairmark.{module} import {function}; {function}({argument!r})"
    )
    return subprocess.Popen([sys.executable, "-P", "-c", program], env=environment, **options)


def worker_environment(data: DataSet, inherit: bool) -> dict[str, str]:
    """Unless `inherit`, it holds nothing of the marker's but what locates the libraries."""
    import site

    return {
        **{name: value for name, value in os.environ.items() if inherit or name in INHERITED},
        **({} if inherit else {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin", "LANG": "C.UTF-8"}),
        **{name: os.pathsep.join(paths) for name, paths in library_data(data).items() if paths},
        **ONE_THREAD,
        "PYTHONPATH": os.pathsep.join(
            os.path.abspath(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry
        ),
        "PYTHONUSERBASE": site.getuserbase(),
        "USER": "student",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "MPLBACKEND": "Agg",
        "JOBLIB_MULTIPROCESSING": "0",  # n_jobs=-1 then runs in one process
        "CUDA_VISIBLE_DEVICES": "",
        "MALLOC_ARENA_MAX": "1",
    }


class Template:
    """The judge's end of a warm template. Whoever holds `control` can ask it for a job's process."""

    def __init__(
        self, grader: Path, rubric: Rubric, data: DataSet, isolation: str, secrets: Iterable[Path] = ()
    ) -> None:
        self.rubric_file = grader / "rubric.toml"
        self.control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            self.process = start_python(
                "worker.template",
                "main",
                str(theirs.fileno()),
                worker_environment(data, inherit=False),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # it must outlive a killed marker, to end the jobs
            )
        plan = {
            "preload": rubric.preload,
            "warm_up": rubric.warm_up,
            "limits": msgspec.structs.asdict(rubric.limits),
            "isolation": isolation,
            "scratch": os.path.realpath(tempfile.gettempdir()),
            "readable": [
                str(data.public),
                *(path for paths in library_data(data).values() for path in paths),
            ],
            "secrets": [os.path.abspath(path) for path in secrets],
        }
        assert self.process.stdin
        with self.process.stdin as stream:
            stream.write(json.dumps(plan).encode())

    def wait_until_ready(self) -> None:
        assert self.process.stdout
        if not self.process.stdout.closed:
            with self.process.stdout as stream:
                status = stream.read().decode()
            if status != "ready":
                place = line_of(self.rubric_file, "preload")
                raise UserError(f"{place}: `preload` or `warm_up` failed: {status or 'Python crashed'}")

    def close(self) -> None:
        assert self.process.stdout
        self.control.shutdown(socket.SHUT_RDWR)
        self.control.close()
        self.process.wait()
        self.process.stdout.close()
