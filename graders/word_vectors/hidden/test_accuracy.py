"""The marks: accuracy on held-out reviews, whose labels stay in the judge."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

from assignments.word_vectors.review_data import read_reviews
from fairmark import check, fail

from ..public import tools
from ..public.flags import read_flags

# Each of these faults costs a share of what the accuracy earns. The keys are the checks that find them.
DEDUCTIONS = {
    "BOW": {
        "bow_vectors": "sentence2vec does not give the mean that the handout describes.",
        "bow_clears_gradients": tools.ZERO_GRAD,
    },
    "GLOVE": {
        "glove_vectors": "load_glove or sentence2vec gives other vectors than the handout describes.",
        "glove_clears_gradients": tools.ZERO_GRAD,
    },
}


class Run(NamedTuple):
    accuracy: float
    diagnosis: str
    depends_on_luck: bool = True  # whether other random weights could do better
    ran_out_of_time: bool = False


@cache
def held_out(data):
    return read_reviews(data.hidden / "reviews.txt", data.hidden / "labels.txt")


def train_and_score(student, algo, flags, reviews, seconds):
    """Train a new Model. Gives its accuracy, and what we can see that may have lowered it."""
    sentences, labels = zip(*reviews, strict=True)
    model = tools.build(student, flags)
    model.load_dataset()
    model.training(seconds=seconds)
    scores = tools.class_scores(model.predict(list(sentences)), len(labels))
    # NLLLoss on probabilities is negative too, but bounded; on raw scores it falls for ever.
    if model.loss < -1 and not ((scores >= 0) & (scores <= 1)).all():
        fail(f"The loss does not converge: it ended at {model.loss:.3g}.", tools.MISFIT)
    accuracy = np.mean((scores.argmax(axis=1) == labels) & ~np.isnan(scores).any(axis=1))

    if model.vectors_differ(list(sentences[:20])) is not True:
        run = Run(accuracy, "sentence2vec gave different reviews the same vector.", depends_on_luck=False)
    elif model.interrupted is True:
        run = Run(accuracy, "Training was stopped at the time limit.", ran_out_of_time=True)
    elif model.changed is not True:
        run = Run(accuracy, "training() left the weights of self.model as they were.", depends_on_luck=False)
    elif np.isnan(scores).any():
        run = Run(accuracy, "The scores are NaN, as they are after a log of 0 or with too high an --lr.")
    elif accuracy < 0.35:
        swapped = "The classes are the wrong way round: 0 is positive and 1 is negative."
        run = Run(accuracy, swapped, depends_on_luck=False)
    elif algo == "GLOVE" and model.tuned is not True:
        fixed = "Training left embeddings_dict as it was. Fine-tune the vectors and write them back to it."
        run = Run(accuracy, fixed)
    else:
        run = Run(accuracy, f"`python run.py --algo {algo} --test` estimates the accuracy.")
    model.close()
    return run


@pytest.mark.parametrize(
    "algo",
    [
        pytest.param(task, marks=check(task, requires=f"{task.lower()}_runs", after=list(earlier)))
        for task, earlier in DEDUCTIONS.items()
    ],
)
def test_accuracy(student, data, marking, rng, algo):
    """The {task} classifier is accurate on held-out reviews"""
    tiers = np.atleast_2d(marking.setting(f"{algo.lower()}_accuracy"))
    full = tiers[:, 0].max()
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
                lambda left=seconds: runs.append(
                    train_and_score(student, algo, flags.text(width), reviews, left)
                )
            )
            seconds -= spent
            if runs[-1].accuracy >= full or not runs[-1].depends_on_luck or seconds < spent:
                break
    finally:
        if unheeded and not (runs and max(runs).accuracy >= full):
            marking.review(f"{algo} fell short without the student's own flags: {unheeded[0]}.")
    best = max(runs)
    if best.accuracy < full and best.ran_out_of_time and not data.real:
        marking.review(f"{algo} was stopped at the sample's short time limit, and fell short.")

    faults = [DEDUCTIONS[algo][name] for name in marking.failed_earlier]
    kept = round(1 - marking.setting("deduction") * len(faults), 6)
    notes = [f"The accuracy was {best.accuracy:.2%}.", *faults]
    if faults and best.accuracy >= tiers[:, 0].min():
        notes.append(f"That costs {1 - kept:.0%} of what the accuracy earns.")
    if best.accuracy < full:
        notes.append(best.diagnosis)
    hint = " ".join(notes)
    marking.award(kept, " ".join(faults), hint)
    shares = [(row[0], round(kept * (row[1] if len(row) > 1 else 1), 6)) for row in tiers.tolist()]
    marking.threshold(f"{algo} accuracy", best.accuracy, shares, hint=hint)
