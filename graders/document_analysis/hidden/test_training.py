"""train_model, judged by the gradients that it gives the optimiser. Any order of the names will do."""

import numpy as np

from fairmark import check, fail

from ..public import naming
from ..public.naming import BOS, EPOCHS, GAIN, PAD, TRAINING, VOCAB
from ..public.tools import with_either_helper


def batches(run):
    """[steps, names]: whether a name's own entry of the table has a gradient at a step."""
    places = 1 + (run.X[:, 1:4] != 3).argmax(axis=1)
    return run.gradients[:, places, run.X[np.arange(len(run.X)), places]].any(axis=-1)


def counts_padding(run):
    return run.gradients[0][:, PAD].any()


def gradient_of_each(run, step, rows):
    """[rows, the table's size]: the gradient of each name's summed cross-entropy."""
    X, Y = run.X[rows], run.Y[rows]
    counted = (Y != PAD) | counts_padding(run)  # that has a check of its own
    errors = (np.exp(run.log_chances(step, rows)) - np.eye(run.tables.shape[-1])[Y]) * counted[..., None]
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
    hint="The gradient of the provided loss, on the logits as they are and with Y as the target.",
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
    assert error < 1e-3 and 0 < shares.max() < 6 * shares.min(), (
        "The gradient is not that of the cross-entropy."
    )


@check("train_model", weight=2)
@with_either_helper
def test_training_skips_padding(student, rng, own=False):
    """Padding does not count in the loss"""
    if counts_padding(naming.train(student, rng, own)):
        fail("Padding has a gradient.", "The padding counts in the loss. The provided loss skips it.")


@check("train_model", weight=4)
@with_either_helper
def test_training_clears_gradients(student, rng, own=False):
    """Each step uses only its own batch's gradient"""
    run = naming.train(student, rng, own)
    sizes = batches(run).sum(axis=1)
    message = f"The steps' gradients came from {sizes.tolist()[:12]} names."
    if sizes.max() > 1.5 * sizes[0]:
        fail(message, "The gradients of earlier batches are kept. Call optim.zero_grad() for every batch.")
    assert sizes.all(), message


@check("train_model", weight=4)
@with_either_helper
def test_training_covers_the_names(student, rng, own=False):
    """Each epoch goes through the training names in mini-batches"""
    run = naming.train(student, rng, own)
    used = batches(run)
    steps, size = len(used), used[0].sum()
    if used[:, TRAINING:].any():
        fail("Validation names have gradients.", "The validation names were trained on.")
    # Batches may be drawn at random, and a batch that is not full may be left out.
    if (reached := used[:, :TRAINING].any(axis=0).sum()) < 0.8 * TRAINING:
        fail(f"Training reached {reached} of the {TRAINING} names.", "Many names were never trained on.")
    if size == TRAINING:
        fail(f"The first batch had all {size} names.", "All the names were trained on in one batch.")
    if steps % EPOCHS or not 0.6 < steps * size / (EPOCHS * TRAINING) < 1.4 or (size == 32 and steps != 9):
        hint = "The number of steps is not max_epoch times the number of batches."
        fail(f"{EPOCHS} epochs of {TRAINING} names took {steps} steps on batches of {size}.", hint)


@check("train_model", weight=2)
@with_either_helper
def test_training_starts_afresh(student, rng, own=False):
    """Each batch starts from a state of zeros"""
    run = naming.train(student, rng, own, needs_steps=False)
    assert run.carried is not None, "The model was never called."
    if run.carried is not False:
        fail("A batch started from a state that was not zeros.", "A state was passed on to the next batch.")


@check("train_model", weight=2, after=["training_covers_the_names"])
@with_either_helper
def test_training_settings(student, marking, rng, own=False):
    """train_model uses Adam at 1e-4, on batches of 32"""
    run = naming.train(student, rng, own)
    # Adam's first step moves every weight that has a gradient by the learning rate.
    moved = np.abs(run.tables[1] - run.tables[0])[np.abs(run.gradients[0]) > 1e-6] / GAIN
    if not np.allclose(moved, 1e-4, rtol=0.02, atol=0):
        hint = "The first step is not that of Adam at 1e-4, the provided optimiser."
        fail(f"The first step moved the weights by {np.median(moved):.3g}.", hint)
    moved = (run.tables[-1] - run.tables[0]) / GAIN
    if not np.allclose(moved, adam_moves(GAIN * run.gradients.astype(float)), rtol=0, atol=1e-5):
        fail(
            "The later steps are not those of Adam at 1e-4.",
            "The optimiser, or its rate, changes after the first step.",
        )
    size = batches(run)[0].sum()  # if they are drawn at random, some names come twice
    if not 20 < size <= 32 and not marking.failed_earlier:
        fail(f"The first batch had {size} names.", "The batches are not of 32 names.")


@check(
    "train_model",
    weight=3,
    requires=["training_lowers_the_loss"],
    after=["forward_logits", "forward_resumes", "forward_returns_state", "forward_state_shape"],
    hint="Code that runs on your RNNLM with its real layers. Other checks use a scripted model.",
)
def test_training_with_own_model(student, marking, rng):
    """train_model works with your own forward"""
    if marking.failed_earlier:  # that fault has lost its marks
        return
    weights = naming.draw_weights(rng, vocab=len(VOCAB), emb=32, gru=32)
    Y = np.pad(rng.integers(3, len(VOCAB), (TRAINING, 5)), [(0, 0), (0, 3)])
    X = np.column_stack([np.full(TRAINING, BOS), Y[:, :-1]])
    probe = naming.networks(student)
    student.patch("rnn_name_generator.gen_string", student.stub("Bec"))
    student.trying(f"train_model for one epoch of {TRAINING} names, with your RNNLM")
    unchanged = {"emb", "gru", "linear"} - probe.train_for_real(weights, X, Y)
    assert not unchanged, f"Training left the weights of {sorted(unchanged)} as they were."
