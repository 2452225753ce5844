"""Marking on a Dask cluster, with `LocalPool`'s interface.

A job goes to a named worker that has accepted our terms, and not to whichever Dask would choose: a worker
that refuses is passed over, and one that joins late is given work once its template is warm.
"""

import contextlib
import io
import queue
import sys
import time
import uuid
import warnings
import zipfile
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import msgspec

from ..course.environment import Environment
from ..course.layout import Assignment
from ..course.requirements import requirements_of
from ..course.venvs import environment_for
from ..data.bundle import add_bundle
from ..runtime.dataset import DataSet
from ..runtime.errors import UserError
from ..runtime.job import Job
from ..runtime.result import Result
from ..runtime.rubric import load_rubric
from . import node
from .local import lost
from .versions import fingerprint

CONNECT_SECONDS = 10
ROLL_CALL_SECONDS = 0.5
PATIENCE_SECONDS = 1800  # with no worker at all; a batch queue can be slow to start one
TRIES = 3


@dataclass
class _Ticket:
    job: Job
    tries: int = 0


class ClusterPool:
    def __init__(
        self,
        address: str,
        assignment: Assignment,
        data: DataSet,
        seed: int,
        isolation: str = "sandbox",
        environment: Environment | None = None,
    ) -> None:
        environment = environment or environment_for(assignment)
        self.address = address
        self.rubric = load_rubric(assignment.rubric_file, data.real)
        course = assignment.course
        self.terms = node.Terms(
            run=uuid.uuid4().hex,
            assignment=assignment.name,
            seed=seed,
            isolation=isolation,
            environment=environment.record(requirements_of(assignment)),
            versions=fingerprint(assignment, environment),
            course=str(course.root),
        )
        self.slots: dict[str, int] = {}  # of each worker that is ready
        self.refusals: dict[str, str] = {}
        self.running: dict[Any, tuple[str, _Ticket | None]] = {}  # by future; with no ticket, it enlists
        self.waiting: deque[_Ticket] = deque()
        self.finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.unmarked: Result | None = None
        self.last_roll_call = -ROLL_CALL_SECONDS
        self.empty_since: float | None = None
        bundle = _pack(assignment, data)
        self.client = _connect(address)
        with warnings.catch_warnings(action="ignore"):  # that the task is large
            # As a task, and not scattered, the bundle outlives the workers that hold it.
            self.bundle = self.client.submit(bytes, bundle, key=f"fairmark-bundle-{self.terms.run}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.client, contextlib.suppress(Exception):  # a worker that we miss drops the run by itself
            present = self.client.nthreads().keys() - self.refusals.keys()
            if enlisted := list(present & {*self.slots, *(worker for worker, _ in self.running.values())}):
                self.client.run(node.dismiss, self.terms.run, workers=enlisted, on_error="ignore")

    @property
    def jobs(self) -> int:
        """How many submissions are marked at once."""
        return max(1, sum(self.slots.values()))

    def blank(self, student: str) -> Result:
        """Every check with its worth, none of them run."""
        while self.unmarked is None:
            self._collect()
        return msgspec.structs.replace(self.unmarked, student=student)

    def mark(self, jobs: Iterable[Job]) -> Iterator[Result]:
        tickets = map(_Ticket, jobs)
        finished: list[Result] = []
        try:
            while True:
                self._hand_out(tickets)
                yield from finished
                if not self.waiting and not any(ticket for _, ticket in self.running.values()):
                    return
                finished = self._collect()
        finally:
            self.waiting.clear()
            for future in [future for future, (_, ticket) in self.running.items() if ticket]:
                del self.running[future]
                future.release()

    def _hand_out(self, tickets: Iterator[_Ticket]) -> None:
        """Fill every free slot, and leave one job waiting if there are more."""
        free = Counter(self.slots) - Counter(worker for worker, _ in self.running.values())
        while ticket := self.waiting.popleft() if self.waiting else next(tickets, None):
            if not free.total():
                self.waiting.appendleft(ticket)
                return
            [(worker, _)] = free.most_common(1)
            free[worker] -= 1
            ticket.tries += 1
            self._submit(worker, ticket, node.mark, self.terms.run, ticket.job)

    def _submit(self, worker: str, ticket: _Ticket | None, function: Any, *arguments: Any) -> None:
        key = f"fairmark-{function.__name__}-{uuid.uuid4().hex}"
        with self._talking():
            future = self.client.submit(function, *arguments, key=key, workers=[worker])
        self.running[future] = worker, ticket
        future.add_done_callback(self.finished.put)

    def _collect(self) -> list[Result]:
        """Wait a moment for news from the cluster, and give the results that it brings."""
        if time.monotonic() - self.last_roll_call >= ROLL_CALL_SECONDS:
            return self._roll_call()
        try:
            future = self.finished.get(timeout=ROLL_CALL_SECONDS)
        except queue.Empty:
            return []
        if future not in self.running:
            return []
        worker, ticket = self.running.pop(future)
        try:
            answer = future.result(timeout=CONNECT_SECONDS)  # its worker may die before we have fetched it
        except UserError:
            raise
        except Exception as error:
            answer = error
        finally:
            future.release()
        if ticket is None:
            self._note_offer(worker, answer)
            return []
        if isinstance(answer, Result):
            # A worker that is being shut down gives errors too, so the first one is not believed.
            return [answer] if answer.status != "error" or ticket.tries > 1 else self._retry(ticket, "")
        if answer is None:
            self.slots.pop(worker, None)
        return self._retry(ticket, f"{worker} failed: {answer!r}" if answer else f"{worker} lost its judge")

    def _note_offer(self, worker: str, answer: node.Offer | Exception) -> None:
        if isinstance(answer, node.Offer):
            self.slots[worker], self.unmarked = answer.slots, answer.blank
        else:
            self.refusals[worker] = str(answer) if isinstance(answer, node.WorkerRefusal) else repr(answer)
            if self.slots or self.running:
                print(f"Worker {worker} is not used: {self.refusals[worker]}", file=sys.stderr)

    def _retry(self, ticket: _Ticket, reason: str) -> list[Result]:
        if ticket.tries < TRIES:
            self.waiting.append(ticket)
            return []
        assert self.unmarked
        blank = msgspec.structs.replace(self.unmarked, student=ticket.job.student)
        return [lost(blank, ticket.job, f"The cluster could not mark it in {TRIES} tries; last, {reason}.")]

    def _roll_call(self) -> list[Result]:
        """Take back the jobs of workers that have gone, and enlist those that are new."""
        with self._talking():
            present = set(self.client.nthreads())
        self.last_roll_call = time.monotonic()
        results = []
        for future, (worker, ticket) in list(self.running.items()):
            if worker not in present:
                del self.running[future]
                future.release()
                results += self._retry(ticket, f"{worker} was lost") if ticket else []
        self.slots = {worker: slots for worker, slots in self.slots.items() if worker in present}
        known = {*self.slots, *self.refusals, *(worker for worker, _ in self.running.values())}
        for worker in present - known:
            self._submit(worker, None, node.enlist, self.terms, self.bundle)
        if not results:
            self._check_for_workers(present)
        return results

    def _check_for_workers(self, present: set[str]) -> None:
        if present and present <= self.refusals.keys():
            raise UserError(f"every worker refused; on {min(present)}, {self.refusals[min(present)]}")
        if present:
            self.empty_since = None
        elif self.empty_since is None:
            self.empty_since = time.monotonic()
            print(f"Waiting for a worker to join {self.address}", file=sys.stderr)
        elif time.monotonic() - self.empty_since > PATIENCE_SECONDS:
            raise UserError(f"{self.address} has had no worker for {PATIENCE_SECONDS / 60:g} minutes")

    @contextlib.contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self.client.status == "running" and not isinstance(error, OSError):
                raise
            raise UserError(f"lost the scheduler at {self.address}; run this again to go on") from None


def _pack(assignment: Assignment, data: DataSet) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(
        packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as archive:
        add_bundle(archive, assignment, data)
    return packed.getvalue()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise UserError(
            '--scheduler needs Dask; in fairmark\'s folder, run pip install ".[cluster]"'
        ) from None
    if not address.strip():  # Dask would start a cluster of its own
        raise UserError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False, direct_to_workers=False)
    except Exception as error:  # Dask has many kinds, for a bad address, a bad certificate and silence
        reason = " ".join(str(error).split())
        raise UserError(f"cannot reach a Dask scheduler at {address}: {reason}") from None
