"""The steps of K-means."""

from functools import cache

import numpy as np
import pytest
from scipy.sparse import csr_matrix

from fairmark import as_array, check, expect_array, fail

from ..public import points
from ..public.points import CLOSE, dense, sparse
from ..public.tools import as_pair, probes, with_either_helper

OPPOSITE = dense([[1, -2, 0], [-3, 6, 0]])
BALANCED = dense([[2, -2, 0], [1, -3, 2]])  # each sums to zero, but is no zero vector
SHAPES = [(1, 1, 2), (1, 3, 5), (7, 1, 4), (4, 4, 4), (12, 5, 9)]  # points, centroids, width
ANY_VECTORS = "The right distance for vectors of any length, with zeros and negative numbers in them."
SPARSE_DATA = "The same result when the data is a csr_matrix as when it is an array."


def draw(rng, height, width):
    """A matrix with zeros and negative numbers, but no zero row."""
    matrix = rng.normal(size=(height, width)).round(2) * (rng.random((height, width)) < 0.7)
    matrix[np.arange(height), rng.integers(width, size=height)] = rng.choice([-1.5, 1.25], height)
    return matrix * rng.choice([1, 0.25, 40])


def distances(data, centroids):
    lengths = np.outer(np.linalg.norm(data, axis=1), np.linalg.norm(centroids, axis=1))
    return 1 - data @ centroids.T / np.where(lengths, lengths, 1)


def means(data, centroids, clusters):
    return dense([data[clusters == k].mean(axis=0) for k in range(len(centroids))])


def working_forms(marking):
    """Dense and sparse, less a form whose own check has failed, so that its fault costs marks only once."""
    failed = {name.rpartition("_")[2] for name in marking.failed_earlier}
    return [form for form in (dense, sparse) if form.__name__ not in failed] or [dense]


@pytest.fixture
def pairs(rng):
    """Pairs of vectors, each with their distance."""
    drawn = [OPPOSITE, BALANCED, *(draw(rng, 2, width) for width in (2, 3, 7, 12))]
    return [(*pair, distances(pair, pair)[0, 1]) for pair in drawn]


@check("cosine_distance", weight=4, hint=ANY_VECTORS)
def test_distance_dense(student, pairs):
    """cosine_distance is right for dense vectors"""
    for v1, v2, expected in pairs:
        points.expect_distance(points.cosine_distance(student, v1, v2), expected)


@check("cosine_distance", weight=3, hint="The same distance with a sparse row, (1, D), in either place.")
def test_distance_sparse(student, pairs):
    """cosine_distance treats sparse vectors as it does dense ones"""

    def results(first, second):
        return [points.cosine_distance(student, first(v1), second(v2)) for v1, v2, _ in pairs]

    for forms in (sparse, sparse), (sparse, dense), (dense, sparse):
        result, expected = results(*forms), [distance for _, _, distance in pairs]
        points.expect_as_for_dense(result, expected, lambda: results(dense, dense), "the distances")
        assert np.ptp(result) > 0, "All the distances were the same."


@check("cosine_distance", after=["distance_dense", "distance_sparse"])
def test_distance_zero(student, marking, rng):
    """A zero vector is at distance 1 from everything"""
    vector, zero = rng.normal(size=5), np.zeros(5)
    for form in working_forms(marking):
        for v1, v2 in (vector, zero), (zero, vector), (zero, zero):
            distance = points.cosine_distance(student, form(v1), form(v2))
            if distance != pytest.approx(1, abs=1e-4):
                fail(
                    f"Expected 1, but got {distance}.", f"With a zero vector, the result was {distance:.3g}."
                )


@pytest.fixture
def problems(rng):
    """Pairs of data and centroids."""
    return [(BALANCED, BALANCED[::-1].copy()), *((draw(rng, N, D), draw(rng, K, D)) for N, K, D in SHAPES)]


