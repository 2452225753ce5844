"""Calling the steps of K-means, and reading their results."""

import contextlib

import numpy as np
from scipy.sparse import csr_matrix, issparse

from fairmark import as_array, expect_array

from .tools import as_number, probes

CLOSE = {"rtol": 1e-4, "atol": 1e-4}


def dense(rows):
    return np.array(rows, dtype=float)


def sparse(rows):
    return csr_matrix(np.atleast_2d(dense(rows)))


def cosine_distance(student, v1, v2):
    return as_number(student.module("kmeans").cosine_distance(v1, v2), "the distance")


def expect_distance(distance, expected):
    is_similarity = abs(distance + expected - 1) < 1e-6
    hint = "The result is the cosine similarity. The distance is 1 less that." if is_similarity else ""
    expect_array(dense(distance), dense(expected), "the distance", hint=hint, **CLOSE)


def compute_distances(student, data, centroids, known, own=False):
    """Unless `own`, a stand-in for cosine_distance looks its answers up in the table `known`."""
    kmeans = student.module("kmeans")
    if student.type_name(kmeans.cosine_distance) != "KnownDistances":
        stand_in = probes(student, "kmeans", "spies").KnownDistances(kmeans.cosine_distance)
        student.patch("kmeans.cosine_distance", stand_in)
    if own:
        kmeans.cosine_distance.forget()
    else:
        kmeans.cosine_distance.supply(data, centroids, known)
    return as_array(kmeans.compute_distances(data, centroids), "the distances", types=(np.ndarray, list))


def assign_data_points(student, distances):
    """As floats, since a cluster's number may be one."""
    clusters = as_array(student.module("kmeans").assign_data_points(dense(distances)), "the clusters")
    return clusters.astype(float)


def update_centroids(student, data, centroids, clusters):
    """They may be returned, or updated in place."""
    held = student.keep(dense(centroids))
    form = "sparse" if issparse(data) else "dense"
    student.trying(
        f"update_centroids with {form} data of shape {data.shape} and the clusters {clusters!s:.200}"
    )
    result = student.module("kmeans").update_centroids(data, held, np.array(clusters))
    return as_array(
        student.fetch(held) if result is None else result, "the centroids", types=(np.ndarray, list)
    )


def expect_as_for_dense(result, expected, for_dense, what):
    """The result for sparse data must be right, or else the same as the student's result for dense data.

    A wrong formula then loses only the marks of the checks of dense data.
    """

    def matches(other):
        return np.shape(result) == np.shape(other) and np.allclose(result, other, **CLOSE)

    with contextlib.suppress(Exception):
        if matches(expected) or matches(for_dense()):
            return
    expect_array(dense(result), dense(expected), what, **CLOSE)
