"""Question 3."""

import ast

from fairmark import check

from . import naming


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
def test_training_lowers_the_loss(student, rng):
    """train_model lowers the loss on the training names"""
    naming.train(student, rng, naming.Training.expect_learning)


@check("train_model", weight=2)
def test_training_prints(student, rng):
    """train_model prints the validation loss after each epoch"""
    naming.train(student, rng, naming.Training.expect_losses_printed)


@check("gen_string", weight=2, hint='Start from <bos>. Feed back each character and the state, until ".".')
def test_argmax_example(student, rng):
    """gen_string spells out the name that a model is sure of"""
    naming.expect_name(student, naming.spelling("Hannah Bec.", rng), "Hannah Bec", sample=False)
