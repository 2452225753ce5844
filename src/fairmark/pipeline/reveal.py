"""Gives a marked class the details of its hidden checks, and retires the seed that they were drawn from."""

from datetime import UTC, datetime
from pathlib import Path

from ..course.seed import retire
from ..gradebook.book import load_gradebook, open_database
from ..gradebook.database import Database
from ..gradebook.decisions import current_user
from ..gradebook.late import own_due
from ..gradebook.records import Revealed, Scheme
from ..gradebook.store import SETTINGS, locked, recall
from ..gradebook.totals import Grade
from ..runtime.errors import UserError
from .publish import Publisher


def reveal_hidden_checks(out: Path, *, early: bool) -> list[str]:
    """Gives what to tell the instructor. With `early`, a deadline that is still to come does not stop it."""
    with open_database(out) as database, locked(out):
        book, settings = load_gradebook(database), recall(out)
        if settings is None:
            raise UserError(f"{out} has lost its {SETTINGS}, so its seed cannot be retired; restore it")
        if not book.revealed:
            if not early:
                _refuse_before_deadline(database, book.grades)
            retire(settings.seed, settings.assignment)  # first, so that a killed run has revealed nothing
            known = database.latest_attempts()
            attempts = {
                submitter: [each.attempt for each in database.attempts(submitter)] for submitter in known
            }
            with database.transaction():
                database.put(Revealed(author=current_user(), time=datetime.now(UTC), attempts=attempts))
        book = Publisher(database).whole_class()
        lines = [
            f"The pages in {out / 'feedback'} now show the details of hidden checks. Hand them out again.",
            "The seed is retired: this folder keeps it for regrades, and a new class gets other inputs.",
        ]
        if any(map(_lacks_details, book.grades)):
            lines.append("Some results were stored without those details. `mark --again all` adds them.")
        return lines


def _refuse_before_deadline(database: Database, grades: list[Grade]) -> None:
    scheme = database.get(Scheme)
    if not (scheme and scheme.due):
        return
    dues = {g.student: own_due(scheme.due, database.decisions(g.record.subjects)) for g in grades if g.record}
    student = max(dues, key=dues.__getitem__, default="")
    if (due := dues.get(student, scheme.due.local)) > datetime.now(UTC):
        whose = "the class's work" if due == scheme.due.local else f"the work of {student!r}"
        raise UserError(f"{whose} is not due until {due.isoformat(' ', 'minutes')}; wait, or give --early")


def _lacks_details(grade: Grade) -> bool:
    return any(
        check.hidden and check.outcome == "failed" and not check.message for check in grade.result.checks
    )
