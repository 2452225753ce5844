"""What the standard models answer, under each reading that the handout allows."""

import numpy as np

from assignments.topic_classification import BNB_classifier, DT_classifier, MNB_classifier

PROGRAMS = {"DT": DT_classifier, "BNB": BNB_classifier, "MNB": MNB_classifier}
TIE = 1e-4  # probabilities this close could fall either way in single precision


def models(task, training, **changes):
    """The fitted model, with any `changes` to its learner. A tree comes twice: once for each 1% rule."""
    fitted = [PROGRAMS[task].build_model() for _ in range(2 if task == "DT" else 1)]
    if task == "DT":
        tree = fitted[1][-1]
        tree.set_params(min_samples_split=tree.min_samples_leaf, min_samples_leaf=1)
    for model in fitted:
        model[-1].set_params(**changes)
        model.fit(*zip(*training, strict=True))
    return fitted


def readings(task, training, texts, **changes):
    """For each reading, and each text, the topics that the model puts first."""
    return [_best(model, texts) for model in models(task, training, **changes)]


def _best(model, texts):
    chances = model.predict_proba(texts)
    best = chances >= (1 - TIE) * chances.max(axis=1, keepdims=True)
    return [np.compress(row, model.classes_).tolist() for row in best]
