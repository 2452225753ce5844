"""train_model, judged by the gradients that it gives the optimiser. Any order of the names will do."""

import numpy as np

from fairmark import check, fail

from ..public import naming
from ..public.naming import EPOCHS, GAIN, PAD, TRAINING
from ..public.tools import with_either_helper


def batches(run):
    """[steps, names]: whether a name's own entry of the table has a gradient at a step."""
    places = 1 + (run.X[:, 1:4] != 3).argmax(axis=1)
    return run.gradients[:, places, run.X[np.arange(len(run.X)), places]].any(axis=-1)


def gradient_of_each(run, step, rows):
    """[rows, the table's size]: the gradient of each name's summed cross-entropy."""
    X, Y = run.X[rows], run.Y[rows]
    errors = (np.exp(run.log_chances(step, rows)) - np.eye(run.tables.shape[-1])[Y]) * (Y != PAD)[..., None]
    each = np.zeros((len(X), *run.tables.shape[1:]), dtype=np.float32)
    each[np.arange(len(X))[:, None], np.arange(X.shape[1]), X] = errors
    return each.reshape(len(X), -1)


def adam_moves(gradients):
    """How far one Adam at 1e-4 moves each weight, over all the steps."""
    mean = square = total = 0
    for step, gradient in enumerate(gradients, 1):
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        total -= 1e-4 * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
    return total


@check(
    "train_model",
    weight=4,
    hint="Give the provided loss the logits, with no softmax, and Y as its target. It skips padding.",
)
@with_either_helper
def test_training_loss(student, rng, own=False):
    """train_model follows the gradient of the cross-entropy"""
    run = naming.train(student, rng, own)
    rows, gradient = batches(run)[0], run.gradients[0].ravel()
    each = gradient_of_each(run, 0, rows)
    # A name drawn twice counts twice, and a sum is as good as a mean.
    shares = np.linalg.solve(each @ each.T, each @ gradient)
    error = np.linalg.norm(shares @ each - gradient) / np.linalg.norm(gradient)
    if not (error < 1e-3 and 0 < shares.max() < 6 * shares.min()):
        fail("The first step's gradient is not that of the cross-entropy of its batch.")


@check("train_model", weight=4, hint="Call optim.zero_grad() for every batch, before loss.backward().")
@with_either_helper
def test_training_clears_gradients(student, rng, own=False):
    """Each step uses only its own batch's gradient"""
    run = naming.train(student, rng, own)
    sizes = batches(run).sum(axis=1)
    if sizes.max() > 1.5 * sizes[0] or not sizes.all():
        fail(f"The steps' gradients came from {sizes.tolist()[:12]} names.")


@check(
    "train_model",
    weight=4,
    hint="Run max_epoch epochs. Each takes a step for every mini-batch of the training names, and no others.",
)
@with_either_helper
def test_training_covers_the_names(student, rng, own=False):
    """Each epoch goes through the training names in mini-batches"""
    run = naming.train(student, rng, own)
    used = batches(run)
    steps, size = len(used), used[0].sum()
    if used[:, TRAINING:].any():
        fail("The validation names were trained on.")
    # Batches may be drawn at random, and a batch that is not full may be left out.
    if used[:, :TRAINING].any(axis=0).mean() < 0.8 or size == TRAINING:
        fail(f"Batches of {size} reached {used.any(axis=0).sum()} of the {TRAINING} training names.")
    if steps % EPOCHS or not 0.6 < steps * size / (EPOCHS * TRAINING) < 1.4 or (size == 32 and steps != 9):
        fail(f"{EPOCHS} epochs of {TRAINING} names took {steps} steps on batches of {size}.")


@check("train_model", weight=2, hint="Names are unrelated, so pass no state from one batch to the next.")
@with_either_helper
def test_training_starts_afresh(student, rng, own=False):
    """Each batch starts from a state of zeros"""
    run = naming.train(student, rng, own)
    if run.carried is not False:
        fail("A batch started from a state that was not zeros.")


@check("train_model", weight=2, hint="Keep the provided optimiser, Adam at 1e-4, and its batches of 32.")
@with_either_helper
def test_training_settings(student, rng, own=False):
    """train_model uses Adam at 1e-4, on batches of 32"""
    run = naming.train(student, rng, own)
    # Adam's first step moves every weight that has a gradient by the learning rate.
    moved = np.abs(run.tables[1] - run.tables[0])[np.abs(run.gradients[0]) > 1e-6] / GAIN
    if not np.allclose(moved, 1e-4, rtol=0.02, atol=0):
        fail(f"The first step moved the weights by {np.median(moved):.3g}.")
    moved = (run.tables[-1] - run.tables[0]) / GAIN
    if not np.allclose(moved, adam_moves(GAIN * run.gradients.astype(float)), rtol=0, atol=1e-5):
        fail(
            "The later steps are not those of Adam at 1e-4.",
            "Keep one optimiser, and one rate, throughout.",
        )
    if not 20 < (size := batches(run)[0].sum()) <= 32:  # drawn at random, some names come twice
        fail(f"The first batch had {size} names.")
