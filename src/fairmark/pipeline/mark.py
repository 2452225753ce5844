"""The run itself: seat the class, mark what is new or changed, and publish."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..data.sets import open_data
from ..gradebook.records import ClassList, Marked, StudentRecord, marked_path, recall, remember
from ..gradebook.store import code_of, locked, read_stored, write_record
from ..pool.local import LocalPool
from ..runtime.errors import UserError
from ..runtime.job import Job
from ..runtime.result import Result
from ..runtime.rubric import Task, load_rubric
from .environment import class_environment, record_environment
from .settings import SHEETS, Request, check_folders, settle

if TYPE_CHECKING:
    from ..gradebook.totals import Gradebook
    from ..pool.cluster import ClusterPool
    from .changes import Change

Track = Callable[[Iterator[Result], int], Iterable[Result]]


@dataclass
class Summary:
    book: Gradebook
    marked: int  # in this run
    changes: list[Change]
    notes: list[str]


def mark_class(request: Request, track: Track = lambda results, _: results) -> Summary:
    """`track` is given the results to come and their number, and passes them on."""
    check_folders(request)
    with locked(request.out), contextlib.ExitStack() as resources:
        return _Run(request, resources).finish(track)


class _Run:
    def __init__(self, request: Request, resources: contextlib.ExitStack) -> None:
        self.request, self.out, self.resources = request, request.out, resources
        self.assignment, self.settings, self.notes = settle(request)
        forget = "environment" in request.forget
        self.environment = class_environment(self.assignment, self.out, request.environment, forget)
        folder = self.settings.options.get("data")
        self.data = open_data(self.assignment, Path(folder) if folder else None, self.settings.seed)
        if request.accept_data:
            self.settings.accepted_data = self.data.digest
        self.rubric = load_rubric(self.assignment.rubric_file, self.data.real)
        self.tasks = _chosen(self.rubric.tasks, request.tasks)
        self.earlier = recall(self.out, ClassList)

    @cached_property
    def pool(self) -> LocalPool | ClusterPool:
        request, terms = self.request, (self.assignment, self.data, self.settings.seed)
        if request.scheduler is not None:
            from ..pool.cluster import ClusterPool

            return self.resources.enter_context(
                ClusterPool(request.scheduler, *terms, request.isolation, self.environment)
            )
        sheets = [Path(path) for name, path in self.settings.options.items() if name in SHEETS]
        secrets = [request.submissions.resolve(), self.out.resolve(), *sheets]
        return self.resources.enter_context(
            LocalPool(*terms, request.jobs, request.isolation, secrets, self.environment)
        )

    def finish(self, track: Track) -> Summary:
        if self.earlier is None:
            _ = self.pool  # it will be needed, and warms up while the rest is imported and read
        from ..gradebook.totals import Bookkeeper
        from .changes import note_changes
        from .inputs import machine_digest
        from .publish import Publisher

        register = self._register()
        machine = machine_digest(self.environment, self.rubric, self.data)
        stale = self._stale(register, machine)
        keeper, publisher = Bookkeeper(self.out, register), Publisher(self.out)
        if stale:
            if isinstance(self.pool, LocalPool):
                self.pool.prepare_for(len(stale))
            tasks = tuple(task.id for task in self.tasks) if register.partial else ()
            jobs = (
                Job(
                    student=student,
                    files=code_of(self.out, student),
                    tasks=tasks,
                    cpu_share=self.request.cpu_shares.get(student, 1),
                )
                for student in stale
            )
            cover = keeper.cover()
            with contextlib.closing(self.pool.mark(jobs)) as results:  # type: ignore[type-var]
                for result in track(results, len(stale)):
                    seat = stale[result.student]
                    assert seat.inputs
                    marked = Marked(inputs=seat.inputs, machine=machine, result=result)
                    write_record(marked_path(self.out, register, seat.student), marked)
                    publisher.student(cover, keeper.grade(seat, result))
            keeper = Bookkeeper(self.out, register)  # markers may have been at work meanwhile
        book = publisher.whole_class(keeper)
        return Summary(book, len(stale), note_changes(self.out, register.scope, book.grades), self.notes)

    def _register(self) -> ClassList:
        """Take in the class. Whatever could be refused is read before the folder is changed."""
        from ..gradebook.manual import offer_sheet
        from ..gradebook.totals import Bookkeeper
        from ..intake import open_download
        from .class_list import ClassListBuilder
        from .inputs import shared_inputs

        rubric, earlier = self.rubric, self.earlier
        shared = shared_inputs(self.assignment, self.environment, rubric, self.data, self.request.isolation)
        with open_download(self.request.submissions, rubric) as download:
            seating = ClassListBuilder(download, rubric, self.data, self.settings, shared)
            known = {*earlier.former, *(seat.student for seat in earlier.seats)} if earlier else set()
            register = ClassList(
                assignment=self.assignment.name,
                title=rubric.title,
                data=self.data.name,
                source=download.source,
                tasks=self.tasks,
                partial=bool(self.request.tasks),
                manual=rubric.manual,
                late=rubric.late,
                wants_report=bool(rubric.report),
                strays=download.strays,
                seats=seating.seats,
                former=sorted(known - seating.stems.keys()),
            )
            if unknown := set(self.request.again) - {"all", *seating.stems}:
                raise UserError(f"--again: the class has no student {min(unknown)!r}")
            Bookkeeper(self.out, register)
            remember(self.out, self.settings)
            self.notes += record_environment(self.assignment, self.environment, self.out)
            seating.file(self.out, earlier)
        remember(self.out, register)
        if not register.partial:
            offer_sheet(self.out, register)
            self.notes += seating.deadline.notes
        return register

    def _stale(self, register: ClassList, machine: str) -> dict[str, StudentRecord]:
        def stands(seat: StudentRecord) -> bool:
            if seat.student in self.request.again or "all" in self.request.again:
                return False
            marked = read_stored(marked_path(self.out, register, seat.student), Marked)
            if marked is None or marked.inputs != seat.inputs or marked.result.status == "error":
                return False
            return marked.result.status != "review" or marked.machine == machine

        return {seat.student: seat for seat in register.seats if seat.inputs and not stands(seat)}


def _chosen(tasks: list[Task], wanted: list[str]) -> list[Task]:
    ids = [task.id for task in tasks]
    if unknown := set(wanted) - set(ids):
        raise UserError(f"there is no task {min(unknown)!r}; the tasks are {', '.join(ids)}")
    return [task for task in tasks if task.id in (wanted or ids)]
