"""Undoing a marker's last change. The log is only added to, so what stood before is decided again."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec

from ..gradebook.database import Database
from ..gradebook.decisions import AnyAction, Decision, SetMark, Withdraw
from ..gradebook.records import Id
from ..runtime.errors import UserError
from .markers import Marker
from .questions import QuestionMarks, rubric_items
from .roll import Roll


class UndoEntry(NamedTuple):
    id: int
    first: int  # the numbers of its first and last decisions
    last: int
    label: str
    address: str  # of the page that shows it, after the link's secret


def decide_undoably(
    database: Database, marker: Marker, decisions: Sequence[Decision], label: str, address: str
) -> None:
    with database.transaction():
        first = database.last_decision() + 1
        database.decide(*decisions)
        values = marker.id, first, database.last_decision(), label, address
        database.sql("INSERT INTO undo VALUES (NULL, ?, ?, ?, ?, ?)", *values)


def undo_last(database: Database, roll: Roll, marker: Marker) -> tuple[UndoEntry, list[Id]]:
    """Gives the change and whom it was about. One that cannot be undone is refused once, and then passed."""
    query = "SELECT id, first, last, label, address FROM undo WHERE marker = ? ORDER BY id DESC LIMIT 1"
    entry = None
    try:
        with database.transaction():
            if not (rows := database.sql(query, marker.id)):
                raise UserError("You have nothing to undo.")
            entry = UndoEntry(*rows[0])
            database.sql("DELETE FROM undo WHERE id = ?", entry.id)
            return entry, _restore(database, roll, marker, entry)
    except UserError:
        if entry:
            with database.transaction():
                database.sql("DELETE FROM undo WHERE id = ?", entry.id)
        raise


def _restore(database: Database, roll: Roll, marker: Marker, entry: UndoEntry) -> list[Id]:
    query = "SELECT number, subject_kind, subject, topic FROM decisions WHERE number BETWEEN ? AND ?"
    rows = database.sql(query, entry.first, entry.last)
    signed = {"author": marker.name, "time": datetime.now(UTC), "source": "an undo"}
    for number, kind, subject, topic in reversed(rows):
        log = database.decisions([Id(kind, subject)]).on(topic)
        *before, own = [each for each in log if each.number <= number]
        if _essence(log[-1].action) != _essence(own.action):
            raise UserError(f"{log[-1].author} has since changed {entry.label}, so that was not undone.")
        earlier = before[-1] if before else msgspec.structs.replace(own, action=Withdraw(topic))
        database.decide(msgspec.structs.replace(earlier, **signed))
    for question in roll.scheme.manual:
        marks = QuestionMarks(database, roll, question)
        gone = (+marks.holders).keys() - {each.id for each in rubric_items(database, question)}
        if any(topic == f"rubric item {each} of {question.id}" for each in gone for *_, topic in rows):
            raise UserError(f"Other answers now have {entry.label}, so that was not undone.")
        marks.follow_items(marker.name)
    return [Id(kind, subject) for _, kind, subject, _ in rows]


def _essence(action: AnyAction) -> object:
    """A mark is the same decision after the value of one of its rubric items has changed."""
    if isinstance(action, SetMark) and action.items:
        return [each.id for each in action.items], action.extra
    return action
