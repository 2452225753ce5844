"""`fairmark mark`, from the download to the reports."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..course.environment import Environment
from ..course.layout import Assignment
from ..course.sources import flat_sources
from ..data.sets import open_data
from ..gradebook.book import open_database
from ..gradebook.database import Database
from ..gradebook.merging import merge_sheets
from ..gradebook.records import Scheme, SubmissionRecord
from ..gradebook.store import Settings, code_of, locked, remember
from ..gradebook.totals import Gradebook
from ..intake import HandedOut, open_download
from ..pool.local import LocalPool
from ..runtime.dataset import DataSet
from ..runtime.job import HIDDEN_BITS, Job
from ..runtime.result import Result
from ..runtime.rubric import load_rubric
from .changes import Change, note_changes
from .class_list import list_class
from .deadline import Deadlines, commit_deadlines, parse_due
from .environment import class_environment, record_environment
from .inputs import machine_digest, shared_inputs
from .publish import Publisher
from .regrade import Waiting, check_again, to_mark
from .settings import SHEETS, Request, check_folders, chosen_tasks, settle
from .submissions import asked_for, repository_prefixes, take_download

if TYPE_CHECKING:
    from ..pool.cluster import ClusterPool

Track = Callable[[Iterator[Result], int], Iterable[Result]]


@dataclass
class Summary:
    book: Gradebook  # its results can be read until the run's `resources` are closed
    marked: int  # students, in this run
    changes: list[Change]
    notes: list[str]


def mark_class(request: Request, resources: ExitStack, track: Track = lambda results, _: results) -> Summary:
    """`track` is given the results to come and their number, and passes them on."""
    out = request.out
    check_folders(request)
    resources.enter_context(locked(out))

    # Settle what is to be marked, and with what.
    assignment, settings, notes = settle(request)
    options = settings.options
    environment = class_environment(assignment, out, request.environment, "environment" in request.forget)
    data = open_data(assignment, Path(options["data"]) if "data" in options else None, settings.seed)
    settings.accepted_data = data.digest if request.accept_data else settings.accepted_data
    rubric = load_rubric(assignment.rubric_file, data.real)
    only = chosen_tasks(rubric.tasks, request.tasks)
    database = resources.enter_context(open_database(out, create=True))
    pool = cache(partial(_start_pool, request, resources, assignment, environment, data, settings))
    if database.get(Scheme) is None:
        pool()  # it will be needed, and warms up while the download is read

    # Add the download and the instructor's sheets to the class.
    scheme = Scheme(
        assignment=assignment.name,
        title=rubric.title,
        data=data.name,
        source="",  # the download settles it
        tasks=rubric.tasks,
        inputs=shared_inputs(assignment, environment, rubric, data, request.isolation),
        only=only,
        manual=rubric.manual,
        late=rubric.late,
        due=parse_due(options["due"]) if "due" in options else None,
        wants_report=bool(rubric.report),
    )
    handed_out = HandedOut(
        flat_sources(assignment, solved=False), {path.name for path in data.public.glob("*")}
    )
    prefixes = repository_prefixes(database, assignment.name)
    with open_download(request.submissions, rubric, handed_out, prefixes) as download:
        cut_offs = commit_deadlines(database, download, scheme, options, request.forget)
        taken = take_download(database, download, rubric, data, settings, request.again, cut_offs)
    scheme.source, scheme.strays = taken.source, taken.strays
    records = list_class(database, taken, options, asked_for(rubric))
    check_again(request.again, records)
    deadlines = Deadlines(database, scheme, records, taken)
    deadlines.read(options, request.forget)
    with database.transaction():  # whatever is refused up to its end leaves the gradebook as it was
        for attempt in taken.added:
            database.add_attempt(attempt)
        database.put(scheme)
        database.put_students(records)
        database.decide(*deadlines.decisions)
        notes += [*taken.notes, *([] if only else deadlines.notes), *merge_sheets(database).notes]
        remember(out, settings)
    notes += record_environment(assignment, environment, out)

    # Mark what is new or has changed. Each result is stored, and its pages written, as it comes.
    machine = machine_digest(environment, rubric, data)
    waiting = to_mark(database, scheme, records, machine, request.again)
    publisher = Publisher(database)
    if waiting:
        if isinstance(local := pool(), LocalPool):
            local.prepare_for(len(waiting))
        jobs = (_job(request, database, scheme, each) for each in waiting.values())
        with closing(pool().mark(jobs)) as results:  # type: ignore[type-var]
            for result in track(results, len(waiting)):
                each = waiting[result.student]
                database.put_result(each.key(scheme), scheme.inputs_of(each.submission), machine, result)
                publisher.students(each.students)
        notes += merge_sheets(database).notes  # markers may have been at work meanwhile

    # Write the reports.
    book = publisher.whole_class()
    changes = note_changes(database, scheme.scope, book.grades)
    marked = sum(len(each.students) for each in waiting.values())
    return Summary(book, marked, changes, list(dict.fromkeys(notes)))


def _start_pool(
    request: Request,
    resources: ExitStack,
    assignment: Assignment,
    environment: Environment,
    data: DataSet,
    settings: Settings,
) -> LocalPool | ClusterPool:
    terms = assignment, data, settings.seed
    if request.scheduler is not None:
        from ..pool.cluster import ClusterPool

        return resources.enter_context(ClusterPool(request.scheduler, *terms, request.isolation, environment))
    sheets = [Path(path) for name, path in settings.options.items() if name in SHEETS]
    secrets = [request.submissions.resolve(), request.out.resolve(), *sheets]
    return resources.enter_context(LocalPool(*terms, request.jobs, request.isolation, secrets, environment))


def _job(request: Request, database: Database, scheme: Scheme, waiting: Waiting) -> Job:
    job = class_job(request.out, scheme, waiting.submission)
    job.history = database.history(waiting.key(scheme)) if waiting.is_partial else b""
    job.cpu_share = request.cpu_shares.get(job.student, 1)
    return job


def class_job(out: Path, scheme: Scheme, submission: SubmissionRecord) -> Job:
    """The gradebook keeps the details of hidden checks, and gives them only to those who ask as staff."""
    return Job(
        student=submission.submitter,
        files=code_of(out, submission.stored_as),
        tasks=tuple(scheme.only),
        reveal=True,
        hidden_bits=HIDDEN_BITS,
    )
