"""Question 3."""

import ast
import re

import numpy as np

from fairmark import check, expect_array, expect_equal, fail

from . import naming
from .naming import EPOCHS, IDS, TRAINING, VOCAB
from .tools import with_either_helper


def note_imports(student, marking):
    """A person decides what an extra import costs."""
    student.module("rnn_name_generator")
    names = set()
    for node in ast.walk(ast.parse(student.source("rnn_name_generator.py"))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module != "__future__":
            names.add(node.module or ".")
    if extra := {name.split(".")[0] for name in names} - set(marking.setting("rnn_imports")):
        marking.review(f"rnn_name_generator.py imports {', '.join(sorted(extra))}; the starter does not.")


@check("seqs_to_ids")
def test_ids_example(student, marking):
    """seqs_to_ids gives the handout's example"""
    note_imports(student, marking)
    expected = [[30, 7, 5, 2, 0, 0], [36, 3, 16, 16, 3, 10], [47, 11, 19, 11, 2, 0]]
    result = naming.seqs_to_ids(student, ["Bec.", "Hannah.", "Siqi."], IDS, 6)
    expect_array(result, np.array(expected, dtype=float), "the ids")


@check("forward", weight=2)
def test_forward_example(student, expected):
    """forward gives the logits of a small network"""
    network = expected("small_network")
    naming.expect_logits(naming.forward(student, network["weights"], network["x"]).logits, network["logits"])


@check("train_model", weight=2)
@with_either_helper
def test_training_lowers_the_loss(student, rng, own=False):
    """train_model lowers the loss on the training names"""
    run = naming.train(student, rng, own)
    before, after = run.loss(0, slice(TRAINING)), run.loss(-1, slice(TRAINING))
    assert after < before - 0.005, f"The loss on the training names went from {before:.3f} to {after:.3f}."


@check("train_model", weight=2)
@with_either_helper
def test_training_prints(student, rng, own=False):
    """train_model prints the validation loss after each epoch"""
    run = naming.train(student, rng, own, needs_steps=False)
    steps = range(1, len(run.tables)) or [0]
    losses = np.array([run.loss(step, slice(TRAINING, None)) for step in steps])
    matches = [  # for each decimal printed, the steps whose validation loss rounds to it
        np.abs(losses - float(found[0])) < 0.51 * 10.0 ** (int(found[2] or 0) - len(found[1])) + 1e-3
        for found in re.finditer(r"\d{1,3}\.(\d{1,30})(?:[eE]([-+]?\d{1,2}))?", run.printed)
    ]
    count = sum(map(any, matches))
    assert count >= EPOCHS, f"{EPOCHS} epochs printed {count} validation losses."
    assert any(match[-1] for match in matches), f"The last loss, {losses[-1]:.3f}, was not printed."


@check("gen_string")
@with_either_helper
def test_argmax_example(student, rng, own=False):
    """gen_string spells out the name that a model is sure of"""
    name = naming.gen_string(student, naming.spelling("Bec Smith.", rng), own, sample=False)
    expect_equal(name, "Bec Smith", "the name")


@check("gen_string", weight=1.5)
@with_either_helper
def test_samples(student, own=False):
    """By default, gen_string gives different names each time"""
    chances = np.isin(VOCAB, list("abcd")) / 4
    names = naming.gen_strings(student, naming.table_of(chances), own, count=6)
    assert len(set(names)) > 1, f"Four letters are equally likely, but all six names were {names[0]!r}."


@check("gen_string", weight=3, after=["samples"])
@with_either_helper
def test_generation_carries_state(student, marking, rng, own=False):
    """gen_string carries the model's state from one character to the next"""
    table = naming.spelling("Hannah Banana.", rng, needs_state=True)
    for sample in [False] + [True] * (not marking.failed_earlier):
        name = naming.gen_string(student, table, own, sample=sample)
        if "Hannah Banan" not in name:  # how a name starts and ends has checks of its own
            fail(f"Given its state at each step, the model spells 'Hannah Banana', but got {name!r}.")
