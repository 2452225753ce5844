"""Question 1."""

import csv
from functools import cache
from itertools import islice

import numpy as np
import pytest

from fairmark import check, expect_equal

from . import searching, vectors

WORDS = ["film", "good", "bad", "plot"]
TABLE = np.array([[1, 0, -2], [0.5, 3, 1], [-1, -2, 0.25], [2, 1, 4]])


@cache
def reviews(data):
    """The openings of the first 150 labelled reviews."""
    with open(data.public / "data" / "movie_reviews_labelled.csv", encoding="utf-8", newline="") as file:
        return [row["text"][:400] for row in islice(csv.DictReader(file), 150)]


@check("get_features_tfidf", weight=2)
def test_tfidf_shapes(student, data):
    """get_features_tfidf gives a sparse matrix, or a pair with the same columns"""
    fit, pred = reviews(data)[:120], reviews(data)[120:]
    vectors.as_features(student.module("features").get_features_tfidf(fit), len(fit))
    vectors.tfidf_pair(student, fit, pred)


@check("search_C", weight=2, hint="Without return_best_acc, return the best C alone.")
@pytest.mark.parametrize("best_C", [1, 1e-6])  # with 1e-6, the first value of a rising grid is the best
def test_search_c_tries_several(student, best_C):
    """search_C fits several values of C, and returns a number"""
    C, tried = searching.search_C(student, best_C)
    searching.as_C(C)
    assert len(tried) >= 3, f"LogisticRegression was fitted to the training data with C in {tried}."


@check("train_w2v", weight=2, hint="A document is a list of sentences. Word2Vec takes one list of sentences.")
def test_train_w2v_example(student):
    """train_w2v gives a vector for each word of the documents"""
    documents = [[["good", "film"], ["good", "plot"]], [["bad", "film"]]] * 10
    trained = vectors.train_w2v(student, documents, vector_size=8, min_count=1)
    expect_equal(sorted(trained["words"]), sorted(WORDS), "the words that have vectors")
    expect_equal(trained["vectors"].shape, (4, 8), "the shape of the vectors")


@check("search_hyperparams", weight=3)
def test_search_tunes_two(student):
    """search_hyperparams tunes two or more hyper-parameters, and returns them by name"""
    search = searching.search_hyperparams(student, leaning=1, best_C=1)
    unknown = search.misspelt or sorted(map(str, search.chosen.keys() - search.names))
    assert not unknown, f"{unknown[0]!r} is no argument of train_w2v or of Word2Vec."
    tuned = sorted(search.varied & search.chosen.keys())
    assert len(tuned) >= 2, f"Of the hyper-parameters returned, only {tuned} took more than one value."


@check("document_to_vector", weight=2, hint="A document is a list of sentences, each a list of tokens.")
def test_document_example(student):
    """document_to_vector gives different documents different vectors"""
    vector_of = vectors.document_vectors(student, WORDS, TABLE)
    good, bad = vector_of([["good", "film"], ["good", "plot"]]), vector_of([["bad", "film"]])
    expect_equal(good.shape, bad.shape, "the shape for a longer document")
    assert not np.allclose(good, bad), f"Both documents became {good.tolist()}."


@check("document_to_vector", weight=0, hint="Return zeros if no word of the document has a vector.")
def test_document_without_known_words(student):
    """document_to_vector copes with a document that has no known word (no marks)"""
    vectors.document_vectors(student, WORDS, TABLE)([["zzz"], []])
