"""Question 1."""

import csv
from functools import cache
from itertools import islice

import numpy as np
import pytest
from scipy.sparse import issparse

from fairmark import check, expect_array, expect_equal

from . import searching, vectors
from .tools import as_number

WORDS = ["film", "good", "bad", "plot"]
TABLE = np.array([[1, 0, -2], [0.5, 3, 1], [-1, -2, 0.25], [2, 1, 4]])


@cache
def reviews(data):
    """The openings of the first 140 labelled reviews."""
    with open(data.public / "data" / "movie_reviews_labelled.csv", encoding="utf-8", newline="") as file:
        return [row["text"][:200] for row in islice(csv.DictReader(file), 140)]


@check("get_features_tfidf")
def test_tfidf_is_sparse(student, data):
    """Without Xr_pred, get_features_tfidf gives one sparse matrix"""
    X_fit = student.module("features").get_features_tfidf(reviews(data))
    assert issparse(X_fit), f"Expected a sparse matrix, but got a {type(X_fit).__name__}."
    vectors.as_features(X_fit, rows=140)


@check("get_features_tfidf", weight=2)
def test_tfidf_pair(student, data):
    """X_pred has the same features as X_fit"""
    Xr_fit, Xr_pred = reviews(data)[:120], reviews(data)[117:]  # they share three documents
    X_fit, X_pred = vectors.tfidf_pair(student, Xr_fit, Xr_pred)
    assert X_fit.shape[1] == X_pred.shape[1], (
        f"X_fit has {X_fit.shape[1]} columns, but X_pred has {X_pred.shape[1]}."
    )
    expect_array(
        X_pred[:3], X_fit[-3:], "the rows of X_pred for documents that are also in Xr_fit", atol=1e-4
    )


@check("search_C", weight=3)
@pytest.mark.parametrize("best_C", [1, 1e-6])  # with 1e-6, the first value of a rising grid is the best
def test_search_c_tries_several(student, best_C):
    """search_C tries three or more values of C"""
    _, fits = searching.search_C(student, best_C)
    tried = sorted({C for C, _ in fits})
    assert len(tried) >= 3, f"LogisticRegression was fitted with C in {tried}."


@check("search_C")
def test_search_c_returns_c(student):
    """Without return_best_acc, search_C returns just one of the values that it tried"""
    result, fits = searching.search_C(student, best_C=1)
    tried = sorted({C for C, _ in fits})
    assert pytest.approx(as_number(result, "C")) in tried, f"search_C tried {tried}, but returned {result}."


@check("train_w2v", weight=2)
def test_train_w2v_example(student):
    """train_w2v gives a vector for each word of the documents"""
    documents = [[["good", "film"], ["good", "plot"]], [["bad", "film"]]] * 10
    trained = vectors.train_w2v(student, documents, vector_size=8, min_count=1)
    expect_equal(sorted(trained["words"]), sorted(WORDS), "the words that have vectors")


@check("train_w2v")
def test_w2v_returns_vectors(student):
    """train_w2v returns KeyedVectors"""
    kind = vectors.train_w2v(student)["type"]
    assert kind == "KeyedVectors", f"Expected KeyedVectors, which is a model's .wv, but got {kind}."


@check("search_hyperparams", weight=3)
def test_search_tunes_two(student):
    """search_hyperparams tries several values of two or more hyper-parameters of Word2Vec"""
    search = searching.search_hyperparams(student)
    assert not search.misspelt, f"{search.misspelt[0]!r} is no argument of train_w2v or of Word2Vec."
    assert len(search.varied) >= 2, f"Only {sorted(search.varied)} took more than one value."


@check("search_hyperparams")
def test_search_returns_names(student):
    """search_hyperparams returns the values that it tuned, by their names"""
    search = searching.search_hyperparams(student)
    unknown = sorted(map(str, search.chosen.keys() - search.names - set(search.misspelt)))
    assert not unknown, f"The result has {unknown[0]!r}, which is neither C nor an argument of train_w2v."
    returned = search.varied & search.chosen.keys()
    assert returned and len(returned) >= min(2, len(search.varied)), (
        f"The search varied {sorted(search.varied)}, but the result has only {sorted(returned)} of those."
    )


@check("document_to_vector", weight=4)
def test_document_example(student):
    """document_to_vector turns a list of sentences into one vector"""
    vector_of = vectors.document_vectors(student, WORDS, TABLE)
    good, bad = vector_of([["good", "film"], ["good", "plot"]]), vector_of([["bad", "film"]])
    # Several aggregates may stand side by side, such as a mean and a maximum.
    assert good.shape in [(3,), (6,), (9,), (12,)], (
        f"Word vectors have 3 numbers; the result's shape is {good.shape}."
    )
    expect_equal(good.shape, bad.shape, "the shape for a longer document")
    assert not np.allclose(good, bad), f"Two different documents both became {good.tolist()}."


@check("document_to_vector", weight=4)
def test_document_with_unknown_words(student):
    """Words that have no vector are skipped"""
    # A maximum may count the unknown words as zeros, so each dimension has values on both sides of zero.
    vector_of = vectors.document_vectors(student, WORDS, TABLE, or_flat=True)
    known = vector_of([["film", "good", "bad", "plot"]])
    mixed = vector_of([["unheard", "film", "good", "unseen", "bad", "plot"]])
    assert vectors.is_parallel(mixed, known), f"Unknown words turned {known.tolist()} into {mixed.tolist()}."
    assert not np.array_equal(vector_of([["unheard"], ["good"]]), known), (
        "Different documents got one vector."
    )


@check("document_to_vector", after=["document_with_unknown_words"])
def test_document_without_known_words(student, marking):
    """A document that has no known word becomes zeros"""
    vector_of = vectors.document_vectors(student, WORDS, TABLE, or_flat=True)
    zeros = vector_of([[]] if marking.failed_earlier else [["zzz"], []])
    assert zeros.size and not zeros.size % 3 and not zeros.any(), (
        f"Expected 3 zeros, but got {zeros.tolist()}."
    )
