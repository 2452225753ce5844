"""Whose marks a run moved, and why."""

from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from ..gradebook.database import Database
from ..gradebook.records import Inputs
from ..gradebook.totals import Grade
from ..runtime.result import Status

CAUSES = {
    "submission": "a new submission",
    "checks": "changed checks",
    "data": "changed data",
    "versions": "other library versions",
    "isolation": "other isolation",
}


class Standing(msgspec.Struct, kw_only=True, omit_defaults=True):
    status: Status
    total: float | None
    max: float
    inputs: Inputs | None = None
    tasks: dict[str, float | None] = {}
    late_days: int = 0
    penalty: float = 0
    manual: list[float | None] = []
    override: float | None = None
    adjusted: dict[str, float] = {}
    repair: str = ""


class Standings(msgspec.Struct, kw_only=True):
    """As the last run to finish left them, by scope and then by student."""

    scopes: dict[str, dict[str, Standing]] = {}


@dataclass(frozen=True)
class Change:
    student: str
    before: Standing | None
    after: Standing | None
    why: str


def note_changes(database: Database, scope: str, grades: list[Grade]) -> list[Change]:
    """What has moved since the last call. On a first run, nothing has."""
    stored = database.get(Standings) or Standings()
    now = {grade.student: _standing(grade) for grade in grades}
    then = stored.scopes.get(scope, now)
    stored.scopes[scope] = now
    database.put(stored)
    pairs = ((student, then.get(student), now.get(student)) for student in now | then)
    return [
        Change(student, old, new, "; ".join(_reasons(old, new)) or "what there is to review has changed")
        for student, old, new in pairs
        if _shown(old) != _shown(new)
    ]


def _standing(grade: Grade) -> Standing:
    return Standing(
        status=grade.status,
        total=grade.total,
        max=grade.max,
        inputs=grade.inputs,
        tasks=grade.task_marks,
        late_days=grade.late_days,
        penalty=grade.penalty,
        manual=[mark.marks for mark in grade.manual],
        override=grade.override.marks if grade.override else None,
        adjusted={each.id: each.after for each in grade.adjustments},
        repair=str(grade.repair or ""),
    )


def _shown(standing: Standing | None) -> object:
    return standing and (standing.status, standing.total, standing.max, standing.tasks)


def _reasons(old: Standing | None, new: Standing | None) -> Iterator[str]:
    if new is None or (old and old.inputs and not new.inputs):
        yield "no longer in the class" if new is None else "no longer in that group"
        return
    if old is None or (new.inputs and not old.inputs):
        yield "new in the download" if new.inputs else "new on the roster"
        return
    causes = [
        cause
        for name, cause in CAUSES.items()
        if getattr(old.inputs, name, None) != getattr(new.inputs, name, None)
    ]
    if old.repair != new.repair:
        causes = ["a repair", *(cause for cause in causes if cause != CAUSES["submission"])]
    causes += ["an adjustment"] * (old.adjusted != new.adjusted)
    moved = [task for task in new.tasks | old.tasks if old.tasks.get(task) != new.tasks.get(task)]
    if moved:
        which = ", ".join(moved) if len(moved) <= 6 else f"{', '.join(moved[:5])} and {len(moved) - 5} more"
        yield f"{' and '.join(causes) or 'marking again'} moved task{'s' if moved[1:] else ''} {which}"
    elif causes:
        yield " and ".join(causes)
    if old.late_days != new.late_days:
        yield f"days late went from {old.late_days} to {new.late_days}"
    elif (
        old.penalty != new.penalty and not moved and old.manual == new.manual and old.override == new.override
    ):
        yield "the late policy changed"
    if old.manual != new.manual:
        yield "manual marks changed" if old.manual else "manual marks now count"
    if old.override != new.override:
        yield "an override" if new.override is not None else "the override was removed"