@check("compute_distances", weight=3, hint=ANY_VECTORS)
@with_either_helper
def test_distances_dense(student, problems, own=False):
    """compute_distances is right for dense data"""
    for data, centroids in problems:
        expected = distances(data, centroids)
        result = points.compute_distances(student, data, centroids, expected, own)
        expect_array(result, expected, "the distances", **CLOSE)


@check("compute_distances", weight=2, hint=SPARSE_DATA)
@with_either_helper
def test_distances_sparse(student, problems, own=False):
    """compute_distances treats sparse data as it does dense data"""
    for data, centroids in problems:
        expected = distances(data, centroids)

        def result_for(form, data=data, centroids=centroids, expected=expected):
            return points.compute_distances(student, form(data), centroids, expected, own)

        result = result_for(sparse)
        points.expect_as_for_dense(result, expected, lambda: result_for(dense), "the distances")
    assert np.ptp(result) > 0, "All the distances were the same."


@check("compute_distances", after=["distances_dense", "distances_sparse"])
@with_either_helper
def test_distances_zero(student, marking, rng, own=False):
    """compute_distances puts a zero row at distance 1 from everything"""
    data, centroids = rng.normal(size=(4, 5)), rng.normal(size=(4, 5))
    data[1] = centroids[1] = 0
    for form in working_forms(marking):
        result = points.compute_distances(student, form(data), centroids, distances(data, centroids), own)
        expect_array(dense([result[1], result[:, 1]]), np.ones((2, 4)), "the zero rows' distances", **CLOSE)


@cache
def wide_data(seed):
    """Dense, it takes 8 MB."""
    rng = np.random.default_rng(seed)
    data, centroids = rng.random((100, 10_000)) * (rng.random((100, 10_000)) < 0.002), rng.random((2, 10_000))
    return csr_matrix(data), centroids, distances(data, centroids)


def expect_to_stay_sparse(student, name, *arguments):
    function = getattr(student.module("kmeans"), name)
    if (peak := probes(student, "kmeans", "spies").peak_bytes(function, *arguments)) > 4e6:
        hint = f"{name} took as much memory as making many rows dense at once does."
        fail(f"{name} took {peak / 1e6:.0f} MB for sparse data that would take 8 MB as a dense array.", hint)


@check("compute_distances", requires=["distances_sparse"])
@with_either_helper
def test_distances_stay_sparse(student, seed, own=False):
    """compute_distances keeps sparse data sparse"""
    data, centroids, known = wide_data(seed)
    points.compute_distances(student, data, centroids, known, own)  # a first call may import libraries
    expect_to_stay_sparse(student, "compute_distances", data, centroids)


@check(
    "compute_distances",
    weight=2,
    requires=["distances_example"],
    after=["distance_dense", "distance_sparse", "distances_dense", "distances_sparse"],
    hint="The right table from your own cosine_distance. Other checks use a stand-in that gives a number.",
)
def test_distances_with_own_distance(student, marking, rng):
    """compute_distances works with your own cosine_distance"""
    if {"distance_dense", "distances_dense"} & set(marking.failed_earlier):  # that fault has lost its marks
        return
    data, centroids = draw(rng, 6, 5), draw(rng, 3, 5)
    for form in working_forms(marking):
        result = as_array(student.module("kmeans").compute_distances(form(data), centroids), "the distances")
        expect_array(result, distances(data, centroids), "the distances", **CLOSE)


@check("assign_data_points", weight=3, hint="The index of each row's least distance, which may be up to 2.")
def test_assign_any(student, rng):
    """assign_data_points is right for any distances"""
    for shape, low in ((1, 4), 0), ((5, 1), 0), ((6, 6), 0), ((40, 7), 1.1), ((300, 12), 0):
        given = rng.uniform(low, 2, shape)
        given[0, -1] = low
        clusters = points.assign_data_points(student, given).ravel()
        expect_array(clusters, given.argmin(axis=1).astype(float), "the clusters")


