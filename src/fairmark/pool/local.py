"""Marking on this machine: warm templates, one judge, and a lane for each job in flight."""

import contextlib
import sys
from collections.abc import Iterable, Iterator
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, Self

import msgspec

from ..course.environment import Environment
from ..course.layout import Assignment
from ..course.venvs import environment_for
from ..runtime.dataset import DataSet
from ..runtime.errors import UserError
from ..runtime.job import Job, Listing
from ..runtime.judge.client import Connection, JudgeClient
from ..runtime.result import Result
from ..runtime.sandbox.isolation import isolation_problem
from ..runtime.sandbox.launcher import Template, can_fork
from .capacity import default_jobs
from .suite import build_suite
from .versions import versions

JOBS_PER_TEMPLATE = 150  # it takes about a hundred to repay one more template's start


class LocalPool:
    def __init__(
        self,
        assignment: Assignment,
        data: DataSet,
        seed: int,
        jobs: int | None = None,
        isolation: str = "sandbox",
        secrets: Iterable[Path] = (),
        environment: Environment | None = None,
    ) -> None:
        if sys.platform == "win32":
            raise UserError("marking a class needs Linux or macOS; on Windows, use WSL 2")
        if lacking := isolation_problem(isolation):
            raise UserError(lacking)
        self.environment = environment or environment_for(assignment)
        self.suite = build_suite(assignment, self.environment, data, seed, isolation, secrets)
        self.rubric = self.suite.rubric
        self.versions = versions(assignment, self.environment)
        self.jobs = jobs or default_jobs(self.rubric.limits)
        self.idle: list[Connection] = []
        self.templates: list[Template] = []
        self.lanes_started = 0
        self._start_templates(1)
        self.judge = JudgeClient(self.suite, lanes=True)

    def prepare_for(self, count: int) -> None:
        """Forks of one template wait on each other in the kernel, so a large class gets one for each lane."""
        self._start_templates(min(self.jobs, 1 + count // JOBS_PER_TEMPLATE))

    def _start_templates(self, count: int) -> None:
        while can_fork() and len(self.templates) < count:
            self.templates.append(Template(self.suite.grader, self.rubric, self.suite.workers))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for lane in self.idle:
            lane.close()
        self.judge.close()
        for template in self.templates:
            template.close()

    @property
    def listing(self) -> Listing:
        return self.judge.listing

    def blank(self, student: str) -> Result:
        """Every check with its worth, none of them run."""
        return msgspec.structs.replace(self.listing.blank, student=student, versions=self.versions)

    def mark(self, jobs: Iterable[Job]) -> Iterator[Result]:
        busy: dict[Any, Job] = {}
        try:
            for job in jobs:
                known = [task.id for task in self.rubric.tasks]
                for task in set(job.tasks) - set(known):
                    raise UserError(f"there is no task {task!r}; the tasks are {', '.join(known)}")
                finished = self._collect(busy) if len(busy) >= self.jobs else []
                lane = self.idle.pop() if self.idle else self._new_lane()
                busy[lane] = job
                with contextlib.suppress(OSError):  # if the lane has died, reading from it says so
                    lane.send(job)
                yield from finished
            while busy:
                yield from self._collect(busy)
        finally:
            for lane in busy:
                lane.close()

    def _new_lane(self) -> Connection:
        _ = self.listing  # a fault in the checks is reported before one in `preload`
        control = None
        if self.templates:
            self.templates[0].wait_until_ready()  # for a later one, the lane waits and the others work on
            control = self.templates[self.lanes_started % len(self.templates)].control
        self.lanes_started += 1
        return self.judge.new_lane(control)

    def _collect(self, busy: dict[Any, Job]) -> list[Result]:
        results = []
        lane: Any
        for lane in wait(list(busy)):
            job = busy.pop(lane)
            try:
                results.append(msgspec.structs.replace(lane.receive(), versions=self.versions))
                self.idle.append(lane)
            except EOFError:
                lane.close()
                results.append(lost(self.blank(job.student), job, "The judge's process ended unexpectedly."))
        return results


def lost(blank: Result, job: Job, reason: str) -> Result:
    """The result of a job that a fault of ours kept from being marked."""
    replace = msgspec.structs.replace
    tasks = [replace(t, marks=None, exact=None) for t in blank.tasks if not job.tasks or t.id in job.tasks]
    checks = [
        replace(c, outcome="error", marks=None) for c in blank.checks if not job.tasks or c.task in job.tasks
    ]
    most = round(sum(task.max_marks for task in tasks), 2)
    return replace(blank, status="error", total=None, max=most, tasks=tasks, checks=checks, reviews=[reason])
