"""Worked examples of the vectors. A task whose vectors are wrong loses a fifth of what its accuracy earns."""

import numpy as np
import pytest

from fairmark import check, expect_array

from . import tools

WORDS = ["film", "good", "bad", "plot", "dull", "fun"]
GLOVE = {  # it has no vector for "dull"
    "film": [0.5, -1.25, 2],
    ",": [0.1, 0.2, 0.3],
    '"': [0.4, 0.5, 0.6],
    "good": [1, 0.25, -3],
    "nan": [7, 8, 9],
    "bad": [-1.5, 0.75, 4.1e-05],
    "plot": [0, 2.5, -0.5],
    "fun": [3, -2, 1],
}


@pytest.fixture
def glove(width):
    """Each word's three numbers, repeated to the width of the student's vectors."""
    return {word: np.resize(np.array(row, dtype=float), width) for word, row in GLOVE.items()}


@check("BOW", weight=0)
def test_bow_example(toy_model):
    """sentence2vec gives a short sentence's mean BOW vector"""
    model = toy_model("BOW", WORDS)
    model.load_dataset()
    one_hot = tools.one_hot_vectors(model, WORDS)
    expected = 0.5 * one_hot["good"] + 0.25 * one_hot["film"] + 0.25 * one_hot["fun"]
    tools.expect_mean(model, ["good", "film", "good", "fun"], expected)


@check("GLOVE", weight=0)
def test_load_glove_example(toy_model, glove):
    """load_glove fills embeddings_dict from a short file"""
    model = toy_model("GLOVE", WORDS, glove)
    tools.expect_loaded(model, glove, ["film", "good", "bad", "plot", "fun"])


@check("GLOVE", weight=0, requires=["load_glove_example"])
def test_glove_example(toy_model, glove, width):
    """sentence2vec gives a short sentence's mean GloVe vector"""
    model = toy_model("GLOVE", WORDS, glove)
    model.load_dataset()
    hint = (
        "Making the sentence vectors changed embeddings_dict. Sum into a new vector, not into a word's own."
    )
    film = model.embeddings_dict(["film"])["film"]
    expect_array(film, glove["film"], "the entry of 'film'", atol=1e-3, hint=hint)

    tools.expect_mean(model, ["good", "film", "good", "fun"], np.resize([1.375, -0.6875, -0.75], width))

    total = np.resize([4, -1.75, -2], width)
    dull = tools.vectors_given_to(model, ["dull"], width)["dull"]
    tools.expect_mean(model, ["good", "dull", "fun"], total / 2, (total + dull) / 3, hint=tools.MISSING)
