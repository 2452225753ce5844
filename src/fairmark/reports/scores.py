"""The scores that checks record, such as an accuracy, with each student's rank."""

from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

from ..gradebook.totals import Grade, Gradebook


class RankedScore(NamedTuple):
    rank: int  # 1 is the highest, and equal scores share a rank
    grade: Grade
    score: float


def rankings(book: Gradebook) -> dict[str, list[RankedScore]]:
    """For each score's name, the students who have one, the highest first."""
    found: dict[str, list[tuple[Grade, float]]] = defaultdict(list)
    for grade in book.grades:
        for name, score in grade.result.scores.items():
            found[name].append((grade, score))
    return {name: _ranked(scores) for name, scores in found.items()}


def _ranked(scores: list[tuple[Grade, float]]) -> list[RankedScore]:
    rising = sorted(score for _, score in scores)
    ranked = (RankedScore(len(rising) - bisect_right(rising, s) + 1, grade, s) for grade, s in scores)
    return sorted(ranked, key=lambda each: each.rank)
