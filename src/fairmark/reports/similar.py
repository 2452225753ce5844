"""What other pages need to know of the last comparison for similarity."""

from datetime import datetime
from pathlib import Path

import msgspec

from ..gradebook.store import Versioned, digest, read_stored
from ..gradebook.totals import Grade, Gradebook

FOLDER = "similarity"
SUMMARY = "summary.json"


class SimilarPair(msgspec.Struct):
    place: int  # which is also the name of its page
    score: float
    ids: tuple[str, str]


class SimilaritySummary(Versioned, kw_only=True):
    time: datetime
    compared: str  # the `class_digest` at that time
    pairs: list[SimilarPair]
    options: list[str] = []  # of the command, so that the desk can compare again in the same way

    def grades_in(self, book: Gradebook) -> dict[str, Grade]:
        """Those who are still in the class, by the ids that the pairs have."""
        return {compared_as(grade): grade for grade in book.grades}

    def is_current(self, book: Gradebook) -> bool:
        return self.compared == class_digest(book)


def compared_as(grade: Grade) -> str:
    """A group's work is compared once, under the group's name."""
    return grade.group or grade.student


def class_digest(book: Gradebook) -> str:
    submissions = ((grade.student, grade.record and grade.record.submission) for grade in book.grades)
    return digest(sorted((student, each.code) for student, each in submissions if each))


def last_comparison(out: Path) -> SimilaritySummary | None:
    return read_stored(out / FOLDER / SUMMARY, SimilaritySummary)
