"""Calling the functions that turn text into vectors, and reading their results."""

import numpy as np
from scipy.sparse import issparse

from fairmark import as_array, fail

from .tools import as_pair, probes


def as_features(value, rows, what="X_fit"):
    """A dense copy of a sparse TF-IDF matrix."""
    if not issparse(value):
        hint = "Return the sparse matrix as it is: without Xr_pred one matrix, and with it a pair."
        fail(f"Expected {what} to be a sparse matrix, but got a {type(value).__name__}.", hint)
    X = as_array(value, what).astype(float)
    if X.ndim != 2 or len(X) != rows:
        fail(f"Expected {what} to have {rows} rows, one for each document, but its shape is {X.shape}.")
    if not np.isfinite(X).all() or not X.any():
        fail(f"{what} is all zeros, or holds numbers that are not finite.")
    return X


def tfidf_pair(student, Xr_fit, Xr_pred):
    result = student.module("features").get_features_tfidf(Xr_fit, Xr_pred)
    fit, pred = as_pair(result, "the pair (X_fit, X_pred)")
    fit, pred = as_features(fit, len(Xr_fit)), as_features(pred, len(Xr_pred), "X_pred")
    if fit.shape[1] != pred.shape[1]:
        hint = "Fit one vectoriser to Xr_fit, and only transform Xr_pred with it."
        fail(f"X_fit has {fit.shape[1]} columns, but X_pred has {pred.shape[1]}.", hint)
    return fit, pred


def document_vectors(student, words, vectors):
    """document_to_vector, as a function of the document alone."""
    table = probes(student, "features", "scripted").word_vectors(words, vectors)

    def vector_of(document):
        vector = as_array(student.module("features").document_to_vector(document, table))
        width = vectors.shape[1]
        if not vector.size or vector.size % width or vector.shape not in [(vector.size,), (1, vector.size)]:
            hint = "Aggregate over the words (axis 0), so that the result is as wide as a word vector."
            if not vector.any():
                hint = "Take the number of zeros from word_vectors.vector_size."
            fail(f"Each word vector has {width} numbers, but the result has shape {vector.shape}.", hint)
        if not np.isfinite(vector).all():
            fail(f"The result is not finite: {vector.ravel()[:5].tolist()}.")
        return vector.ravel()

    return vector_of


def is_parallel(a, b):
    return (
        a.shape == b.shape
        and a.any()
        and np.allclose(a * np.linalg.norm(b), b * np.linalg.norm(a), 1e-3, 1e-4)
    )


def train_w2v(student, documents, **options):
    trained = probes(student, "word2vec", "spies").train_w2v(documents, **options)
    if trained["type"] != "KeyedVectors":
        fail(f"Expected KeyedVectors, but got {trained['type']}.", "Return the model's .wv, not the model.")
    if not trained["seen"]["epochs"]:
        fail("No Word2Vec model was trained.", "Give Word2Vec the sentences, or call build_vocab and train.")
    return trained


class Clustering:
    """One call of cluster_reviews_w2v, on reviews that each have three words of their own."""

    def __init__(self, student, words, K, max_iter, stop=True):
        self.words = [words[start : start + 3] for start in range(0, len(words), 3)]
        turns = 2 * np.pi * np.arange(len(self.words)) / len(self.words)
        self.vectors = np.column_stack([np.cos(turns), np.sin(turns)])
        probes(student, "clustering", "scripted")
        self.spy = student.probes("spies").Clustering(self.words, self.vectors)
        student.patch("word2vec.train_w2v", self.spy.w2v.train_w2v)
        student.patch("features.document_to_vector", self.spy.w2v.document_to_vector)
        student.patch("kmeans.kmeans", self.spy.kmeans)
        reviews = [f"{a} {b} {b} {a}! {c} {c} {a}." for a, b, c in self.words]
        student.trying(
            f"cluster_reviews_w2v([{reviews[0]!r}, ...], {K}, {max_iter}, rng), with a scripted kmeans"
        )
        self.pictures = self.spy.cluster_reviews_w2v(reviews, K, max_iter, stop)
        self.call = self.spy.call
        if self.call is None:
            fail("kmeans was never called.", "Cluster the document vectors with kmeans, from kmeans.py.")
