"""sentence2vec and load_glove, on drawn words, vectors and sentences. The accuracy checks charge for them."""

import string

import numpy as np

from assignments.word_vectors.review_data import STOP_WORDS
from fairmark import check

from ..public import tools

LENGTHS = [1, 2, 3, 5, 8, 40, 1500]  # the last is longer than any review, so that no cut-off passes
# As in Stanford's files. run.py never makes the first kind a token, so a reader need only get past them.
PUNCTUATION = [",", '"', "#", "'s", "1,000", "n/a", "nan", "null", "...", "``"]
AWKWARD_WORDS = ["10", "1990s", "café"]


def draw_words(rng, count):
    """Distinct words. None is shorter than five letters, so none is among those above."""
    words = {"".join(rng.choice(list(string.ascii_lowercase), rng.integers(5, 9))) for _ in range(count)}
    return rng.permutation(sorted(words - STOP_WORDS)).tolist()


def draw_sentences(rng, words):
    """Sentences of every length, with many repeats, and one with every word."""
    weights = 1 / np.arange(1, len(words) + 1)
    drawn = [rng.choice(words, length, p=weights / weights.sum()).tolist() for length in LENGTHS]
    # The long one changes its words late, where a cut-off would lose them.
    drawn[-1].sort(key=words.index)
    return [*drawn, [words[-1], words[1], words[-1]], rng.permutation(words).tolist()]


def draw_glove(rng, width, words):
    """A file whose first and last lines are among `words`, and whose numbers take every written form."""
    middle = rng.permutation([*words[1:-1], *PUNCTUATION, *(f"other{n}" for n in range(100))]).tolist()
    rows = [words[0], *middle, words[-1]]
    vectors = rng.normal(size=(len(rows), width)) * rng.choice([1, 3, 1e-5], size=(len(rows), width))
    return dict(zip(rows, vectors, strict=True))


@check("BOW", weight=0, requires=["bow_example"])
def test_bow_vectors(toy_model, rng):
    """sentence2vec gives the mean BOW vector of any sentence"""
    words = draw_words(rng, rng.integers(30, 45))
    model = toy_model("BOW", words)
    model.load_dataset()
    one_hot = tools.one_hot_vectors(model, words)
    for sentence in draw_sentences(rng, words):
        tools.expect_mean(model, sentence, np.mean([one_hot[word] for word in sentence], axis=0))


@check(
    "GLOVE",
    weight=0,
    requires=["load_glove_example"],
    hint="Every line of a UTF-8 file read, with punctuation, numbers and accents among its words.",
)
def test_load_glove(toy_model, width, rng):
    """load_glove reads any GloVe file"""
    words = draw_words(rng, 60)
    words[1:1] = AWKWARD_WORDS
    glove = draw_glove(rng, width, words)
    tools.expect_loaded(toy_model("GLOVE", words, glove), glove, words)


@check("GLOVE", weight=0, requires=["load_glove", "glove_example"])
def test_glove_vectors(toy_model, width, rng):
    """sentence2vec gives the mean GloVe vector of any sentence"""
    words = draw_words(rng, 40)
    present, missing = words[:-4], words[-4:]
    glove = draw_glove(rng, width, present)
    model = toy_model("GLOVE", words, glove)
    model.load_dataset()
    vectors = glove | tools.vectors_given_to(model, missing, width)
    for sentence in draw_sentences(rng, present):
        mean = np.mean([glove[word] for word in sentence], axis=0)
        tools.expect_mean(model, sentence, mean)
        gappy = [missing[0], sentence[0], *missing, *sentence[1:], missing[1]]
        tools.expect_mean(
            model, gappy, mean, np.mean([vectors[word] for word in gappy], axis=0), hint=tools.MISSING
        )