@pytest.fixture
def clusterings(rng):
    """Data, centroids and clusters, none of them empty. In the first, point 0 is alone in its cluster."""
    made = [(draw(rng, 4, 3), draw(rng, 2, 3), np.array([1, 0, 0, 0]))]
    for N, K, D in SHAPES:
        made.append((draw(rng, N + K, D), draw(rng, K, D), rng.permutation(np.arange(N + K) % K)))
    return made


@check("update_centroids", weight=3, hint="The plain mean of each cluster, even one of a single point.")
def test_centroids_dense(student, clusterings):
    """update_centroids is right for dense data"""
    for data, centroids, clusters in clusterings:
        result = points.update_centroids(student, data, centroids, clusters)
        expect_array(result, means(data, centroids, clusters), "the centroids", **CLOSE)


@check("update_centroids", weight=2, hint=SPARSE_DATA)
def test_centroids_sparse(student, clusterings):
    """update_centroids treats sparse data as it does dense data"""
    for data, centroids, clusters in clusterings:

        def result_for(form, data=data, centroids=centroids, clusters=clusters):
            return points.update_centroids(student, form(data), centroids, clusters)

        result, expected = result_for(sparse), means(data, centroids, clusters)
        points.expect_as_for_dense(result, expected, lambda: result_for(dense), "the centroids")
    assert not np.array_equal(result, centroids), "The centroids did not move."


@check("update_centroids", after=["centroids_dense", "centroids_sparse"])
def test_centroids_empty_cluster(student, marking, rng):
    """An empty cluster keeps its centroid"""
    data, centroids, clusters = rng.normal(size=(6, 3)), rng.normal(size=(5, 3)), [3, 1, 3, 1, 3, 1]
    for form in working_forms(marking):
        result = points.update_centroids(student, form(data), centroids, clusters)
        expect_array(result[::2], centroids[::2], "the centroids of the empty clusters", **CLOSE)
        assert not np.array_equal(result, centroids), "The other centroids did not move."
        if not marking.failed_earlier:
            expect_array(result[1::2], dense([data[1::2].mean(0), data[::2].mean(0)]), "the others", **CLOSE)


@check("update_centroids", requires=["centroids_sparse"])
def test_centroids_stay_sparse(student, seed):
    """update_centroids keeps sparse data sparse"""
    data, centroids, _ = wide_data(seed)
    clusters = (np.arange(100) % 10 == 0).astype(int)
    points.update_centroids(student, data, centroids, clusters)  # a first call may import libraries
    expect_to_stay_sparse(student, "update_centroids", data, centroids, clusters)


@check(
    "update_centroids",
    weight=2,
    requires=["centroids_example"],
    after=[
        *("distance_dense", "distance_sparse", "distances_dense", "distances_sparse"),
        *("distances_with_own_distance", "assign_any", "assign_shape", "centroids_dense", "centroids_sparse"),
    ],
    hint="Steps that each accept the result of your step before, as it is, on dense and sparse data.",
)
def test_kmeans_with_own_steps(student, marking, rng):
    """kmeans finds two plain groups with your own steps"""
    if any(not name.endswith("_sparse") for name in marking.failed_earlier):  # those have lost their marks
        return
    groups = np.arange(12) % 2
    data = np.eye(2, 5)[groups] + rng.uniform(0, 0.05, (12, 5))
    kmeans, make_rng = student.module("kmeans").kmeans, student.module("numpy").random.default_rng
    for form in working_forms(marking):
        for start in range(5):  # K-means can start badly
            _, clusters = as_pair(kmeans(form(data), 2, 10, make_rng(start)), "(centroids, clusters)")
            clusters = as_array(clusters, "the clusters").ravel()
            if np.array_equal(clusters != clusters[0], groups):
                break
        else:
            fail(f"The groups are {groups.tolist()}, but the clusters were {clusters.tolist()}.")
