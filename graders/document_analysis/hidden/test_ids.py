"""seqs_to_ids."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from fairmark import check, expect_array, fail

from ..public.naming import IDS, VOCAB, draw_name, seqs_to_ids

ALPHABET = "".join(VOCAB[2:])


def rows(names, width, ids=IDS):
    padded = [[ids[char] for char in name[:width]] + [0] * (width - len(name)) for name in names]
    return np.array(padded, dtype=float)


@check(
    "seqs_to_ids",
    weight=3,
    hint="A row for each name, in order: its ids from char_to_id, then zeros up to 20.",
)
@settings(max_examples=10)
@given(names=st.lists(st.text(ALPHABET, min_size=1, max_size=19), min_size=1, max_size=6))
@example(names=["Al 2.", "Al 2.", "x"])
def test_ids_padded(student, names):
    """seqs_to_ids gives each name's ids, padded with zeros"""
    other_ids = {token: number if number < 3 else 68 - number for token, number in IDS.items()}
    for ids in IDS, other_ids:
        expect_array(seqs_to_ids(student, names, ids), rows(names, 20, ids), "the ids")


@check("seqs_to_ids", weight=2, hint="The first 20 ids of a name that has 20 characters or more.")
def test_ids_cut(student, rng):
    """seqs_to_ids cuts long names"""
    names = [draw_name(rng, length) + "." for length in rng.permutation([19, 20, 45])]
    result = seqs_to_ids(student, names, IDS)
    if len(result) < len(names):
        fail(f"3 names gave {len(result)} rows.", "A long name got no row. Cut it to max_len instead.")
    expect_array(result, rows(names, 20), "the ids")


@check("seqs_to_ids", weight=2, after=["ids_cut"], hint="Rows of max_len ids, below 20 or above it.")
def test_ids_any_length(student, marking, rng):
    """seqs_to_ids uses the max_len that it is given"""
    for width in 2, int(rng.integers(3, 15)), int(rng.integers(22, 40)):
        lengths = [1, width - 1] + ([] if marking.failed_earlier else [width, 45])
        names = [draw_name(rng, length) for length in rng.permutation(lengths)]
        expect_array(seqs_to_ids(student, names, IDS, width), rows(names, width), "the ids")


@check("seqs_to_ids")
def test_ids_are_integers(student, rng):
    """seqs_to_ids gives a numpy matrix of integers"""
    result = student.module("rnn_name_generator").seqs_to_ids([draw_name(rng, 5) for _ in range(4)], IDS)
    if not isinstance(result, np.ndarray):
        fail(f"Got a {type(result).__name__}.", "The result is not a numpy array.")
    if result.dtype.kind not in "iu":
        fail(f"Got {result.dtype}.", f"The result holds {result.dtype}, but an embedding takes integers.")
    assert result.ndim == 2 and len(result) == 4, f"Four names gave the shape {result.shape}."


@check("seqs_to_ids")
def test_ids_skip_empty(student, rng):
    """seqs_to_ids skips empty strings"""
    names = [draw_name(rng, 4) + "." for _ in range(2)]
    result = seqs_to_ids(student, ["", names[0], "", "", names[1], ""], IDS)
    if len(result) == 6:
        fail("Two names and four empty strings gave six rows.", "Empty strings got rows of their own.")
    assert len(result) == 2, f"Two names and four empty strings gave {len(result)} rows."
    expect_array(result, seqs_to_ids(student, names, IDS), "the ids, against those without empty strings")
