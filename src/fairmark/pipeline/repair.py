"""Marking one submission again, or a repaired copy of it, just as its class was marked."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from ..course.layout import Assignment, Course
from ..data.sets import open_data
from ..gradebook.book import GradeReader, open_database
from ..gradebook.database import Database, ResultKey
from ..gradebook.records import Inputs, Scheme, SubmissionRecord
from ..gradebook.store import Settings, recall
from ..pool.local import LocalPool
from ..runtime.errors import UserError
from ..runtime.result import Result
from ..runtime.rubric import load_rubric
from .environment import class_environment
from .inputs import machine_digest, shared_inputs
from .mark import class_job
from .settings import SHEETS


def assignment_of(out: Path) -> tuple[Assignment, Settings]:
    """The assignment that a folder was marked with."""
    if (settings := recall(out)) is None:
        raise UserError(f"{out} has no record of its course; run `fairmark mark` again")
    course = Course.find(Path(settings.options["course"])) if "course" in settings.options else None
    return (course or Course.bundled()).assignment(settings.assignment), settings


class RepairRunner:
    """Keeps the libraries loaded between runs. Any thread may call it, and runs take their turn."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self._thread = ThreadPoolExecutor(1)
        self._resources = ExitStack()
        self._started: tuple[Inputs, str, LocalPool] | None = None

    def warm_up(self) -> None:
        """Returns at once. If the start fails, the next run says why."""
        self._thread.submit(self._warm_up)

    def run(self, submission: SubmissionRecord) -> Result:
        """The result is stored under the submission's code, and is given with all its details."""
        return self._thread.submit(self._run, submission).result()

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        self._resources.close()

    def _warm_up(self) -> None:
        with open_database(self.out) as database:
            self._pool(database, GradeReader(database).scheme)

    def _run(self, submission: SubmissionRecord) -> Result:
        with open_database(self.out) as database:
            scheme = GradeReader(database).scheme
            machine, pool = self._pool(database, scheme)
            [result] = pool.mark([class_job(self.out, scheme, submission)])
            key = ResultKey(submission.submitter, scheme.scope, submission.code)
            with database.transaction():  # a decision is about to rest on it
                database.put_result(key, scheme.inputs_of(submission), machine, result)
        if result.status == "error":
            self._started = None  # the pool itself may be at fault
        return result

    def _pool(self, database: Database, scheme: Scheme) -> tuple[str, LocalPool]:
        assignment, settings = assignment_of(self.out)
        options, isolation = settings.options, scheme.inputs.isolation
        environment = class_environment(assignment, self.out, None, False)
        data = open_data(assignment, Path(options["data"]) if "data" in options else None, settings.seed)
        rubric = load_rubric(assignment.rubric_file, data.real)
        if shared_inputs(assignment, environment, rubric, data, isolation) != scheme.inputs:
            raise UserError(
                "The checks, the data or the libraries have changed since the class was marked. "
                "Run `fairmark mark` again, so that everyone is marked alike."
            )
        machine = machine_digest(environment, rubric, data)
        if self._started is None or self._started[:2] != (scheme.inputs, machine):
            self._started = None
            self._resources.close()
            downloads = {each.origin for each in database.latest_attempts().values() if each.origin}
            sheets = [path for name, path in options.items() if name in SHEETS]
            secrets = [self.out.resolve(), *map(Path, [*downloads, *sheets])]
            pool = LocalPool(assignment, data, settings.seed, 1, isolation, secrets, environment)
            self._started = scheme.inputs, machine, self._resources.enter_context(pool)
        return self._started[1:]
