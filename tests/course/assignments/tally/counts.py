"""Counting words."""

from .words import split_words


def count_words(text: str) -> dict[str, int]:
    """How often each word occurs, in lower case."""
    # BEGIN SOLUTION 1
    counts: dict[str, int] = {}
    for word in split_words(text.lower()):
        counts[word] = counts.get(word, 0) + 1
    return counts
    # END SOLUTION


def top_word(text: str) -> str:
    """The commonest word. Raises ValueError if there is none."""
    # BEGIN SOLUTION 2
    counts = count_words(text)
    return max(counts, key=counts.__getitem__)
    # END SOLUTION
