"""What runs on a cluster's workers. Each keeps a `LocalPool` for each client's run."""

import contextlib
import io
import tempfile
import threading
import zipfile
from pathlib import Path

import msgspec

from ..course.environment import Environment, EnvironmentRecord
from ..course.layout import Assignment
from ..course.venvs import environment_for
from ..data.bundle import open_bundle
from ..runtime.errors import UserError
from ..runtime.job import Job
from ..runtime.result import Result
from ..runtime.sandbox.isolation import isolation_problem
from .local import LocalPool
from .versions import fingerprint

IDLE_SECONDS = 300  # then a run is dropped, as its client may have been killed; a live one enlists us again


class Terms(msgspec.Struct, frozen=True):
    """What a client asks of each worker."""

    run: str
    assignment: str
    seed: int
    isolation: str
    environment: EnvironmentRecord
    versions: dict[str, str]
    course: str  # where the client keeps it, for messages


class Offer(msgspec.Struct):
    slots: int  # how many jobs the worker takes at once
    blank: Result


class WorkerRefusal(Exception):
    """This worker's marks might differ from the client's own."""


def _accept(terms: Terms, assignment: Assignment) -> Environment:
    """The client's environment, made again here."""
    if problem := isolation_problem(terms.isolation):
        raise WorkerRefusal(problem)
    try:
        environment = environment_for(assignment, terms.environment)
    except UserError as error:
        raise WorkerRefusal(str(error)) from None
    ours = fingerprint(assignment, environment)
    differences = [
        f"{name} is {ours.get(name, 'absent')} there and {version} here"
        for name, version in terms.versions.items()
        if ours.get(name) != version
    ]
    if differences:
        raise WorkerRefusal("; ".join(differences))
    return environment


class _WorkerRun:
    def __init__(self, terms: Terms, bundle: bytes, scratch: str) -> None:
        self.busy = 0
        self.timer: threading.Timer | None = None
        with contextlib.ExitStack() as stack:
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=scratch))).resolve()
            zipfile.ZipFile(io.BytesIO(bundle)).extractall(self.folder)
            assignment, data = open_bundle(self.folder, terms.assignment)
            environment = _accept(terms, assignment)
            try:
                self.pool = stack.enter_context(
                    LocalPool(assignment, data, terms.seed, None, terms.isolation, [self.folder], environment)
                )
                self.blank = self.pool.blank("")
                for template in self.pool.templates:  # now, and not in several of Dask's threads at once
                    template.wait_until_ready()
            except UserError as error:
                raise UserError(str(error).replace(str(assignment.course.root), terms.course)) from None
            self.close = stack.pop_all().close

    def wind_timer(self, run: str) -> None:
        if self.timer:
            self.timer.cancel()
        if not self.busy:
            self.timer = threading.Timer(IDLE_SECONDS, dismiss, [run])
            self.timer.daemon = True
            self.timer.start()


_runs: dict[str, _WorkerRun] = {}
_lock = threading.Lock()


def enlist(terms: Terms, bundle: bytes) -> Offer | WorkerRefusal:
    """Get ready to mark. Raises UserError if the course itself is at fault."""
    from distributed import get_worker

    dismiss(terms.run)
    worker = get_worker()
    try:
        run = _WorkerRun(
            terms, bundle, worker.local_directory
        )  # Dask clears that folder if the worker is killed
    except UserError:
        raise
    except Exception as error:  # if Dask cannot pickle an exception, the client waits for ever
        return WorkerRefusal(str(error) if isinstance(error, WorkerRefusal) else repr(error))
    with _lock:
        _runs[terms.run] = run
        run.wind_timer(terms.run)
    return Offer(min(worker.state.nthreads, run.pool.jobs), run.blank)


def mark(name: str, job: Job) -> Result | None:
    """None if this worker has to be enlisted again."""
    with _lock:
        if (run := _runs.get(name)) is None:
            return None
        run.busy += 1
        run.wind_timer(name)
    try:
        [result] = run.pool.mark([job])
    except OSError:  # its judge has gone
        dismiss(name)
        return None
    finally:
        with _lock:
            run.busy -= 1
            if _runs.get(name) is run:
                run.wind_timer(name)
    return result if _runs.get(name) is run else None  # dismissing a run kills its students' processes


def dismiss(name: str) -> None:
    """End a run's processes, and remove its checks and data."""
    with _lock:
        run = _runs.pop(name, None)
    if run:
        if run.timer:
            run.timer.cancel()
        run.close()
