"""Which submission has which trait, and how much each pair has in common, in little memory."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

COMMON = 1 / 16  # a trait that more of the class has is counted by a matrix product, and a rarer by list
BLOCK = 128  # the rows that are worked on at once


class TraitTable:
    def __init__(self, traits: Iterable[Sequence[int]]) -> None:
        """`traits` gives the distinct traits of each submission. They are renumbered from 0."""
        rows = [np.array(row, dtype=np.int64) for row in traits]
        distinct, self.holder_counts = np.unique(np.concatenate(rows), return_counts=True)
        self.trait_count = len(distinct)
        for number, row in enumerate(rows):
            rows[number] = np.searchsorted(distinct, row).astype(np.int32)
        self.rows = rows

        self.is_common = self.holder_counts > max(2, COMMON * len(rows))
        columns = np.cumsum(self.is_common) - 1
        self.common = np.zeros((len(rows), self.is_common.sum()), bool)  # (submission, common trait)
        # The holders of rare trait t are holders[starts[t] : starts[t] + holder_counts[t]].
        rare_counts = np.where(self.is_common, 0, self.holder_counts)
        self.starts = np.cumsum(rare_counts) - rare_counts
        self.holders = np.empty(rare_counts.sum(), np.int32)
        ends = self.starts.copy()
        for number, row in enumerate(rows):
            self.common[number, columns[row[self.is_common[row]]]] = True
            rare = row[~self.is_common[row]]
            self.holders[ends[rare]] = number
            ends[rare] += 1

    def sum_by_submission(self, trait_weights: np.ndarray) -> np.ndarray:
        return np.array([trait_weights[row].sum() for row in self.rows])

    def sum_by_trait(self, submission_weights: np.ndarray) -> np.ndarray:
        sums = np.zeros(self.trait_count)
        for row, weight in zip(self.rows, submission_weights, strict=True):
            sums[row] += weight
        return sums

    def shared(self, weights: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """(submission, submission), some rows at a time: the weight of the traits that both have."""
        blocks = [slice(start, start + BLOCK) for start in range(0, len(self.rows), BLOCK)]
        for rows in blocks:
            weighted = self.common[rows] * weights[self.is_common].astype(np.float32)
            parts = [weighted @ self.common[others].astype(np.float32).T for others in blocks]
            yield rows, np.hstack(parts) + [self._rare_shared(row, weights) for row in self.rows[rows]]

    def _rare_shared(self, row: np.ndarray, weights: np.ndarray) -> np.ndarray:
        rare = row[~self.is_common[row]]
        counts = self.holder_counts[rare]
        places = np.repeat(self.starts[rare] - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        return np.bincount(self.holders[places], np.repeat(weights[rare], counts), len(self.rows))
