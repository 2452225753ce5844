"""A vector of numbers. Provided: marking uses the course's copy of this file."""

import numpy as np
from numpy.typing import ArrayLike


class Vector:
    def __init__(self, elements: ArrayLike) -> None:
        """`elements` is a list or a one-dimensional array of numbers. It is copied."""
        self.elements = np.array(elements, dtype=np.float64)

    def get_all_elements(self) -> np.ndarray:
        return self.elements

    def get_vector_size(self) -> int:
        return len(self.elements)

    def dot_product(self, other: "Vector") -> float:
        return float(self.elements @ other.elements)

    def cosine_similarity(self, other: "Vector") -> float:
        """From -1 to 1. A zero vector has no direction, and gives 0."""
        lengths = float(np.linalg.norm(self.elements) * np.linalg.norm(other.elements))
        return self.dot_product(other) / lengths if lengths else 0.0

    def __len__(self) -> int:
        return self.get_vector_size()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vector) and np.array_equal(self.elements, other.elements)

    def __str__(self) -> str:
        return ",".join(f"{element:.5f}" for element in self.elements)
