"""Which submissions a run has to mark. This is the one place that decides it."""

from ..gradebook.book import is_removed
from ..gradebook.database import Database, ResultKey
from ..gradebook.records import Scheme, StudentRecord
from ..runtime.errors import UserError


def to_mark(
    database: Database, scheme: Scheme, records: list[StudentRecord], machine: str, again: list[str]
) -> dict[str, list[StudentRecord]]:
    """The students whose result must be made, by submitter, so that a group's work is marked once."""
    waiting: dict[str, list[StudentRecord]] = {}
    for record in records:
        if not (submission := record.submission):
            continue
        stamp = database.stamp(ResultKey(submission.submitter, scheme.scope, submission.code))
        stands = (
            stamp is not None
            and stamp.inputs == scheme.inputs_of(submission)
            and stamp.status != "error"
            and (stamp.status != "review" or stamp.machine == machine)
            and {"all", record.student, submission.submitter}.isdisjoint(again)
        )
        if not stands and not is_removed(record, database.decisions(record.subjects)):
            waiting.setdefault(submission.submitter, []).append(record)
    return waiting


def check_again(again: list[str], records: list[StudentRecord]) -> None:
    known = {each for record in records for each in (record.student, record.shared.value)}
    if unknown := set(again) - {"all", *known}:
        raise UserError(f"--again: the class has no student {min(unknown)!r}")
