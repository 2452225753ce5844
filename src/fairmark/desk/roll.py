"""The class as the desk knows it: each student under a number that says nothing of who they are."""

import random
from collections import Counter
from typing import NamedTuple

from ..gradebook.book import GradeReader, is_removed
from ..gradebook.database import Database
from ..gradebook.decisions import RemoveStudent
from ..gradebook.records import Id, Scheme, StudentRecord

_STATE = """SELECT (SELECT value FROM state WHERE name = 'Scheme'),
    (SELECT group_concat(record) FROM students), (SELECT max(number) FROM decisions WHERE topic = ?)"""


class Work(NamedTuple):
    """One submission to mark by hand. A group has one, under the number of its first member."""

    subjects: list[Id]
    attempt: str


class Roll:
    def __init__(self, database: Database, state: tuple) -> None:
        self.state = state
        self.scheme: Scheme = GradeReader(database).scheme
        removed = {each.subject for each in database.standing(RemoveStudent)}
        records = [
            each
            for each in database.students()
            if removed.isdisjoint(each.subjects) or not is_removed(each, database.decisions(each.subjects))
        ]
        self.numbers = _numbers(database, records)
        self.records = dict(sorted((self.numbers[each.student], each) for each in records))
        self.group_sizes = Counter(each.shared for each in records)
        self.first_member = {each.shared: n for n, each in reversed(self.records.items())}
        self.work = {
            number: Work(each.subjects, each.attempt)
            for number, each in self.records.items()
            if each.submission and self.first_member[each.shared] == number
        }
        self.work_of: dict[Id, list[int]] = {}
        for number, work in self.work.items():
            for subject in work.subjects:
                self.work_of.setdefault(subject, []).append(number)


def current_roll(database: Database, last: Roll | None) -> Roll:
    """`last` again, unless `mark` or a removal has changed the class since."""
    [state] = database.sql(_STATE, RemoveStudent().topic)
    return last if last and last.state == state else Roll(database, state)


def _numbers(database: Database, records: list[StudentRecord]) -> dict[str, int]:
    """Newcomers get the next numbers, in a shuffled order, and keep them."""
    query = "SELECT student, number FROM aliases"
    if new := list({each.student for each in records} - dict(database.sql(query)).keys()):
        random.shuffle(new)
        with database.transaction():
            for student in new:
                database.sql("INSERT OR IGNORE INTO aliases VALUES (NULL, ?)", student)
    return dict(database.sql(query))
