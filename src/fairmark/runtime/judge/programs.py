"""Runs one of a submission's scripts in its worker, as `python script` would."""

import builtins
import re
import shlex
from dataclasses import dataclass

from ..verdicts import Raised, Stop, fail
from .formatting import clip
from .worker_client import WorkerClient


@dataclass
class Finished:
    stdout: str
    stderr: str
    status: int


def _excerpt(done: Finished) -> str:
    """The start of what a program printed, and the end of its complaints."""
    parts = [clip(done.stdout, 1900).rstrip("\n"), done.stderr and f"Standard error:\n{done.stderr[-2000:]}"]
    return "\n".join(filter(None, parts))


def run_program(worker: WorkerClient, argv: list[str], stdin: str, check: bool) -> Finished:
    script = argv[0]
    worker.calls.append((f"python {shlex.join(argv)}", (), {}))
    status, out, err = worker.ask("run", argv, stdin.encode())
    done = Finished(out.decode(errors="replace"), err.decode(errors="replace"), int(status))
    worker.record_output(_excerpt(done))
    if done.status < 0:
        worker.stop(Stop("crashed", f"{script} was ended by signal {-done.status}."))
    if done.status:
        _explain_exit(worker, done, script, check)
    return done


def _explain_exit(worker: WorkerClient, done: Finished, script: str, check: bool) -> None:
    trace = done.stderr[-20_000:].rpartition("Traceback (most recent call last):")
    last = re.search(r"^(?:[\w.]+\.)?(\w+)(?:: ?(.*))?$", trace[2], re.MULTILINE | re.DOTALL)
    if trace[1] and last:
        name = "MemoryError" if last[1].endswith("MemoryError") else last[1]
        if check or name in ("NotImplementedError", "MemoryError"):
            frames = re.findall(r'File "([^"\n]*)", line (\d{1,9}), in (\S+)', trace[2])
            places = [(file, int(n), owner) for file, n, owner in frames if file.startswith(worker.host.work)]
            bases = [kind.__name__ for kind in getattr(getattr(builtins, name, None), "__mro__", ())]
            worker.throw(Raised([name, *bases, "Exception"], (last[2] or "").strip()[:4000], places[-4:]))
    if check:
        fail(f"{script} ended with exit status {done.status}, where 0 means success.")
