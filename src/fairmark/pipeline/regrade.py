"""Which submissions a run has to mark. This is the one place that decides it."""

from typing import NamedTuple

from ..gradebook.book import is_removed
from ..gradebook.database import Database, ResultKey
from ..gradebook.records import Scheme, StudentRecord, SubmissionRecord
from ..runtime.errors import UserError


class Waiting(NamedTuple):
    submission: SubmissionRecord  # with a marker's repair, if it has one
    students: list[StudentRecord]


def to_mark(
    database: Database, scheme: Scheme, records: list[StudentRecord], machine: str, again: list[str]
) -> dict[str, Waiting]:
    """The students whose result must be made, by submitter, so that a group's work is marked once."""
    waiting: dict[str, Waiting] = {}
    for record in records:
        decisions = database.decisions(record.subjects)
        if not (submission := decisions.as_marked(record)):
            continue
        stamp = database.stamp(ResultKey(submission.submitter, scheme.scope, submission.code))
        stands = (
            stamp is not None
            and stamp.inputs == scheme.inputs_of(submission)
            and stamp.status != "error"
            and (stamp.status != "review" or stamp.machine == machine)
            and {"all", record.student, submission.submitter}.isdisjoint(again)
        )
        if not stands and not is_removed(record, decisions):
            waiting.setdefault(submission.submitter, Waiting(submission, [])).students.append(record)
    return waiting


def check_again(again: list[str], records: list[StudentRecord]) -> None:
    known = {each for record in records for each in (record.student, record.shared.value)}
    if unknown := set(again) - {"all", *known}:
        raise UserError(f"--again: the class has no student {min(unknown)!r}")
