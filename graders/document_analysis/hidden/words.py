"""Invented words, which no stop list holds and no stemmer changes."""

from resources.synthetic import lexicon


def draw_words(rng, count):
    return rng.choice(lexicon()["plain"], count, replace=False).tolist()
