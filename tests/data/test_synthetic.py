"""The made-up data behind the built-in sample."""

import re

import numpy as np
import pytest

from resources.readers import spellable
from resources.synthetic import SyntheticSources


@pytest.mark.parametrize("kind", ["articles", "reviews", "names"])
def test_texts_depend_on_the_seed_alone(kind):
    used = SyntheticSources(1)
    first = getattr(used, kind)(20)
    assert getattr(used, kind)(20) == first
    assert not set(first) & set(getattr(SyntheticSources(2), kind)(20))


def test_names_are_distinct_and_fit_the_generator():
    names = SyntheticSources(1).names(500)
    assert len(names) == 500 and spellable(names) == names


@pytest.mark.parametrize(("kind", "count", "label"), [("articles", 200, "topic"), ("reviews", 1000, "label")])
def test_labels_can_be_learnt_from_the_vectors_but_not_perfectly(kind, count, label):
    """By the nearest mean, on half of the texts. Every word of a text must have a vector."""
    sources = SyntheticSources(1)
    words, vectors = sources.glove(words=3000)
    rows = {word: row for row, word in enumerate(words)}
    assert len(rows) == 3000
    items = getattr(sources, kind)(count)
    means = np.array(
        [vectors[[rows[w] for w in re.findall("[a-z]+", i.text.lower())]].mean(0) for i in items]
    )
    classes, labels = np.unique([getattr(item, label) for item in items], return_inverse=True)
    centres = np.array([means[:500][labels[:500] == n].mean(0) for n in range(len(classes))])
    guesses = np.linalg.norm(means[500:, None] - centres, axis=2).argmin(1)
    assert 0.85 < (guesses == labels[500:]).mean() < 0.99
