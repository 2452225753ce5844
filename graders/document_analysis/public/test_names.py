"""Question 3."""

import ast
import re

import numpy as np

from fairmark import check, expect_equal

from . import naming
from .naming import EPOCHS, TRAINING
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


@check("seqs_to_ids", weight=2, hint="Cut a long name to max_len, and pad a short one with zeros.")
def test_ids_example(student, marking):
    """seqs_to_ids gives the handout's example"""
    note_imports(student, marking)
    expected = [[30, 7, 5, 2, 0, 0], [36, 3, 16, 16, 3, 10], [47, 11, 19, 11, 2, 0]]
    naming.expect_ids(student, ["Bec.", "Hannah.", "Siqi."], expected, 6)


@check("forward", weight=2)
def test_forward_example(student, expected):
    """forward gives the logits of a small network"""
    network = expected("small_network")
    naming.expect_logits(naming.forward(student, network["weights"], network["x"])[0], network["logits"])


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
    run = naming.train(student, rng, own)
    losses = np.array([run.loss(step, slice(TRAINING, None)) for step in range(1, len(run.tables))])
    matches = [  # for each decimal printed, the steps whose validation loss rounds to it
        np.abs(losses - float(found[0])) < 0.51 * 10.0 ** (int(found[2] or 0) - len(found[1])) + 1e-3
        for found in re.finditer(r"\d{1,3}\.(\d{1,30})(?:[eE]([-+]?\d{1,2}))?", run.printed)
    ]
    count = sum(map(any, matches))
    assert count >= EPOCHS, f"{EPOCHS} epochs printed {count} validation losses."
    assert any(match[-1] for match in matches), f"The last loss, {losses[-1]:.3f}, was not printed."


@check("gen_string", weight=2, hint='Start from <bos>. Feed back each character and the state, until ".".')
@with_either_helper
def test_argmax_example(student, rng, own=False):
    """gen_string spells out the name that a model is sure of"""
    (name,) = naming.generated(student, naming.spelling("Hannah Bec.", rng), own, sample=False)
    expect_equal(name, "Hannah Bec", "the name")
