"""One manual item across the class: its rubric items, and the marks that they add up to."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from statistics import fmean
from typing import ClassVar, NamedTuple
from weakref import WeakKeyDictionary

import msgspec

from ..gradebook.database import Database
from ..gradebook.decisions import Decision, DefineItem, RubricItem, SetMark, Withdraw
from ..gradebook.records import WHOLE_CLASS, Id
from ..runtime.rubric import ManualItem, exact
from .roll import Roll

FULL_MARKS, NO_ANSWER = "full", "none"  # the ids of the items that every question starts with

# One row comes back, since Python's sqlite3 takes turns with other threads at every row.
_LATEST = """SELECT json_group_array(
        json_array(number, json_array(subject_kind, subject), json(action), attempt, out_of, author))
    FROM (SELECT max(number), * FROM decisions WHERE topic = ? AND number > ?
        GROUP BY subject_kind, subject)"""


class GivenMark(NamedTuple):
    """The last decision on one subject's mark."""

    number: int
    subject: Id
    action: SetMark | Withdraw
    attempt: str
    out_of: float | None
    author: str

    @property
    def item_ids(self) -> list[str]:
        return [each.id for each in self.action.items] if isinstance(self.action, SetMark) else []


_GIVEN = msgspec.json.Decoder(list[GivenMark])


def rubric_items(database: Database, question: ManualItem) -> list[RubricItem]:
    """In the order in which they were added, after the two that every question starts with."""
    starters = RubricItem(FULL_MARKS, "Full marks", question.marks), RubricItem(NO_ANSWER, "No answer", 0)
    items: dict[str, RubricItem | None] = {each.id: each for each in starters}
    for defined, _ in database.decisions([WHOLE_CLASS]).standing(DefineItem):
        if defined.question == question.id:
            items[defined.item.id] = None if defined.is_deleted else defined.item
    return list(filter(None, items.values()))


def with_item(ids: set[str], added: RubricItem, items: Sequence[RubricItem]) -> set[str]:
    """The ids that an answer has once `added` is applied. It replaces those that it contradicts."""
    if added.id == NO_ANSWER:
        return {added.id}
    contradicted = {NO_ANSWER}
    if not added.deducts and added.marks:
        gives = {each.id for each in items if each.marks and not each.deducts}
        contradicted |= gives if added.id == FULL_MARKS else {FULL_MARKS}
    return ids - contradicted | {added.id}


def starting_marks(question: ManualItem, items: Sequence[RubricItem]) -> Fraction:
    """Items that give marks count up from 0. Deductions alone count down from full marks."""
    return exact(question.marks) if items and all(each.deducts for each in items) else Fraction(0)


def sum_of(question: ManualItem, items: Sequence[RubricItem]) -> Fraction:
    """What is given is capped first, so that a deduction always costs what it says."""
    given = starting_marks(question, items) + sum(exact(each.marks) for each in items if not each.deducts)
    taken = sum(exact(each.marks) for each in items if each.deducts)
    return max(Fraction(0), min(given, exact(question.marks)) - taken)


def mark_with(question: ManualItem, items: Sequence[RubricItem], extra: float, marker: str) -> SetMark:
    marks = max(Fraction(0), min(sum_of(question, items) + exact(extra), exact(question.marks)))
    return SetMark(question.id, float(marks), tuple(items), extra, marker)


class QuestionMarks:
    """Everyone's mark for one question at one moment, by the student's number.

    Every key that a marker presses needs one, so each starts from the last and reads only what is new.
    """

    _last: ClassVar[WeakKeyDictionary[Roll, dict[str, QuestionMarks]]] = WeakKeyDictionary()

    def __init__(self, database: Database, roll: Roll, question: ManualItem) -> None:
        self.database, self.question = database, question
        known = self._last.setdefault(roll, {})
        last = known.get(question.id)
        self.read_up_to: int = last.read_up_to if last else 0
        self.latest: dict[Id, GivenMark] = last.latest.copy() if last else {}
        self.given: dict[int, SetMark] = last.given.copy() if last else {}
        self.markers: dict[int, str] = last.markers.copy() if last else {}
        self.holders: Counter[str] = last.holders.copy() if last else Counter()  # marks, by rubric item
        [(rows,)] = database.sql(_LATEST, SetMark(question.id, 0).topic, self.read_up_to)
        for new in _GIVEN.decode(rows):
            self._take(new, roll)
        # An answer is unmarked again when its attempt or the maximum has changed.
        self.unmarked = [number for number in roll.work if number not in self.given]
        if not database.connection.in_transaction:  # what may yet be rolled back is not built on
            known[question.id] = self

    def _take(self, new: GivenMark, roll: Roll) -> None:
        self.holders.update(new.item_ids)
        self.holders.subtract(self.latest[new.subject].item_ids if new.subject in self.latest else [])
        self.latest[new.subject], self.read_up_to = new, max(self.read_up_to, new.number)
        for number in roll.work_of.get(new.subject, ()):
            work = roll.work[number]
            last = max(filter(None, map(self.latest.get, work.subjects)))
            is_fitting = last.attempt == work.attempt and last.out_of in (None, self.question.marks)
            if is_fitting and isinstance(last.action, SetMark):
                self.given[number], self.markers[number] = last.action, last.action.marker or last.author
            elif number in self.given:
                del self.given[number], self.markers[number]

    @property
    def mean(self) -> float | None:
        return fmean(each.marks for each in self.given.values()) if self.given else None

    def by_marker(self) -> dict[str, tuple[int, float]]:
        """How many answers each has marked, and their mean."""
        marks = defaultdict(list)
        for number, mark in self.given.items():
            marks[self.markers[number]].append(mark.marks)
        return {name: (len(given), fmean(given)) for name, given in sorted(marks.items())}

    def follow_items(self, author: str) -> int:
        """Give again each mark whose rubric items have changed, and say how many there were.

        It stays the first marker's, and about the same attempt. A dispute of it stays open.
        """
        current = {each.id: each for each in rubric_items(self.database, self.question)}
        changed = 0
        for given in self.latest.values():
            if not isinstance(old := given.action, SetMark):
                continue
            if (items := tuple(current.get(each.id, each) for each in old.items)) == old.items:
                continue
            disputes = self.database.decisions([given.subject]).open_disputes()
            again = Decision(
                subject=given.subject,
                action=mark_with(self.question, items, old.extra, old.marker),
                attempt=given.attempt,
                out_of=given.out_of,
                author=author,
                source="a change to a rubric item",
            )
            self.database.decide(again, *(made for each, made in disputes if each.of == old.topic))
            changed += 1
        return changed
