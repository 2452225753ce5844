"""The tree's settings. Each check's articles are made so that one setting alone decides the answers."""

from functools import cache

import numpy as np
import pytest

from fairmark import check, expect_equal

from .. import standard
from ..public.running import TOPICS, classify, closest
from .words import invent_words


@pytest.fixture
def topics(rng):
    return [TOPICS[n] for n in rng.permutation(5)]


@check("DT", weight=3, requires=["dt_runs"], hint="The tree must first test the word that tells it most.")
def test_dt_entropy(student, rng, words, topics):
    """DT chooses its tests by entropy"""
    (x, y, z), (a, b, c, d, _) = words(3), topics
    training = [(f"today {x} {y}", a)] * 160 + [(f"today {x}", b)] * 40
    training += [(f"today {z}", c)] * 100 + [("today", d)] * 100
    # Entropy tests x first, and never y where x is absent. Gini impurity tests y first, and would answer a.
    given = classify(student, "DT", training, [f"today {y}", f"today {x}", f"today {z}"], rng).topics
    hint = "The tree splits as Gini impurity does. Pass criterion='entropy'." if given == [a, b, c] else ""
    expect_equal(given, [d, b, c], "the topics", hint)


@check(
    "DT",
    weight=4,
    requires=["dt_runs"],
    hint="The tree must stop at 1% of the training file, whose length is not always 800.",
)
def test_dt_stopping(student, rng, words, topics):
    """DT follows the 1% rule"""
    commonest, small, large, *_ = topics
    training, texts = [], []
    # Each group of articles shares a word, and a second word marks its smaller part. 1% is 6 articles.
    for smaller, larger in [(2, 3), (2, 4), (5, 6), (6, 7)]:
        group, part = words(2)
        training += [(f"today {group} {part}", small)] * smaller + [(f"today {group}", large)] * larger
        texts.append(f"today {group} {part}")
    training += [("today", commonest)] * (600 - len(training))
    by_leaf, by_split = [commonest, large, large, small], [large, small, small, small]
    given = classify(student, "DT", [training[n] for n in rng.permutation(600)], texts, rng).topics
    assert given in (by_leaf, by_split), f"Expected {by_leaf} or {by_split}, but got {given}."


@check(
    "DT",
    weight=3,
    requires=["dt_runs"],
    hint="The tree's features are plain counts: not present or absent, and not TF-IDF or shares of the text.",
)
def test_dt_counts(student, rng, words, topics):
    """DT learns from how often each word occurs"""
    word = words(1)
    training = [(" ".join(["today", *word * uses]), topics[uses]) for uses in (0, 1, 2, 3)] * 100
    texts = [" ".join(["today"] * 6 + word * uses) for uses in (3, 0, 2, 1)]
    expect_equal(classify(student, "DT", training, texts, rng).topics, [topics[n] for n in (3, 0, 2, 1)])


@cache
def twins(seed):
    """Pairs of words that never part in training. Only random_state says which of a pair the tree tests."""
    rng = np.random.default_rng(seed)
    words = invent_words(rng)
    commonest, *others = (TOPICS[n] for n in rng.permutation(5))
    pairs = [words(2) for _ in range(16)]
    training = [(f"today {a} {b}", others[n % 4]) for n, (a, b) in enumerate(pairs) for _ in range(25 + n)]
    training += [("today", commonest)] * (800 - len(training))
    training = [training[n] for n in rng.permutation(800)]
    texts = [f"today {word}" for pair in pairs for word in pair]
    # The criterion has a check of its own, so either will do here.
    readings = standard.readings("DT", training, texts)
    return training, texts, readings + standard.readings("DT", training, texts, criterion="gini")


@check(
    "DT",
    weight=2,
    requires=["dt_runs"],
    hint="Among equally good words, the choice depends on random_state=0 and on the order of the columns.",
)
def test_dt_random_state(student, rng, seed):
    """DT chooses among equally good words as the standard tree does"""
    training, texts, readings = twins(seed)
    misses, _ = closest(classify(student, "DT", training, texts, rng).topics, readings)
    assert not misses, f"{len(misses)} of {len(texts)} answers are not the standard tree's."
