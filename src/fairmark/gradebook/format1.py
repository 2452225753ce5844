"""Migrating an output folder of format 1, which kept JSON files and read manual.csv afresh on every run.

This is the only module that knows that format's file names and field names.
"""

from pathlib import Path, PurePosixPath

import msgspec

from ..runtime.errors import UserError
from ..runtime.result import Result
from ..runtime.rubric import Late, ManualItem, Task
from .database import Database, ResultKey
from .decisions import Decision, RemoveStudent, SetOverride
from .merging import SheetsRead, merge_sheets
from .records import Id, Inputs, LastShown, Published, Scheme, StudentRecord, SubmissionRecord
from .store import PRIVATE, Versioned, digest, read_stored, recall, remember, stems

CLASS_LIST = "register.json"
ARCHIVE = "format-1"


class _OldStudent(msgspec.Struct, kw_only=True):
    student: str
    stem: str
    inputs: Inputs | None = None
    name: str = ""
    lms_name: str = ""
    attempt: str = ""
    report: str = ""
    report_digest: str = ""
    late_days: int = 0
    repairs: tuple[str, ...] = ()
    reviews: tuple[str, ...] = ()


class _OldClass(Versioned, kw_only=True):
    assignment: str
    title: str
    data: str
    source: str
    tasks: list[Task]
    partial: bool = False
    manual: list[ManualItem] = []
    late: Late = msgspec.field(default_factory=Late)
    wants_report: bool = False
    strays: list[str] = []
    students: list[_OldStudent] = msgspec.field(name="seats", default_factory=list)
    former: list[str] = []  # students whom a later download had dropped


class _OldResult(Versioned, kw_only=True):
    inputs: Inputs
    machine: str = ""
    result: Result


class _OldSheet(Versioned, kw_only=True):
    sheet: str = ""  # the digest of manual.csv as it was written
    out_of: dict[str, float] = {}  # what each override was out of, by a digest of it


def is_format_1(out: Path) -> bool:
    return (out / PRIVATE / CLASS_LIST).exists()


def migrate(database: Database) -> None:
    """Fill a new database, inside the caller's transaction. No file is changed."""
    private = database.out / PRIVATE
    if (old := read_stored(private / CLASS_LIST, _OldClass)) is None:
        raise UserError(f"{private / CLASS_LIST} is damaged; restore it, or mark into a new folder")
    tasks = old.tasks
    for path in sorted(private.glob("marked/*/*.json")):
        if each := read_stored(path, _OldResult):
            key = ResultKey(each.result.student, path.parent.name, each.inputs.submission)
            database.put_result(key, each.inputs, each.machine, each.result)
            if old.partial and key.scope == "all":  # the class list then has only the chosen tasks
                tasks = old.tasks + [
                    Task(t.id, t.title, t.max_marks) for t in each.result.tasks if t.id not in _ids(old.tasks)
                ]
    inputs = next((each.inputs for each in old.students if each.inputs), Inputs())
    scheme = Scheme(
        assignment=old.assignment,
        title=old.title,
        data=old.data,
        source=old.source,
        tasks=tasks,
        inputs=msgspec.structs.replace(inputs, submission=""),
        only=_ids(old.tasks) if old.partial else [],
        manual=old.manual,
        late=old.late,
        wants_report=old.wants_report,
        strays=old.strays,
    )
    former = [_OldStudent(student=student, stem=stem) for student, stem in stems(old.former).items()]
    records = [_record(each, old.source) for each in old.students + former]
    for submission in filter(None, (record.submission for record in records)):
        database.add_attempt(submission)
    database.put(scheme)
    database.put_students(records)
    shown = {each.student: LastShown(each.stem, each.attempt) for each in records}
    reports = {each.report: each.report_digest for each in old.students if each.report}
    published = Published(students=shown, stems=[each.stem for each in records], reports=reports)
    database.put(published)
    removal = RemoveStudent("It was not in the last download before the migration.")
    database.decide(*(Decision(subject=Id("student", each), action=removal) for each in old.former))
    if (standings := private / "standings.json").exists():  # its fields are the same in this format
        database.sql("REPLACE INTO state VALUES ('Standings', ?)", standings.read_bytes())
    _take_manual_sheet(database, records)
    published.last_decision = database.last_decision()
    database.put(published)


def _ids(tasks: list[Task]) -> list[str]:
    return [task.id for task in tasks]


def _record(old: _OldStudent, source: str) -> StudentRecord:
    submission = SubmissionRecord(
        submitter=old.student,
        source=source,
        code=(old.inputs or Inputs()).submission,
        code_file=digest(old.student),
        report=old.report_digest,
        report_suffix=PurePosixPath(old.report).name.removeprefix(old.stem),
        name=old.name,
        lms_name=old.lms_name,
        label=old.attempt,
        repairs=old.repairs,
        reviews=old.reviews,
        stored_late_days=old.late_days,
    )
    own, person = Id("submitter" if old.inputs else "student", old.student), Id("student", old.student)
    return StudentRecord(
        student=old.student,
        stem=old.stem,
        own=own,
        subjects=list({person: None, own: None}),
        submission=submission if old.inputs else None,
        name=old.name,
    )


def _take_manual_sheet(database: Database, records: list[StudentRecord]) -> None:
    """Format 1 passed over columns that it did not know, so they are not refused until the next edit."""
    private = database.out / PRIVATE
    offered, overrides = (
        read_stored(private / name, _OldSheet) or _OldSheet() for name in ("offered.json", "overrides.json")
    )
    database.put(SheetsRead(written=[offered.sheet]))
    merge_sheets(database, strict=False)
    for record in records:
        for override, made in database.decisions([record.own]).standing(SetOverride):
            key = digest([record.student, (round(override.marks, 2), override.reason)])
            if (out_of := overrides.out_of.get(key, made.out_of)) != made.out_of:
                database.decide(msgspec.structs.replace(made, out_of=out_of))


def put_away(out: Path) -> None:
    """Once the database holds everything, move the old records aside, and shut out older releases."""
    private = out / PRIVATE
    if settings := recall(out):
        remember(out, msgspec.structs.replace(settings, format=Versioned().format))
    (private / ARCHIVE).mkdir(exist_ok=True)
    for name in ("marked", "offered.json", "overrides.json", "standings.json", "written.json", CLASS_LIST):
        if (private / name).exists():
            (private / name).rename(private / ARCHIVE / name)
