"""Calling the functions that turn text into vectors, and reading their results."""

import numpy as np

from fairmark import as_array, fail

from .tools import as_pair, first_that_runs, probes


def as_features(value, rows, what="X_fit"):
    """A TF-IDF matrix as a dense array. Whether it was sparse has a check of its own."""
    X = as_array(value, what).astype(float)
    if X.ndim != 2 or len(X) != rows:
        fail(f"Expected {what} to have {rows} rows, one for each document, but its shape is {X.shape}.")
    if not np.isfinite(X).all() or not X.any():
        fail(f"{what} is all zeros, or holds numbers that are not finite.")
    return X


def tfidf_pair(student, Xr_fit, Xr_pred):
    result = student.module("features").get_features_tfidf(Xr_fit, Xr_pred)
    fit, pred = as_pair(result, "the pair (X_fit, X_pred)")
    return as_features(fit, len(Xr_fit)), as_features(pred, len(Xr_pred), "X_pred")


def tfidf(student, Xr_fit):
    """X_fit, from whichever way of calling works."""
    return first_that_runs(
        lambda: as_features(student.module("features").get_features_tfidf(Xr_fit), len(Xr_fit)),
        lambda: tfidf_pair(student, Xr_fit, Xr_fit[:20])[0],
    )


def document_vectors(student, words, vectors, or_flat=False):
    """document_to_vector, as a function of the document alone.

    With `or_flat`, code that cannot take a list of sentences is given one list of tokens.
    """
    table = probes(student, "features", "scripted").word_vectors(words, vectors)
    convert = student.module("features").document_to_vector

    def vector_of(document):
        forms = [document, *[sum(document, [])] * or_flat]
        result = first_that_runs(*(lambda form=form: convert(form, table) for form in forms))
        vector = as_array([result] if isinstance(result, int | float) else result)
        if not np.isfinite(vector).all():
            hint = "The result holds NaN or infinity, as the mean of no vectors does."
            fail(f"The result is not finite: {vector.ravel()[:5].tolist()}.", hint)
        return vector[0] if vector.ndim == 2 and len(vector) == 1 else vector

    return vector_of


def is_parallel(a, b):
    return (
        a.shape == b.shape
        and a.any()
        and np.allclose(a * np.linalg.norm(b), b * np.linalg.norm(a), 1e-3, 1e-4)
    )


def train_w2v(student, documents=None, **options):
    """What train_w2v returned, and how it trained. Without `documents`, only its other arguments matter."""
    trained = probes(student, "word2vec", "spies").train_w2v(documents, **options)
    if not trained["seen"]["epochs"]:
        fail("No Word2Vec model was trained.", "No Word2Vec model was trained.")
    return trained


def cluster_reviews(student, words, K=3, max_iter=5, plot=False):
    """Call cluster_reviews_w2v among stand-ins, on reviews that each have three of `words` to themselves."""
    triples = [words[start : start + 3] for start in range(0, len(words), 3)]
    probes(student, "clustering", "scripted")
    spy = student.probes("spies").Clustering(triples)
    student.patch("word2vec.train_w2v", spy.w2v.train_w2v)
    student.patch("features.document_to_vector", spy.w2v.document_to_vector)
    student.patch("kmeans.kmeans", spy.kmeans)
    reviews = [f"{a} {b} {b} {a}! {c} {c} {a}." for a, b, c in triples]
    student.trying(
        f"cluster_reviews_w2v([{reviews[0]!r}, ...], {K}, {max_iter}, rng), with a scripted kmeans"
    )
    spy.cluster_reviews_w2v(reviews, K, max_iter, plot)
    if spy.call is None:
        fail("kmeans was never called.", "kmeans, from kmeans.py, was never called.")
    return spy
