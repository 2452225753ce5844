"""The learners and their settings. The texts have under 1,000 plain words, so nothing else plays a part."""

from functools import cache

import numpy as np
import pytest

from fairmark import check, fail

from .. import standard
from ..public.running import TOPICS, classify, closest
from .words import invent_words

TRAINING, TEST, POOL = 1200, 300, 2000
SETTINGS = {
    "DT": "Use DecisionTreeClassifier on word counts, with entropy, and with 1% of any training file.",
    "BNB": "Use BernoulliNB as it comes. Fit it, and its vocabulary, on all of the training file alone.",
    "MNB": "Use MultinomialNB as it comes, on word counts. Fit it, and its vocabulary, on all of the "
    "training file alone.",
}
# Mistakes that we can recognise: the task whose model the program has, the changes to it, and the hint.
MISTAKES = {
    "DT": [
        ("DT", {"criterion": "gini"}, "The tree splits by Gini impurity. Pass criterion='entropy'."),
        ("DT", {"min_samples_leaf": 1, "min_samples_split": 2}, "The tree has no 1% rule."),
        (
            "DT",
            {"min_samples_leaf": 8},
            "The 1% rule is 8 articles only if there are 800. Compute it from the file.",
        ),
    ],
    "BNB": [("MNB", {}, "This is the multinomial model. Use BernoulliNB.")],
    "MNB": [("BNB", {}, "This is the Bernoulli model. Use MultinomialNB.")],
}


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
def telling_texts(task, seed):
    """For naive Bayes, the closest calls. For the tree, texts whose topics do not turn on random_state."""
    training, pool = overlapping_topics(seed)
    if task == "DT":
        trees = [standard.models(task, training, random_state=state) for state in range(4)]
        answers = np.array([[tree.predict(pool) for tree in pair] for pair in trees])
        chosen = np.flatnonzero((answers == answers[0]).all(axis=(0, 1)))
    else:
        chances = np.sort(standard.models(task, training)[0].predict_proba(pool))
        chosen = np.argsort(chances[:, -1] / chances[:, -2])
    return [pool[n] for n in sorted(chosen[:TEST])]


@cache
def answers(task, seed, mistake=None):
    model, changes, _ = (task, {}, "") if mistake is None else MISTAKES[task][mistake]
    return standard.readings(model, overlapping_topics(seed)[0], telling_texts(task, seed), **changes)


@pytest.mark.parametrize(
    "task",
    [
        pytest.param("DT", marks=check("DT", weight=5, requires=["dt_runs"])),
        pytest.param("BNB", marks=check("BNB", weight=6, requires=["bnb_runs"])),
        pytest.param("MNB", marks=check("MNB", weight=6, requires=["mnb_runs"])),
    ],
)
def test_learner(student, task, rng, seed):
    """{task} is the standard learner, with the standard settings"""
    topics = classify(student, task, overlapping_topics(seed)[0], telling_texts(task, seed), rng).topics
    if misses := closest(topics, answers(task, seed))[0]:
        known = (
            hint
            for n, (_, _, hint) in enumerate(MISTAKES[task])
            if not closest(topics, answers(task, seed, n))[0]
        )
        fail(
            f"{len(misses)} of {len(topics)} answers are not the standard model's.",
            next(known, SETTINGS[task]),
        )


@cache
def twins(seed):
    """Pairs of words that never part in training. Only random_state says which of a pair the tree tests."""
    rng = np.random.default_rng(seed)
    words = invent_words(rng)
    (opening,) = words(1)
    commonest, *others = (TOPICS[n] for n in rng.permutation(5))
    pairs = [words(2) for _ in range(20)]
    training = [(f"{opening} {a} {b}", others[n % 4]) for n, (a, b) in enumerate(pairs) for _ in range(7 + n)]
    training += [(opening, commonest)] * (600 - len(training))
    training = [training[n] for n in rng.permutation(600)]
    texts = [f"{opening} {word}" for pair in pairs for word in pair]
    return training, texts, standard.readings("DT", training, texts)


@check(
    "DT",
    hint="Pass random_state=0, and give the tree the training file's words in CountVectorizer's order.",
    requires=["dt_runs"],
)
def test_dt_random_state(student, rng, seed):
    """DT chooses among equally good words as the standard tree does"""
    training, texts, readings = twins(seed)
    misses, _ = closest(classify(student, "DT", training, texts, rng).topics, readings)
    assert not misses, f"{len(misses)} of {len(texts)} answers are not the standard tree's."
