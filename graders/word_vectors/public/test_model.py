"""Small worked examples. They carry no marks, but a task's marks need its vectors to be right."""

import numpy as np
import pytest

from fairmark import check, expect_array, fail

from . import tools
from .flags import read_flags

WORDS = ["film", "good", "bad", "plot", "dull", "fun"]


def three_wide(student, rows):
    """Three numbers for each word, repeated to the width of the student's vectors."""
    width = tools.toy_width(student)
    return {word: np.resize(np.array(row, dtype=float), width) for word, row in rows.items()}


def toy_glove(student):
    """It has no vector for "dull"."""
    rows = {
        "film": [0.5, -1.25, 2],
        ",": [0.1, 0.2, 0.3],
        '"': [0.4, 0.5, 0.6],
        "good": [1, 0.25, -3],
        "nan": [7, 8, 9],
        "bad": [-1.5, 0.75, 4.1e-05],
        "plot": [0, 2.5, -0.5],
        "fun": [3, -2, 1],
    }
    return three_wide(student, rows)


@check("BOW", weight=0, hint=tools.MEAN)
def test_bow_example(student):
    """sentence2vec gives a short sentence's mean BOW vector"""
    model = tools.toy(student, "BOW", WORDS)
    model.load_dataset()
    one_hot = tools.one_hot_vectors(model, WORDS)
    expected = 0.5 * one_hot["good"] + 0.25 * one_hot["film"] + 0.25 * one_hot["fun"]
    tools.expect_mean(model, ["good", "film", "good", "fun"], expected)


@check("GLOVE", weight=0, hint="Each line is a word and then its numbers, with spaces between them.")
def test_load_glove_example(student):
    """load_glove fills embeddings_dict from a short file"""
    glove = toy_glove(student)
    model = tools.toy(student, "GLOVE", WORDS, glove)
    tools.expect_loaded(model, glove, [word for word in WORDS if word in glove])


@check(
    "GLOVE",
    weight=0,
    requires=["load_glove_example"],
    hint="Skip a word that is not in embeddings_dict, and take the mean of the other words' vectors.",
)
def test_glove_example(student):
    """sentence2vec gives a short sentence's mean GloVe vector"""
    glove = toy_glove(student)
    model = tools.toy(student, "GLOVE", WORDS, glove)
    model.load_dataset()
    hint = "sentence2vec must not change embeddings_dict. Sum into a new vector, not into the first word's."
    expect_array(
        model.embeddings_dict(["film"])["film"], glove["film"], "the entry of 'film'", atol=1e-3, hint=hint
    )
    means = three_wide(
        student,
        {"four": [1.375, -0.6875, -0.75], "found": [2, -0.875, -1], "all": [4 / 3, -1.75 / 3, -2 / 3]},
    )
    tools.expect_mean(model, ["good", "film", "good", "fun"], means["four"])
    dull = tools.vectors_given_to(model, ["dull"], tools.toy_width(student))["dull"]
    tools.expect_mean(
        model, ["good", "dull", "fun"], means["found"], means["all"] + dull / 3, hint=tools.MISSING
    )


@pytest.mark.parametrize(
    "algo",
    [
        pytest.param("BOW", marks=check("BOW", weight=0, hint=tools.NETWORK)),
        pytest.param(
            "GLOVE", marks=check("GLOVE", weight=0, requires=["load_glove_example"], hint=tools.NETWORK)
        ),
    ],
)
def test_training_starts(student, data, algo):
    """The {task} network trains for a few steps and scores a batch"""
    flags = read_flags(student.files, algo)
    model = tools.build(student, flags.text(tools.offered_width(data, flags)), limit=500)
    model.load_dataset()
    loss = model.training(steps=100)
    if model.changed is not True:
        hint = "Call loss.backward(), then the step() of an optimiser over self.model.parameters()."
        fail("training() left the weights of self.model as they were.", hint)
    if loss < -0.01:
        fail(f"The loss of the last steps was {loss:.3g}; a cross-entropy is never negative.", tools.MISFIT)
    if np.isnan(tools.class_scores(model.predict(), 3)).any():
        fail("After training, the network's scores are NaN.", "Look for a log of 0, or too high an --lr.")
    if flags.faults:
        fail(flags.faults[0], "The marker uses the default for a flag that it cannot read.")
