"""Which submissions a run has to mark, whole or in part. This is the one place that decides it."""

from dataclasses import dataclass

import msgspec

from ..gradebook.book import is_removed
from ..gradebook.database import Database, ResultKey
from ..gradebook.records import Scheme, StudentRecord, SubmissionRecord
from ..runtime.errors import UserError


@dataclass
class Waiting:
    submission: SubmissionRecord  # with a marker's repair, if it has one
    students: list[StudentRecord]
    is_partial: bool = True  # whether only the checks have changed, so that those which have not need not run

    def key(self, scheme: Scheme) -> ResultKey:
        return ResultKey(self.submission.submitter, scheme.scope, self.submission.code)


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
        wanted = scheme.inputs_of(submission)
        is_sound = (
            stamp is not None
            and msgspec.structs.replace(stamp.inputs, checks=wanted.checks) == wanted
            and stamp.status != "error"
            and (stamp.status != "review" or stamp.machine == machine)
            and {"all", record.student, submission.submitter}.isdisjoint(again)
        )
        if not (stamp and is_sound and stamp.inputs == wanted) and not is_removed(record, decisions):
            entry = waiting.setdefault(submission.submitter, Waiting(submission, []))
            entry.students.append(record)
            entry.is_partial &= is_sound
    return waiting


def check_again(again: list[str], records: list[StudentRecord]) -> None:
    known = {each for record in records for each in (record.student, record.shared.value)}
    if unknown := set(again) - {"all", *known}:
        raise UserError(f"--again: the class has no student {min(unknown)!r}")
