"""Scaling counts."""

import numpy as np


def normalise(rows: np.ndarray) -> np.ndarray:
    """Each row divided by its sum."""
    # BEGIN SOLUTION 3
    return rows / rows.sum(axis=1, keepdims=True)
    # END SOLUTION
