"""Invented words, which no stop list holds and no stemmer changes."""

import math
from itertools import islice

import numpy as np

LETTERS = ["bdgkmnptvz", "aeiou", "bdgkmnptvz", "aeiou", "bdgkmnptvz", "aou", "kpz"]  # for each place
MOST_WORDS = 13_000


def invent_words(rng):
    """Returns a function that gives so many words, never the same one twice."""
    sizes = [len(letters) for letters in LETTERS]
    spellings = np.transpose(np.unravel_index(rng.choice(math.prod(sizes), MOST_WORDS, replace=False), sizes))
    words = ("".join(map(str.__getitem__, LETTERS, spelling)) for spelling in spellings)
    return lambda count: list(islice(words, count))
