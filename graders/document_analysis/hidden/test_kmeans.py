"""The steps of K-means, and clustering on Word2Vec features."""

from functools import cache

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_matrix

from fairmark import as_array, check, expect_array, expect_equal, fail

from ..public import points, vectors
from ..public.points import dense, sparse
from ..public.tools import probes
from .words import draw_words

FORMULA = "The distance is 1 - (v1 . v2) / (|v1| |v2|), from 0 to 2. Vectors need not have length 1."
MEAN = "A centroid is the plain mean of its cluster's points, as a row of a dense K by D array of floats."
ZERO = "A zero vector is at distance 1 from everything: look at the lengths before you divide."
SPARSE = "Never make many rows dense at once: 50,000 dense TF-IDF vectors do not fit in memory."


@st.composite
def matrices(draw, *heights):
    """Matrices of one width, with zeros and negative numbers but no zero row."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    width, scale = draw(st.integers(2, 12)), draw(st.sampled_from([1, 0.25, 40]))
    made = []
    for height in map(draw, heights):
        matrix = rng.normal(size=(height, width)).round(2) * (rng.random((height, width)) < 0.7)
        matrix[np.arange(height), rng.integers(width, size=height)] = rng.choice([-1.5, 1.25], height)
        made.append(scale * matrix)
    return made


def distances(data, centroids):
    lengths = np.outer(np.linalg.norm(data, axis=1), np.linalg.norm(centroids, axis=1))
    return 1 - data @ centroids.T / np.where(lengths, lengths, 1)


def means(data, centroids, clusters):
    return [data[clusters == k].mean(axis=0) if k in clusters else old for k, old in enumerate(centroids)]


FEW = settings(max_examples=8)
PAIRS = matrices(st.just(2))
OPPOSITE = [dense([[1, -2, 0], [-3, 6, 0]])]
BALANCED = dense([[2, -2, 0], [1, -3, 2]])  # each sums to zero, but is no zero vector
POINTS = matrices(st.integers(1, 12), st.integers(1, 5))


@check("cosine_distance", weight=3, hint=FORMULA)
@FEW
@given(pair=PAIRS)
@example(pair=OPPOSITE)
@example(pair=[BALANCED])
def test_distance_dense(student, pair):
    """cosine_distance is right for dense vectors"""
    points.expect_distance(student, *pair[0], distances(pair[0], pair[0])[0, 1])


@check("cosine_distance", weight=4, hint=f"Either vector may be a sparse row of shape (1, D). {FORMULA}")
@FEW
@given(pair=PAIRS)
@example(pair=OPPOSITE)
@example(pair=[BALANCED])
def test_distance_sparse(student, pair):
    """cosine_distance is right for sparse vectors, and for one of each"""
    v1, v2 = pair[0]
    for first, second in (sparse, sparse), (sparse, dense), (dense, sparse):
        points.expect_distance(student, first(v1), second(v2), distances(pair[0], pair[0])[0, 1])


@check("cosine_distance", hint=ZERO)
def test_distance_zero(student, rng):
    """A zero vector is at distance 1"""
    vector, zero = rng.normal(size=5), np.zeros(5)
    for pair in (vector, zero), (zero, vector), (zero, zero), (sparse(zero), vector):
        points.expect_distance(student, *pair, 1)


@check("compute_distances", weight=3, hint="Entry [n, k] is the cosine distance from point n to centroid k.")
@FEW
@given(both=POINTS)
@example(both=[BALANCED, BALANCED[::-1].copy()])
def test_distances_dense(student, both):
    """compute_distances is right for dense data"""
    points.expect_distances(student, *both, distances(*both))


@check(
    "compute_distances", weight=3, hint="The data may be a csr_matrix. It has .shape[0] rows, and no len()."
)
@FEW
@given(both=POINTS)
@example(both=[BALANCED, BALANCED[::-1].copy()])
def test_distances_sparse(student, both):
    """compute_distances is right for sparse data"""
    points.expect_distances(student, sparse(both[0]), both[1], distances(*both))


@check("compute_distances", hint=ZERO)
def test_distances_zero(student, rng):
    """compute_distances copes with a zero row"""
    data, centroids = rng.normal(size=(4, 5)), rng.normal(size=(3, 5))
    data[1] = centroids[2] = 0
    for form in dense, sparse:
        points.expect_distances(student, form(data), centroids, distances(data, centroids))


@cache
def wide_data(seed):
    """Dense, it takes 8 MB."""
    rng = np.random.default_rng(seed)
    data, centroids = rng.random((100, 10_000)) * (rng.random((100, 10_000)) < 0.002), rng.random((2, 10_000))
    return csr_matrix(data), centroids, distances(data, centroids)


def expect_to_stay_sparse(student, name, *arguments):
    function = getattr(student.module("kmeans"), name)
    if (peak := probes(student, "kmeans", "spies").peak_bytes(function, *arguments)) > 4e6:
        fail(f"{name} took {peak / 1e6:.0f} MB for sparse data that would take 8 MB as a dense array.")


@check("compute_distances", hint=SPARSE)
def test_distances_stay_sparse(student, seed):
    """compute_distances keeps sparse data sparse"""
    data, centroids, known = wide_data(seed)
    points.expect_distances(student, data, centroids, known)
    expect_to_stay_sparse(student, "compute_distances", data, centroids)


@check(
    "assign_data_points",
    weight=3,
    hint="Give the index of each row's smallest distance, which may be up to 2.",
)
def test_assign_any(student, rng):
    """assign_data_points is right for any distances"""
    for shape, low in ((1, 4), 0), ((5, 1), 0), ((6, 6), 0), ((40, 7), 1.1), ((300, 12), 0):
        given = rng.uniform(low, 2, shape)
        given[0, -1] = low
        expect_array(points.assigned(student, given), given.argmin(axis=1).astype(float), "the clusters")


def expect_means(student, form, both):
    centroids, data = both[1], np.vstack([both[0], both[1] + 1])
    clusters = np.arange(1, len(data) + 1) % len(centroids)
    np.random.default_rng(len(data)).shuffle(clusters[1:])  # the first point alone has a check of its own
    points.expect_centroids(student, form(data), centroids, clusters, means(data, centroids, clusters))


@check("update_centroids", weight=3, hint=MEAN)
@FEW
@given(both=POINTS)
def test_centroids_dense(student, both):
    """update_centroids is right for dense data"""
    expect_means(student, dense, both)


@check("update_centroids", weight=3, hint=f"The data may be a csr_matrix. {MEAN}")
@FEW
@given(both=POINTS)
def test_centroids_sparse(student, both):
    """update_centroids is right for sparse data"""
    expect_means(student, sparse, both)


@check(
    "update_centroids",
    hint="A cluster with no points keeps the centroid that it had. One point is enough, even the first.",
)
def test_centroids_empty_cluster(student, rng):
    """An empty cluster keeps its centroid"""
    data, centroids, clusters = rng.normal(size=(6, 3)), rng.normal(size=(5, 3)), np.array([2, 1, 3, 1, 3, 1])
    for form in dense, sparse:
        points.expect_centroids(student, form(data), centroids, clusters, means(data, centroids, clusters))


@check("update_centroids", hint=SPARSE)
def test_centroids_stay_sparse(student, seed):
    """update_centroids keeps sparse data sparse"""
    data, centroids, _ = wide_data(seed)
    clusters = (np.arange(100) % 10 == 0).astype(int)
    points.expect_centroids(student, data, centroids, clusters, means(data.toarray(), centroids, clusters))
    expect_to_stay_sparse(student, "update_centroids", data, centroids, clusters)


@check(
    "cluster_reviews_w2v",
    weight=4,
    hint="Split each review into sentences and tokens, train Word2Vec on all, and cluster their vectors.",
)
def test_clustering_features(student, rng):
    """kmeans gets the reviews' Word2Vec vectors"""
    expect_features(student, rng)


