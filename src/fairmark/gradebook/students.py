"""What the commands that name one student do: list their history, or remove them."""

from collections.abc import Iterator
from pathlib import Path

from ..files import write_atomically
from ..runtime.errors import UserError
from ..sheets import Ids
from .book import is_removed
from .database import Database
from .decisions import Decision, RemoveStudent, Withdraw
from .records import StudentRecord, SubmissionRecord
from .store import code_of, report_file


def find_student(database: Database, text: str) -> StudentRecord:
    """By an id as a person typed it."""
    records = {record.student: record for record in database.students()}
    try:
        student = Ids(records).find(text)
    except ValueError as error:
        raise UserError(str(error)) from None
    if student is None:
        raise UserError(f"the class has no student {text!r}")
    return records[student]


def remove_student(database: Database, student: str, reason: str = "", *, undo: bool = False) -> None:
    record, removal = find_student(database, student), RemoveStudent(reason)
    if undo and not is_removed(record, database.decisions(record.subjects)):
        raise UserError(f"{record.student} has not been removed")
    action = Withdraw(removal.topic) if undo else removal
    database.decide(Decision(subject=record.own, action=action, attempt=record.attempt))


def history_lines(database: Database, record: StudentRecord) -> Iterator[str]:
    attempts = _attempts(database, record)
    numbers = {each.attempt: number for number, each in enumerate(attempts, 1)}
    for number, each in enumerate(attempts, 1):
        origin = f", from {each.origin}" if each.origin else ""
        yield f"Attempt {number}: {each.label}{origin}{' (marked)' * (each.attempt == record.attempt)}"
    if not attempts:
        yield "Nothing has been handed in."
    decisions = database.decisions(record.subjects)
    for made in decisions.log:
        about = f", on attempt {numbers[made.attempt]}" if made.attempt in numbers else ""
        out_of = f" out of {made.out_of:g}" if made.out_of is not None else ""
        replaced = "" if decisions.latest[made.action.topic] is made else " (replaced)"
        when = made.time.astimezone().strftime("%Y-%m-%d %H:%M")
        yield f"{when}, {made.origin}{about}. {made.action.topic}: {made.action}{out_of}{replaced}"


def write_attempts(database: Database, record: StudentRecord, folder: Path) -> None:
    """Each attempt goes into a folder named by its number."""
    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"{folder} holds other files; give a new folder")
    for number, attempt in enumerate(_attempts(database, record), 1):
        files = code_of(database.out, attempt.stored_as)
        if attempt.report and (report := report_file(database.out, attempt.report)).exists():
            files[f"report{attempt.report_suffix}"] = report.read_bytes()
        for name, content in files.items():
            write_atomically(folder / str(number) / name, content)


def _attempts(database: Database, record: StudentRecord) -> list[SubmissionRecord]:
    return database.attempts(record.submission.submitter) if record.submission else []
