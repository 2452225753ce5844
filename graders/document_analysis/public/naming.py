"""Calling the name generator's functions, and reading their results."""

import string
from typing import NamedTuple

import numpy as np

from fairmark import as_array, expect_array, fail

from .tools import probes

VOCAB = ["", "<bos>", ".", *string.ascii_lowercase, *string.ascii_uppercase, *string.digits, " "]
IDS = {token: number for number, token in enumerate(VOCAB)}
PAD, BOS, EOS = 0, 1, 2
TRAINING, VALIDATION, EPOCHS = 96, 32, 3
GAIN = 100.0  # the scripted model's logits are this many times its weights, so that a few steps show


def networks(student):
    return probes(student, "rnn_name_generator", "networks")


def draw_name(rng, length):
    """It has no letter twice, so that each letter says which comes next."""
    return "".join(rng.choice(list(string.ascii_letters), length, replace=False))


def seqs_to_ids(student, *arguments):
    """As floats: the type of the numbers has a check of its own."""
    return as_array(student.module("rnn_name_generator").seqs_to_ids(*arguments), "the ids").astype(float)


def draw_weights(rng, vocab=11, emb=5, gru=7):
    shapes = {"emb.weight": (vocab, emb), "linear.weight": (vocab, gru), "linear.bias": vocab}
    shapes |= {"gru.weight_ih_l0": (3 * gru, emb), "gru.weight_hh_l0": (3 * gru, gru)}
    shapes |= {"gru.bias_ih_l0": 3 * gru, "gru.bias_hh_l0": 3 * gru}
    return {name: rng.normal(0, 0.6, shape).astype(np.float32) for name, shape in shapes.items()}


class Forward(NamedTuple):
    logits: np.ndarray
    h: object
    learning: list  # the layers that a gradient reaches


def forward(student, weights, x, *h_last):
    student.trying(
        f"RNNLM.forward({x.tolist()}{', h_last' * len(h_last)}), with the check's weights in its layers"
    )
    logits, h, learning = networks(student).forward(weights, x, *h_last)
    return Forward(as_array(logits, "the logits"), h, learning)


def expect_logits(logits, expected):
    hint = ""
    if logits.shape == expected.shape and np.allclose(np.abs(logits).sum(-1), 1):
        hint = "The results are probabilities. Return the logits: the loss applies the softmax itself."
    elif logits.shape == expected.shape and np.allclose(np.logaddexp.reduce(logits, axis=-1), 0, atol=1e-4):
        hint = "The results are log-probabilities. Return the logits: the loss applies the softmax itself."
    elif logits.shape == expected.shape:
        hint = "The logits are not those of emb, gru and linear in turn, with nothing between or after them."
    expect_array(logits, expected, "the logits", rtol=1e-4, atol=1e-4, hint=hint)


def spelling(name, rng, lead=30, needs_state=False):
    """A table of logits, [step, last token, next token], in which `name` is the likeliest name.

    Off its path, the next character is always "0". Unless it `needs_state`, the table is the same at every
    step, and `name` must have no character twice.
    """
    table = np.zeros((len(name) + 1 if needs_state else 1, len(VOCAB), len(VOCAB)), dtype=np.float32)
    table[:, :, IDS["0"]] = lead
    for step, (previous, char) in enumerate(zip(["<bos>", *name], name, strict=False)):
        row = table[step if needs_state else 0, IDS[previous]]
        row[:], row[IDS[char]] = rng.uniform(-1, 0, len(VOCAB)), lead
    return table - lead - 1  # logits may well be negative


def table_of(chances):
    """A table that draws every character with these chances, and now and then ends the name."""
    logits = np.log(chances + 1e-30) - 3
    logits[EOS] = np.log(0.015) - 3
    return np.broadcast_to(logits, (1, len(VOCAB), len(VOCAB))).astype(np.float32)


def gen_strings(student, table, own, count, **options):
    """Names, less any final "."."""
    given = "".join(f", {name}={value}" for name, value in options.items())
    student.trying(
        f"gen_string(model, id_to_char{given}), with a scripted model from checks/public/networks.py"
    )
    names = networks(student).gen_strings(table, own, count, **options)
    for name in names:
        if not isinstance(name, str):
            fail(f"Expected a string, but got {name!r:.100}.", "gen_string did not return a string.")
    return [name.removesuffix(".") for name in names]


def gen_string(student, table, own, **options):
    return gen_strings(student, table, own, 1, **options)[0]


class Training(NamedTuple):
    X: np.ndarray  # the training names, then the validation names
    Y: np.ndarray
    tables: np.ndarray  # before any step, and after each
    gradients: np.ndarray
    carried: bool
    printed: str

    def log_chances(self, step, rows=slice(None)):
        """[names, positions, vocabulary]"""
        logits = self.tables[step][np.arange(self.X.shape[1]), self.X[rows]].astype(float)
        return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)

    def loss(self, step, rows):
        chosen = np.take_along_axis(self.log_chances(step, rows), self.Y[rows, :, None], axis=-1)[..., 0]
        return -chosen[self.Y[rows] != PAD].mean()


def train(student, rng, own, needs_steps=True):
    """Train a scripted model, and give the record. The names are all of one length.

    Each has, at one of its first three places, a character that no other has there. The validation names
    end in one that the model finds very unlikely, so their loss is nowhere near that of the training names.
    """
    count = TRAINING + VALIDATION
    Y = np.full((count, 8), PAD)
    Y[:, :3], Y[:, 3], Y[:, 4], Y[:, 5] = 3, rng.integers(4, 12, count), 3, EOS
    order = rng.permutation(count)
    Y[np.arange(count), order // 48], Y[TRAINING:, 4] = 4 + order % 48, 65
    X = np.column_stack([np.full(count, BOS), Y[:, :-1]])
    table = rng.normal(0, 0.5, (8, len(VOCAB), len(VOCAB))).astype(np.float32)
    table[4, :, 65] = -30
    probe = networks(student)
    student.trying(f"train_model for {EPOCHS} epochs of {TRAINING} names, with a scripted model")
    student.patch("rnn_name_generator.gen_string", student.stub("Bec"))
    student.printed()
    data = X[:TRAINING], Y[:TRAINING], X[TRAINING:], Y[TRAINING:]
    tables, gradients, carried = probe.train_model(table, own, *data, EPOCHS, GAIN)
    if needs_steps and not np.any(gradients):
        hint = "The optimiser took no step with a gradient. That takes loss.backward(), then optim.step()."
        fail("The optimiser took no step with a gradient.", hint)
    return Training(X, Y, tables, gradients, carried, student.printed())