@check(
    "cluster_reviews_w2v",
    hint="Train on the reviews that are passed in. Vectors kept from an earlier call are of other reviews.",
)
def test_clustering_again(student, rng):
    """A second call clusters its own reviews"""
    vectors.Clustering(student, draw_words(rng, 99), K=3, max_iter=5)
    expect_features(student, rng)


def expect_features(student, rng):
    run = vectors.Clustering(student, draw_words(rng, 3 * rng.integers(35, 45)), K=3, max_iter=5)
    if misspelt := run.spy.w2v.misspelt():
        fail(f"{misspelt[0]!r} is no argument of Word2Vec.", "Spell each hyper-parameter as Word2Vec does.")
    trained_on = {word for document in run.spy.w2v.documents for sentence in document for word in sentence}
    if not trained_on.issuperset(word for own in run.words for word in own):
        fail("Word2Vec was not given the tokens of every review, as a list of sentences for each.")
    data = as_array(run.call["data"], "the data given to kmeans")
    expect_equal(data.shape[:-1], (len(run.words),), "the number of rows given to kmeans")
    for row, vector in zip(data, run.vectors, strict=True):
        if not vectors.is_parallel(row[:2], vector):
            fail("The rows given to kmeans are not the reviews' document vectors, in order.")


@check("cluster_reviews_w2v", weight=3, hint="Pass K, max_iter and rng on to kmeans, as they were given.")
def test_clustering_arguments(student, rng):
    """kmeans gets the given K, max_iter and rng"""
    given = {"K": int(rng.integers(6, 10)), "max_iter": int(rng.integers(11, 20))}
    call = vectors.Clustering(student, draw_words(rng, 120), **given).call
    expect_equal({name: call[name] for name in given}, given, "the arguments of kmeans")
    if call["rng"] is not True:
        fail("kmeans did not get the given rng, so a seed has no effect.")
