"""Marking on this machine: warm templates, one judge, and a lane for each job in flight."""

import contextlib
import os
import socket
import subprocess
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, Self

import msgspec

from ..course.dataset import DataSet
from ..course.layout import Assignment
from ..course.rubric import Limits, load_rubric
from ..errors import UserError
from ..judge.isolation import secrets_of, shortfall
from ..judge.launcher import ONE_THREAD, Template, can_fork, start_python
from ..judge.setting import Setting
from ..results.record import Result
from .job import Job, versions

LANE_MB = 400  # what a lane takes beside its worker's cap
JOBS_PER_TEMPLATE = 150  # it takes about a hundred to repay one more template's start


def default_jobs(limits: Limits) -> int:
    """One for each core, unless that many workers at their memory cap would not fit."""
    import psutil

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    fitting = psutil.virtual_memory().available / 2**20 // (limits.memory_mb + LANE_MB)
    return max(1, min(cores, int(fitting)))


class Marker:
    def __init__(
        self,
        assignment: Assignment,
        data: DataSet,
        seed: int,
        jobs: int | None = None,
        isolation: str = "sandbox",
        secrets: Iterable[Path] = (),
    ) -> None:
        if sys.platform == "win32":
            raise UserError("marking a class needs Linux or macOS; on Windows, use WSL 2")
        if lacking := shortfall(isolation):
            raise UserError(lacking)
        self.rubric = load_rubric(assignment.rubric_file, data.real)
        self.course = assignment.course
        self.idle: list[Connection] = []
        self.templates: list[Template] = []
        self.lanes_started = 0
        secrets = [*secrets_of(assignment, data), *secrets]
        self._new_template = partial(Template, assignment.grader, self.rubric, data, isolation, secrets)
        with contextlib.ExitStack() as stack:
            stack.callback(self._close_templates)
            self._start_templates(1)
            self.judge = self._start_judge(stack)
            self.judge.send(Setting.of_course(assignment, data, seed, isolation))
            self.jobs = jobs or default_jobs(self.rubric.limits)
            self.resources = stack.pop_all()

    def prepare_for(self, count: int) -> None:
        """Forks of one template wait on each other in the kernel, so a large class gets one for each lane."""
        self._start_templates(min(self.jobs, 1 + count // JOBS_PER_TEMPLATE))

    def _start_templates(self, count: int) -> None:
        while can_fork() and len(self.templates) < count:
            self.templates.append(self._new_template())

    def _close_templates(self) -> None:
        for template in self.templates:
            template.close()

    def _start_judge(self, stack: contextlib.ExitStack) -> Connection:
        self.requests, theirs = socket.socketpair()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        environment |= {**ONE_THREAD, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONHASHSEED": "0"}
        environment.pop("PYTHONOPTIMIZE", None)  # it would strip a check's asserts
        with theirs:
            process = start_python(
                "marker.lanes",
                "main",
                str(theirs.fileno()),
                environment,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
        stack.callback(process.wait)
        stack.enter_context(self.requests)
        return stack.enter_context(Connection(os.dup(self.requests.fileno())))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for lane in self.idle:
            lane.close()
        self.resources.close()

    @cached_property
    def _unmarked(self) -> Result:
        """What the judge says once it has collected the checks."""
        try:
            answer = self.judge.recv()
        except (EOFError, OSError):
            raise UserError("pytest could not load the checks; `pytest graders/` shows why") from None
        if isinstance(answer, UserError):
            raise answer
        return msgspec.structs.replace(answer, status="marked", reviews=[], versions=versions(self.course))

    def blank(self, student: str) -> Result:
        """Every check with its worth, none of them run."""
        return msgspec.structs.replace(self._unmarked, student=student)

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
        self.blank("")
        shared = []
        if self.templates:
            self.templates[0].wait_until_ready()  # for a later one, the lane waits and the others work on
            shared.append(self.templates[self.lanes_started % len(self.templates)].control.fileno())
        self.lanes_started += 1
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self.requests, [b"."], [theirs.fileno(), *shared])
        return Connection(ours.detach())

    def _collect(self, busy: dict[Any, Job]) -> list[Result]:
        results = []
        lane: Any
        for lane in wait(list(busy)):
            job = busy.pop(lane)
            try:
                results.append(msgspec.structs.replace(lane.recv(), versions=versions(self.course)))
                self.idle.append(lane)
            except (EOFError, OSError):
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
