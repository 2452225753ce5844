"""Calling the steps of K-means, and reading their results."""

import numpy as np
from scipy.sparse import csr_matrix, issparse

from fairmark import as_array, expect_array

from .tools import as_number, probes

CLOSE = {"rtol": 1e-4, "atol": 1e-4}


def dense(rows):
    return np.array(rows, dtype=float)


def sparse(rows):
    return csr_matrix(np.atleast_2d(dense(rows)))


def expect_distance(student, v1, v2, expected):
    distance = as_number(student.module("kmeans").cosine_distance(v1, v2), "the distance")
    hint = (
        "That is the similarity. The distance is 1 less that." if abs(distance + expected - 1) < 1e-6 else ""
    )
    expect_array(np.array(distance), np.array(float(expected)), "the distance", hint=hint, **CLOSE)


def known_distances(student):
    """Put a stand-in in the place of cosine_distance."""
    kmeans = student.module("kmeans")
    if student.type_name(kmeans.cosine_distance) != "KnownDistances":
        stand_in = probes(student, "kmeans", "spies").KnownDistances(kmeans.cosine_distance)
        student.patch("kmeans.cosine_distance", stand_in)
    return kmeans.cosine_distance


def expect_distances(student, data, centroids, expected):
    """Try a cosine_distance that knows the answers, then the student's own, which may have habits."""
    kmeans, stand_in = student.module("kmeans"), known_distances(student)
    stand_in.supply(data, centroids, expected)
    try:
        result = kmeans.compute_distances(data, centroids)
    except Exception as error:
        stand_in.forget()
        try:
            result = kmeans.compute_distances(data, centroids)
        except Exception:
            raise error from None
    expect_array(result, expected, "the distances", types=(np.ndarray, list), **CLOSE)


def assigned(student, distances):
    """As floats, since a cluster's number may be one."""
    clusters = as_array(student.module("kmeans").assign_data_points(dense(distances)), "the clusters")
    return clusters.astype(float)


def expect_centroids(student, data, centroids, clusters, expected):
    """They may be returned, or updated in place."""
    held = student.keep(dense(centroids))
    form = "sparse" if issparse(data) else "dense"
    student.trying(
        f"update_centroids with {form} data of shape {data.shape} and the clusters {clusters!s:.200}"
    )
    result = student.module("kmeans").update_centroids(data, held, np.array(clusters))
    result = student.fetch(held) if result is None else result
    expect_array(result, dense(expected), "the centroids", types=(np.ndarray, list), **CLOSE)
