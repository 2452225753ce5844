"""Task 1: a word and its GloVe vector."""

from .vector import Vector


class Glove:
    vocabulary: str  # the word
    vector: Vector

    def __init__(self, vocabulary: str, vector: Vector) -> None:
        """Task 1.1: keep the word and its vector."""
        # BEGIN SOLUTION 1.1
        self.vocabulary = vocabulary
        self.vector = vector
        # END SOLUTION

    def get_vocabulary(self) -> str:
        """Task 1.2: return the word."""
        # BEGIN SOLUTION 1.2
        return self.vocabulary
        # END SOLUTION

    def get_vector(self) -> Vector:
        """Task 1.3: return the vector."""
        # BEGIN SOLUTION 1.3
        return self.vector
        # END SOLUTION

    def set_vocabulary(self, vocabulary: str) -> None:
        """Task 1.4: replace the word."""
        # BEGIN SOLUTION 1.4
        self.vocabulary = vocabulary
        # END SOLUTION

    def set_vector(self, vector: Vector) -> None:
        """Task 1.5: replace the vector."""
        # BEGIN SOLUTION 1.5
        self.vector = vector
        # END SOLUTION
