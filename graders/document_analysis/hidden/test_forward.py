"""RNNLM.forward. The checks of the state compare with the student's own logits, which need not be right."""

import contextlib

import numpy as np
import pytest

from fairmark import as_array, check, fail

from ..public import naming
from .gru import run_gru

VOCAB_SIZE, EMB_SIZE, GRU_SIZE = 9, 6, 8


@pytest.fixture
def weights(rng):
    return naming.draw_weights(rng, VOCAB_SIZE, EMB_SIZE, GRU_SIZE)


def close(a, b):
    return a.shape == b.shape and np.allclose(a, b, rtol=1e-4, atol=1e-4)


def last_state(h, batch):
    """[1, B, G], also from [B, G] or from the states of every step. The shape has a check of its own."""
    h = as_array(h, "h")
    if h.size != batch * GRU_SIZE:
        h = h.reshape(batch, -1, GRU_SIZE)[:, -1]
    return h.reshape(1, batch, GRU_SIZE)


def continues(student, weights, x, h_last):
    """Whether the last three steps of `x`, from `h_last`, get the logits that they do in the whole of `x`."""
    whole, afresh = (naming.forward(student, weights, part).logits for part in (x, x[:, -3:]))
    resumed = naming.forward(student, weights, x[:, -3:], h_last.astype(np.float32)).logits
    return close(resumed, whole[:, -3:]) and not close(resumed, afresh)


@check("forward", weight=3, hint="The logits of emb, gru and linear in turn, for a batch of any shape.")
def test_forward_logits(student, weights, rng):
    """forward gives the right logits for any batch, and every layer can learn"""
    for shape in (1, 1), (1, 5), (4, 1), (3, 20):
        x = rng.integers(VOCAB_SIZE, size=shape)
        result = naming.forward(student, weights, x)
        naming.expect_logits(result.logits, run_gru(weights, x)[0])
        if stuck := {"emb", "gru", "linear"} - set(result.learning):
            fail(f"No gradient reaches {min(stuck)}.", f"No gradient of the logits reaches {min(stuck)}.")


@check(
    "forward", weight=3, hint="The same logits for a name in two halves, joined by h_last, as for the whole."
)
def test_forward_resumes(student, weights, rng):
    """forward starts from h_last"""
    for batch in 1, 4:
        x = rng.integers(1, VOCAB_SIZE, size=(batch, 6))
        with contextlib.suppress(Exception):  # a network that differs before its GRU has states of its own
            h = naming.forward(student, weights, x[:, :3]).h
            if continues(student, weights, x, last_state(h, batch)):
                continue
        state = run_gru(weights, x[:, :3])[1][None]
        assert continues(student, weights, x, state), "The logits do not carry on from h_last."


@check(
    "forward",
    weight=2,
    after=["forward_resumes"],
    hint="The GRU's state after the last step, as the second result.",
)
def test_forward_returns_state(student, marking, weights, rng):
    """forward returns the state that the GRU ends with"""
    x = rng.integers(1, VOCAB_SIZE, size=(4, 6))
    h = last_state(naming.forward(student, weights, x[:, :3]).h, 4)
    is_right = close(h[0], run_gru(weights, x[:, :3])[1]) or continues(student, weights, x, h)
    assert is_right, "h is not the GRU's state after the last step."
    if not marking.failed_earlier:
        resumed, whole = (
            naming.forward(student, weights, x[:, 3:], h).h,
            naming.forward(student, weights, x).h,
        )
        assert close(last_state(resumed, 4), last_state(whole, 4)), "Given h_last, h is not the new state."


@check("forward")
def test_forward_state_shape(student, weights, rng):
    """forward returns one state for each name, not one for each step"""
    h = as_array(naming.forward(student, weights, rng.integers(VOCAB_SIZE, size=(3, 5))).h, "h")
    if h.shape == (3, 5, GRU_SIZE):
        fail(f"h has shape {h.shape}.", "h holds every step's state. Return the GRU's second result instead.")
    assert h.shape in [(1, 3, GRU_SIZE), (3, GRU_SIZE)], f"For a batch of 3, h has shape {h.shape}."
