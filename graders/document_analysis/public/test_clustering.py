"""Question 2."""

from itertools import product

import numpy as np

from fairmark import check, expect_array

from . import points, vectors
from .points import CLOSE, dense, sparse
from .tools import with_either_helper

DATA = [[3, 4], [0, 2], [-5, 0]]
CENTROIDS = dense([[2, 0], [0, 1]])
DISTANCES = dense([[0.4, 0.2], [1, 0], [2, 1]])
CLUSTERS = [1, 1, 0]
MEANS = dense([[-5, 0], [1.5, 3]])


@check("cosine_distance")
def test_distance_example(student):
    """cosine_distance of (3, 4) and (0, 2) is 0.2"""
    points.expect_distance(points.cosine_distance(student, dense([3, 4]), dense([0, 2])), 0.2)


@check("cosine_distance")
def test_distance_sparse_example(student):
    """cosine_distance takes a sparse row in either place"""
    for first, second in (sparse, sparse), (sparse, dense), (dense, sparse):
        near = points.cosine_distance(student, first([3, 4]), second([0, 2]))
        far = points.cosine_distance(student, first([3, 4]), second([-5, 0]))
        points.expect_as_for_dense(
            [near, far],
            [0.2, 1.6],
            lambda: [points.cosine_distance(student, dense([3, 4]), dense(v)) for v in ([0, 2], [-5, 0])],
            "the distances from (3, 4) to (0, 2) and to (-5, 0)",
        )
        assert near != far, f"Both distances were {near}."


@check("compute_distances")
@with_either_helper
def test_distances_example(student, own=False):
    """compute_distances gives a row for each point and a column for each centroid"""
    result = points.compute_distances(student, dense(DATA), CENTROIDS, DISTANCES, own)
    expect_array(result, DISTANCES, "the distances", **CLOSE)


@check("compute_distances")
@with_either_helper
def test_distances_sparse_example(student, own=False):
    """compute_distances takes a csr_matrix"""

    def distances(form):
        return points.compute_distances(student, form(DATA), CENTROIDS, DISTANCES, own)

    result = distances(sparse)
    points.expect_as_for_dense(result, DISTANCES, lambda: distances(dense), "the distances")
    assert np.ptp(result) > 0, "All the distances were the same."


@check("assign_data_points")
def test_assign_example(student):
    """assign_data_points picks each point's nearest centroid"""
    clusters = points.assign_data_points(student, [[0.4, 0.2], [0.1, 0.9], [0.7, 0.3]])
    expect_array(clusters.ravel(), dense([1, 0, 1]), "the clusters")


@check("assign_data_points")
def test_assign_shape(student):
    """assign_data_points gives a flat array with a centroid's index for each point"""
    clusters = points.assign_data_points(student, [[0.4, 0.2], [0.1, 0.9], [0.7, 0.3], [1, 0], [0.5, 1.5]])
    assert clusters.shape == (5,), f"There are 5 points, but the result has shape {clusters.shape}."
    assert set(clusters) == {0, 1}, f"Each of two centroids is nearest to some point, but got {clusters}."


@check("update_centroids", weight=2)
def test_centroids_example(student):
    """update_centroids gives the mean of each cluster"""
    result = points.update_centroids(student, dense(DATA), CENTROIDS, CLUSTERS)
    expect_array(result, MEANS, "the centroids", **CLOSE)


@check("update_centroids")
def test_centroids_sparse_example(student):
    """update_centroids takes a csr_matrix"""

    def centroids(form):
        return points.update_centroids(student, form(DATA), CENTROIDS, CLUSTERS)

    result = centroids(sparse)
    points.expect_as_for_dense(result, MEANS, lambda: centroids(dense), "the centroids")
    assert not np.array_equal(result, CENTROIDS), "The centroids did not move."


@check("cluster_reviews_w2v", weight=2)
def test_clustering_plots(student):
    """cluster_reviews_w2v calls kmeans and writes a PNG file"""
    words = ["".join(letters) for letters in product("bdgkm", "aeiou", "lnrt", "ao", "k")][:198]
    run = vectors.cluster_reviews(student, words, plot=True)
    assert b"\x89PNG\r\n\x1a\n" in run.pictures, "No PNG file was written."
