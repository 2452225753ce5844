"""The marks: accuracy on held-out reviews, whose labels stay in the judge."""

from functools import cache

import numpy as np
import pytest

from assignments.word_vectors.review_data import read_reviews
from fairmark import check, fail

from ..public import tools
from ..public.flags import read_flags

ADVICE = {
    "BOW": "Train until the validation loss stops falling, and try another --lr or --hidden_size.",
    "GLOVE": "Fine-tune the word vectors and write them back to embeddings_dict, or use wider ones.",
}
CRASH = "Training or predicting did not finish. Run `python run.py --algo {} --test` with your flags."


@cache
def held_out(data):
    return read_reviews(data.hidden / "reviews.txt", data.hidden / "labels.txt")


def one_run(student, flags, reviews, seconds):
    """Train a new Model. Gives its accuracy, and what we can see went wrong."""
    sentences, labels = zip(*reviews, strict=True)
    model = tools.build(student, flags)
    model.load_dataset()
    loss = model.training(seconds=seconds)
    scores = tools.class_scores(model.predict(list(sentences)), len(labels))
    # NLLLoss on probabilities is negative too, but bounded; on raw scores it falls for ever.
    if loss < -1 and not ((scores >= 0) & (scores <= 1)).all():
        fail(f"The loss does not converge: it ended at {loss:.3g}.", tools.MISFIT)
    predictions = scores.argmax(axis=1)
    accuracy = np.mean((predictions == labels) & ~np.isnan(scores).any(axis=1))
    diagnosis = ""
    if np.isnan(scores).any():
        diagnosis = "The network's scores are NaN: look for a log of 0, or too high an --lr."
    elif model.interrupted is True:
        diagnosis = "Training was stopped at the time limit. Use mini-batches, or fewer epochs."
    elif accuracy < 0.35:
        diagnosis = "The classes are the wrong way round: 0 is positive and 1 is negative."
    elif accuracy < 0.6:
        diagnosis = "That is about chance. See that each step updates self.model and that the loss falls."
    model.close()
    return accuracy, diagnosis


@pytest.mark.parametrize(
    "algo",
    [
        pytest.param(algo, marks=check(algo, requires=[f"{algo.lower()}_vectors"], hint=CRASH.format(algo)))
        for algo in ("BOW", "GLOVE")
    ],
)
def test_accuracy(student, data, marking, rng, algo):
    """The {task} classifier is accurate on held-out reviews"""
    tiers = marking.setting(f"{algo.lower()}_accuracy")
    full = np.max(np.atleast_2d(tiers)[:, 0])
    flags = read_flags(student.files, algo)
    width = tools.offered_width(data, flags)
    unheeded = list(flags.faults)
    if algo == "GLOVE" and width != flags.width:
        unheeded.append(f"--embed_size {flags.width} is not in this data set, so {width} was used")
    reviews = [held_out(data)[i] for i in rng.permutation(len(held_out(data)))]

    runs, seconds = [], marking.setting("training_seconds")
    try:
        for _ in range(marking.setting("runs")):
            spent = student.cpu_time(
                lambda left=seconds: runs.append(one_run(student, flags.text(width), reviews, left))
            )
            seconds -= spent
            if max(runs)[0] >= full or seconds < spent:
                break
    finally:
        if unheeded and not (runs and max(runs)[0] >= full):
            marking.review(f"{algo} fell short without the student's own flags: {unheeded[0]}.")
    accuracy, diagnosis = max(runs)
    hint = f"The accuracy was {accuracy:.2%}. {diagnosis or ADVICE[algo]}"
    marking.threshold(f"{algo} accuracy", accuracy, tiers, hint=hint)
