"""seqs_to_ids, forward and gen_string."""

import string

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.stats import binom

from fairmark import as_array, check, expect_array, expect_equal, fail

from ..public import naming
from ..public.naming import BOS, IDS, VOCAB
from ..public.tools import with_either_helper
from .gru import run_gru

ALPHABET = "".join(VOCAB[2:])
FALSE_ALARM = 1e-7


def rows(names, width, ids=IDS):
    return [[ids[char] for char in name[:width]] + [0] * (width - len(name)) for name in names]


def draw_name(rng, length):
    return "".join(rng.choice(list(string.ascii_letters), length))


@check(
    "seqs_to_ids",
    weight=3,
    hint="Give a row for each name, in order: its ids, then zeros. max_len is 20 by default.",
)
@given(names=st.lists(st.text(ALPHABET, min_size=1, max_size=19), min_size=1, max_size=6))
@example(names=["Al 2.", "Al 2.", "x"])
def test_ids_padded(student, names):
    """seqs_to_ids pads short names"""
    naming.expect_ids(student, names, rows(names, 20))


@check(
    "seqs_to_ids",
    weight=3,
    hint="Every row has max_len ids from char_to_id. Cut a long name; do not drop it.",
)
def test_ids_any_length(student, rng):
    """seqs_to_ids cuts and pads to any max_len"""
    ids = dict(zip(VOCAB, [0, 1, 2, *(3 + rng.permutation(63)).tolist()], strict=True))
    for width in 1, int(rng.integers(3, 15)), 20, int(rng.integers(22, 40)):
        names = [draw_name(rng, length) + "." for length in rng.permutation([0, width - 1, width, 45])]
        naming.expect_ids(student, names, rows(names, width, ids), width, ids=ids)


@check("seqs_to_ids", hint="Ids index an embedding, so they are integers. np.zeros gives floats by default.")
def test_ids_are_integers(student, rng):
    """seqs_to_ids gives a numpy array of integers"""
    names = [draw_name(rng, 5) + "." for _ in range(3)]
    result = student.module("rnn_name_generator").seqs_to_ids(names, IDS)
    expect_array(result, np.array(rows(names, 20)), "the ids")


@check("seqs_to_ids", hint="An empty string gets no row.")
def test_ids_skip_empty(student, rng):
    """seqs_to_ids skips empty strings"""
    names = [draw_name(rng, 4) + "." for _ in range(2)]
    naming.expect_ids(student, ["", names[0], "", "", names[1], ""], rows(names, 20))


def draw_network(rng, batch, steps):
    vocab, emb, gru = (int(size) for size in rng.permutation([9, 6, 8]))
    weights = naming.draw_weights(rng, vocab, emb, gru)
    return weights, rng.integers(vocab, size=(batch, steps)), rng.normal(size=(1, batch, gru)).astype("f")


@check("forward", weight=4)
def test_forward_logits(student, rng):
    """forward gives the right logits for any batch, and every layer can learn"""
    for shape in (1, 1), (1, 5), (4, 1), (3, 20):
        weights, x, _ = draw_network(rng, *shape)
        logits, _, learning = naming.forward(student, weights, x)
        naming.expect_logits(logits, run_gru(weights, x)[0])
        if stuck := {"emb", "gru", "linear"} - set(learning):
            fail(f"No gradient reaches {min(stuck)}.", "Do not detach anything on the way to the logits.")


@check("forward", weight=3)
def test_forward_resumes(student, rng):
    """forward starts from h_last, and returns the new state"""
    for shape in (1, 1), (3, 4):
        weights, x, h_last = draw_network(rng, *shape)
        logits, h, _ = naming.forward(student, weights, x, h_last)
        expected, state = run_gru(weights, x, h_last)
        naming.expect_logits(logits, expected)
        last = h[:, -1] if h.shape == (*shape, state.shape[1]) else h  # the shape has a check of its own
        hint = "Return the state that the GRU ends with, not the one that it started from."
        expect_array(last.ravel(), state.ravel(), "h", rtol=1e-4, atol=1e-4, hint=hint)


@check("forward", hint="h is the state after the last step alone, [1, B, gru_size]: the GRU's second result.")
def test_forward_state(student, rng):
    """forward returns only the last state"""
    weights, x, _ = draw_network(rng, 3, 5)
    h = as_array(naming.forward(student, weights, x)[1])
    expect_array(h[0] if h.shape[:1] == (1,) else h, run_gru(weights, x)[1], "h", rtol=1e-4, atol=1e-4)


@check(
    "gen_string",
    weight=3,
    hint='Give the model each new character with the state that it last returned, and stop at ".".',
)
@with_either_helper
def test_generation_follows_the_model(student, rng, own=False):
    """gen_string feeds back each character and the state, and stops at a full stop"""
    for sample, lead in (False, 0.5), (True, 30):
        for length in 1, int(rng.integers(8, 16)):
            name = draw_name(rng, length)
            table = naming.spelling(name + ".", rng, lead)
            expect_equal(naming.generated(student, table, own, sample=sample), [name])


@check("gen_string", weight=2, hint='A name that reaches max_len with no "." keeps all max_len characters.')
@with_either_helper
def test_generation_length(student, rng, own=False):
    """gen_string stops at max_len"""
    name = draw_name(rng, 32)
    table = naming.spelling(name, rng)
    expect_equal(naming.generated(student, table, own), [name[:20]])
    for most in int(rng.integers(2, 12)), 30:
        expect_equal(naming.generated(student, table, own, max_len=most, sample=False), [name[:most]])


@check(
    "gen_string",
    weight=3,
    hint="By default, draw each character from the softmax of the logits, with no temperature or cut-off.",
)
@with_either_helper
def test_sampling(student, rng, own=False):
    """gen_string samples from the model's distribution"""
    favourite, *others = 3 + rng.permutation(51)
    chances = np.zeros(len(VOCAB))
    chances[favourite], chances[others] = 0.5, 0.01
    table = np.broadcast_to(np.log(chances + 1e-30) - 3, (1, len(VOCAB), len(VOCAB))).astype(np.float32)
    names = naming.generated(student, table, own, count=80)
    drawn = [IDS.get(char, BOS) for name in names for char in name]
    if len(drawn) < 1000:
        fail(f"The model never ends a name, but 80 names had {len(drawn)} characters.")
    counts = np.bincount(drawn, minlength=len(VOCAB))
    tails = np.minimum(binom.cdf(counts, len(drawn), chances), binom.sf(counts - 1, len(drawn), chances))
    if tails[odd := tails.argmin()] < FALSE_ALARM / 2 / 51:
        fail(f"{VOCAB[odd]!r} has a chance of {chances[odd]}, but was {counts[odd]} of {len(drawn)}.")
