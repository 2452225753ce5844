"""gen_string, with a scripted model whose logits are looked up in a table."""

import numpy as np
from scipy.stats import binom

from fairmark import check, expect_equal, fail

from ..public import naming
from ..public.naming import BOS, EOS, IDS, PAD, VOCAB, draw_name
from ..public.tools import with_either_helper

FALSE_ALARM = 1e-7
FORWARD = ["forward_logits", "forward_resumes", "forward_returns_state", "forward_state_shape"]


@check(
    "gen_string",
    weight=2,
    after=["samples"],
    hint='The likeliest character at each step, even by a little, fed back to the model until ".".',
)
@with_either_helper
def test_generation_follows_the_model(student, marking, rng, own=False):
    """gen_string feeds back the likeliest character, and stops at a full stop"""
    for sample, lead in [(False, 0.5)] + [(True, 30)] * (not marking.failed_earlier):
        for length in 1, int(rng.integers(8, 16)):
            name = draw_name(rng, length)
            table = naming.spelling(name + ".", rng, lead)
            expect_equal(naming.gen_string(student, table, own, sample=sample), name, "the name")


@check("gen_string", weight=1.5, hint='Exactly max_len characters, if no "." comes sooner.')
@with_either_helper
def test_generation_length(student, rng, own=False):
    """gen_string stops at max_len"""
    table = naming.spelling(draw_name(rng, 32) + ".", rng)
    for options in {}, {"max_len": int(rng.integers(2, 12))}, {"max_len": 30}:
        name = naming.gen_string(student, table, own, sample=False, **options).removeprefix("<bos>")
        if extra := len(name) - options.get("max_len", 20):
            hint = f"A name that reaches max_len came out too {'long' if extra > 0 else 'short'}."
            fail(f"With {options}, the name {name!r} has {len(name)} characters.", hint)


@check("gen_string", weight=2, requires=["samples"])
@with_either_helper
def test_sampling(student, rng, own=False):
    """gen_string samples from the softmax of the logits"""
    favourite, *others = 3 + rng.permutation(51)
    chances = np.zeros(len(VOCAB))
    chances[favourite], chances[others] = 0.5, 0.01
    names = naming.gen_strings(student, naming.table_of(chances), own, count=90)
    drawn = [IDS.get(char, BOS) for name in names for char in name.removeprefix("<bos>") if char != "."]
    assert len(drawn) > 600, f"The model seldom ends a name, but 90 names had {len(drawn)} characters."

    counts = np.bincount(drawn, minlength=len(VOCAB))
    tails = np.minimum(binom.cdf(counts, len(drawn), chances), binom.sf(counts - 1, len(drawn), chances))
    if tails[odd := tails.argmin()] < FALSE_ALARM / 2 / 51:
        share = counts[favourite] / len(drawn)
        hint = (
            f"A character with a chance of 50% was drawn {share:.0%} of the time." if odd == favourite else ""
        )
        fail(f"{VOCAB[odd]!r} has a chance of {chances[odd]}, but was {counts[odd]} of {len(drawn)}.", hint)


@check(
    "gen_string",
    weight=2,
    requires=["argmax_example"],
    after=[*FORWARD, "samples"],
    hint="Code that runs on your RNNLM with its real layers. Other checks use a scripted model.",
)
def test_generation_with_own_model(student, marking, rng):
    """gen_string works with your own forward"""
    if set(FORWARD) & set(marking.failed_earlier):  # that fault has lost its marks
        return
    weights = naming.draw_weights(rng, vocab=len(VOCAB), emb=32, gru=32)
    weights["linear.bias"][[PAD, BOS, EOS]] = -100
    student.trying("gen_string(model, id_to_char), with the check's weights in your RNNLM")
    for sample in [False] + [True] * (not marking.failed_earlier):
        short, long = (naming.networks(student).gen_string_for_real(weights, n, sample) for n in (2, 8))
        assert len(short) < len(long), (
            f"The model ends one name before the other, but got {short!r}, {long!r}."
        )
