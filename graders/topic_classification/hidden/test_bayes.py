"""The two naive Bayes learners. The texts have under 1,000 plain words, so nothing else plays a part."""

from functools import cache

import numpy as np

from fairmark import fail

from .. import standard
from ..public.running import TOPICS, classify, closest, each_model
from .words import invent_words

TRAINING, TEST, POOL = 800, 300, 2000
LEARNERS = {"BNB": "BernoulliNB", "MNB": "MultinomialNB"}


@cache
def overlapping_topics(seed):
    """Short texts on topics of unequal size. Words repeat, many are rare, and test texts have new ones."""
    rng = np.random.default_rng(seed)
    vocabulary = np.array(invent_words(rng)(800))
    weights = rng.gamma(1, size=(5, 700)) / np.arange(3, 703) ** 1.2
    limits = np.cumsum(weights, axis=1) / weights.sum(axis=1, keepdims=True)
    rows = []
    for n, topic in enumerate(rng.choice(rng.permutation(5), TRAINING + POOL, p=[0.3, 0.25, 0.2, 0.15, 0.1])):
        ids = np.searchsorted(limits[topic], rng.random(rng.integers(4, 12)))
        ids = [*ids, *ids[:3], *rng.integers(700, 800, 2 * (n >= TRAINING))]
        rows.append((" ".join(vocabulary[ids]), TOPICS[topic]))
    return rows[:TRAINING], [text for text, _ in rows[TRAINING:]]


@cache
def closest_calls(task, seed):
    """The training rows, the texts on which the model is least sure, and both learners' answers to them."""
    training, pool = overlapping_topics(seed)
    chances = np.sort(standard.models(task, training)[0].predict_proba(pool))
    texts = [pool[n] for n in sorted(np.argsort(chances[:, -1] / chances[:, -2])[:TEST])]
    return training, texts, {name: standard.readings(name, training, texts) for name in LEARNERS}


@each_model("BNB", "MNB", weight=12)
def test_learner(student, task, rng, seed):
    """{task} is the standard learner, with its default settings, on word counts"""
    training, texts, readings = closest_calls(task, seed)
    topics = classify(student, task, training, texts, rng).topics
    if misses := closest(topics, readings[task])[0]:
        hint = (
            f"The answers are not those of {LEARNERS[task]}() fitted on the training file's word counts. "
            "Any other setting, weighting or vocabulary changes them."
        )
        for other, learner in LEARNERS.items():
            if not closest(topics, readings[other])[0]:
                hint = f"The answers are those of {learner}, but this task asks for {LEARNERS[task]}."
        fail(f"{len(misses)} of {len(topics)} answers are not the standard model's.", hint)
