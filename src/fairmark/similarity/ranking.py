"""Which pairs share the most code that is rare in the class."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .overlap import TraitTable

NEAR_COPY = 0.8  # submissions that share this much of their traits count as one when judging what is rare
FEW_TRAITS = 20  # about four statements: less than this cannot be a whole match, however rare
AS_CLOSE = 0.95  # a third submission belongs with a pair if it reaches this share of the pair's score
MOST_NAMED = 50
SCALE = 10_000  # scores are kept to four places, as small integers, since there is one for every pair


@dataclass(frozen=True)
class Pair:
    """Positions in the list of submissions. `first` is always a student of this class."""

    first: int
    second: int
    score: float
    also: list[int]  # the first few of the other submissions that are as close to both
    others: int  # how many of those there are


@dataclass(frozen=True)
class Ranking:
    pairs: list[Pair]  # the most alike first
    typical: float  # the median over the class of each student's highest score


def rank(traits: Iterable[Sequence[int]], students: int) -> Ranking:
    """Rank submissions, given the distinct traits of each. The first `students` are this class's.

    The rest, such as the reference, are compared with those alone. A pair is left out when stronger pairs
    already connect the two, so forty copies of one source make forty pairs, not 780.
    """
    scores = _scores(TraitTable(traits))
    scores[students:, students:] = 0
    np.fill_diagonal(scores, 0)
    pairs = []
    for first, second in sorted(map(sorted, _strongest_links(scores, students))):
        score = int(scores[first, second])
        with_both = np.minimum(scores[first], scores[second]) >= AS_CLOSE * score
        also = np.flatnonzero(with_both)
        pairs.append(Pair(first, second, score / SCALE, also[:MOST_NAMED].tolist(), len(also)))
    pairs.sort(key=lambda pair: -pair.score)
    return Ranking(pairs, float(np.median(scores[:students].max(axis=1))) / SCALE if students else 0)


def _scores(table: TraitTable) -> np.ndarray:
    """(submission, submission): the share of the smaller one's traits, by rarity, that both have."""
    ones = np.ones(table.trait_count)
    counts = table.sum_by_submission(ones)
    near_copies = np.empty(len(counts))
    for rows, shared in table.shared(ones):
        near_copies[rows] = (shared >= NEAR_COPY * np.maximum.outer(counts[rows], counts)).sum(axis=1)
    votes = (counts > 0) / near_copies
    # A trait weighs the same in one submission as in two, or the evidence would count against itself.
    rarest = np.log(votes.sum() + 2)
    rarity = rarest - np.log(np.maximum(table.sum_by_trait(votes) - 1, 1))
    sizes = table.sum_by_submission(rarity)
    # Two students who each wrote one obvious line are not a match, so a small submission counts as larger.
    usual = np.median(sizes[sizes > 0]) if sizes.any() else 0
    sizes = np.maximum(sizes, max(usual / 2, FEW_TRAITS * rarest))
    scores = np.empty((len(sizes), len(sizes)), np.uint16)
    for rows, shared in table.shared(rarity):
        scores[rows] = np.rint(SCALE * shared / np.minimum.outer(sizes[rows], sizes))
    return scores


def _strongest_links(scores: np.ndarray, students: int) -> Iterator[tuple[int, int]]:
    """The pairs of a maximum spanning forest, by Prim's algorithm."""
    is_older = np.arange(len(scores)) >= students
    waiting = np.ones(len(scores), bool)
    strength, partner = np.zeros(len(scores)), np.zeros(len(scores), int)
    while waiting.any():
        joining = int(np.where(waiting, strength, -1).argmax())
        waiting[joining] = False
        if strength[joining]:
            yield joining, int(partner[joining])
        # In a tie, the older source is the better explanation.
        offered = scores[joining] * np.where(is_older | is_older[joining], 1.001, 1)
        better = offered > strength
        strength[better], partner[better] = offered[better], joining
