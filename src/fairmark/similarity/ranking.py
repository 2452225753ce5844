"""Which pairs share the most code that is rare in the class."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

NEAR_COPY = 0.8  # submissions that share this much of their traits count as one when judging what is rare
FEW_TRAITS = 20  # about four statements: less than this cannot be a whole match, however rare
AS_CLOSE = 0.95  # a third submission belongs with a pair if it reaches this share of the pair's score


@dataclass(frozen=True)
class Pair:
    """Positions in the list of submissions. `first` is always a student of this class."""

    first: int
    second: int
    score: float
    also: list[int]


@dataclass(frozen=True)
class Ranking:
    pairs: list[Pair]  # the most alike first
    typical: float  # the median over the class of each student's highest score


def rank(traits: Iterable[Sequence[int]], students: int) -> Ranking:
    """Rank submissions, given the distinct traits of each. The first `students` are this class's.

    The rest, such as the reference, are compared with those alone. A pair is left out when stronger pairs
    already connect the two, so forty copies of one source make forty pairs, not 780.
    """
    scores = _scores(_incidence(traits))
    scores[students:, students:] = 0
    np.fill_diagonal(scores, 0)
    strength = np.triu(scores)
    strength[:, students:] *= 1.001  # in a tie, the older source is the better explanation
    tree = minimum_spanning_tree(sparse.csr_array(-strength)).tocoo()
    pairs = []
    for first, second in sorted(map(sorted, zip(tree.row.tolist(), tree.col.tolist(), strict=True))):
        score = float(scores[first, second])
        with_both = np.minimum(scores[first], scores[second]) >= AS_CLOSE * score
        pairs.append(Pair(first, second, score, np.flatnonzero(with_both).tolist()))
    pairs.sort(key=lambda pair: -pair.score)
    return Ranking(pairs, float(np.median(scores[:students].max(axis=1))) if students else 0)


def _incidence(traits: Iterable[Sequence[int]]) -> sparse.csr_array:
    """(submission, trait): 1 where the submission has the trait."""
    rows = [np.array(row, dtype=np.int64) for row in traits]
    distinct, columns = np.unique(np.concatenate(rows), return_inverse=True)
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(rows), len(distinct)))


def _scores(has: sparse.csr_array) -> np.ndarray:
    """(submission, submission): the share of the smaller one's traits, by rarity, that both have."""
    counts = has.sum(axis=1)
    near_copies = (has @ has.T).toarray() >= NEAR_COPY * np.maximum.outer(counts, counts)
    votes = (counts > 0) / near_copies.sum(axis=1)
    # A trait weighs the same in one submission as in two, or the evidence would count against itself.
    rarest = np.log(votes.sum() + 2)
    rarity = rarest - np.log(np.maximum(has.T @ votes - 1, 1))
    shared = (has.multiply(rarity).tocsr() @ has.T).toarray()
    sizes = shared.diagonal()
    # Two students who each wrote one obvious line are not a match, so a small submission counts as larger.
    usual = np.median(sizes[sizes > 0]) if sizes.any() else 0
    sizes = np.maximum(sizes, max(usual / 2, FEW_TRAITS * rarest))
    shared /= np.minimum.outer(sizes, sizes)
    return shared.round(4)
