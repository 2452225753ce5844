"""Runs one of a submission's scripts in its worker, as `python script` would."""

import shlex
from dataclasses import dataclass

import msgspec

from ..verdicts import Raised, Stop, StudentError, fail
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
    status, out, err, exception = worker.ask("run", argv, stdin.encode())
    done = Finished(out.decode(errors="replace"), err.decode(errors="replace"), int(status))
    worker.record_output(_excerpt(done))
    if done.status < 0:
        worker.stop(Stop("crashed", f"{script} was ended by signal {-done.status}."))
    if done.status and exception:
        try:
            worker.throw(msgspec.json.decode(exception, type=Raised))
        except StudentError:
            if check:
                raise
        except msgspec.DecodeError:
            pass  # the program wrote to that file itself
    if done.status and check:
        fail(f"{script} ended with exit status {done.status}, where 0 means success.")
    return done
