"""Opening an output folder's gradebook, and reading grades from it."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

from ..runtime.errors import UserError
from ..runtime.result import Result, rounded
from .database import FILE, Database, ResultKey
from .decisions import Decisions, RemoveStudent, SetMark
from .format1 import is_format_1, migrate, put_away
from .manual import write_sheet
from .merging import SheetsRead
from .records import Revealed, Scheme, StudentRecord
from .store import PRIVATE
from .totals import Grade, Gradebook, grade_of, maximum

UNFINISHED = "It has not been marked yet; run `fairmark mark` again."


def open_database(out: Path, *, create: bool = False, migrate_in_memory: bool = False) -> Database:
    """A folder of format 1 is migrated, or with `migrate_in_memory` is read and left as it is."""
    is_old, exists = is_format_1(out), (out / PRIVATE / FILE).exists()
    if not (create or is_old or exists):
        raise UserError(f"{out} holds no marks; give the folder that `fairmark mark --out` wrote")
    in_memory = migrate_in_memory and not exists
    database = Database(out, in_memory=in_memory)
    with ExitStack() as on_failure:
        on_failure.enter_context(database)
        if not database.format:
            with database.transaction():
                if not database.format:  # another process may have come first
                    database.create_tables()
                    if is_old:
                        migrate(database)
        if is_old and not migrate_in_memory:
            put_away(out)
        on_failure.pop_all()
    return database


def is_removed(record: StudentRecord, decisions: Decisions) -> bool:
    """Work that is handed in after a removal brings the student back."""
    return any(made.attempt == record.attempt for _, made in decisions.standing(RemoveStudent))


class GradeReader:
    """Grades students by the scheme as it is now. It is cheap to make, so make one for each use."""

    def __init__(self, database: Database) -> None:
        if (scheme := database.get(Scheme)) is None:
            raise UserError(f"{database.out} holds no marks yet; run `fairmark mark` again")
        self.database, self.scheme, self.revealed = database, scheme, database.get(Revealed)
        topics = (SetMark(item.id, 0).topic for item in scheme.manual)
        self.manual_in_play = not scheme.only and database.any_stands(SetMark, topics)

    def heading(self) -> Gradebook:
        """The gradebook without its grades."""
        scheme = self.scheme
        return Gradebook(
            assignment=scheme.assignment,
            title=scheme.title,
            data=scheme.data,
            source=scheme.source,
            tasks=scheme.marked_tasks,
            manual_items=scheme.manual,
            manual_in_play=self.manual_in_play,
            partial=bool(scheme.only),
            revealed=self.revealed is not None,
            strays=scheme.strays,
        )

    def grade(self, record: StudentRecord) -> Grade | None:
        """None for a student who has been removed."""
        decisions = self.database.decisions(record.subjects)
        if is_removed(record, decisions):
            return None
        submission = decisions.as_marked(record)
        key = ResultKey(submission.submitter, self.scheme.scope, submission.code) if submission else None
        stamp = self.database.stamp(key) if key else None
        if not (submission and stamp and stamp.inputs == self.scheme.inputs_of(submission)):
            key = stamp = None
        load = partial(self._result, record, key)
        grade = grade_of(self.scheme, record, load, decisions, self.manual_in_play, self.revealed)
        grade.result_key = key
        grade.result_digest = stamp.digest if stamp else ""
        grade.is_pending = bool(submission) and not stamp
        return grade

    def _result(self, record: StudentRecord, key: ResultKey | None) -> Result:
        if key:
            result = self.database.result(key, reveal=self.revealed is not None)
            result.student = record.student  # a group's result is each member's
            return result
        return Result(
            student=record.student,
            status="error" if record.submission else "missing",
            total=None,
            max=rounded(maximum([*self.scheme.marked_tasks])),
            reviews=[UNFINISHED] if record.submission else [],
            assignment=self.scheme.assignment,
            data=self.scheme.data,
        )


def load_gradebook(database: Database, *, finished: bool = True) -> Gradebook:
    """Every student's grade. Their results can be read for as long as the database is open."""
    with database.snapshot():
        reader = GradeReader(database)
        book = reader.heading()
        book.refused_rows = (database.get(SheetsRead) or SheetsRead()).faults
        book.grades = [grade for record in database.students() if (grade := reader.grade(record))]
    if finished and any(grade.is_pending for grade in book.grades):
        raise UserError(f"the marking in {database.out} is not finished; run `fairmark mark` again")
    return book


def manual_sheet(database: Database, book: Gradebook) -> bytes:
    """A sheet for markers, with every decision that stands."""
    rows = [(g.record, database.decisions(g.record.subjects), g.reviews) for g in book.grades if g.record]
    return write_sheet(book.manual_items, rows)
