"""Question 2."""

from itertools import product

from fairmark import check, expect_array, fail

from . import points, vectors
from .points import dense, sparse

DATA = [[3, 4], [0, 2], [-5, 0]]
EITHER_FORM = "The data may be a numpy array or a csr_matrix, whose rows have shape (1, D)."
LENGTHS = f"The cosine is the dot product over the lengths of both vectors. {EITHER_FORM}"


@check("cosine_distance", weight=2, hint=LENGTHS)
def test_distance_example(student):
    """cosine_distance of (3, 4) and (0, 2) is 0.2, sparse or dense"""
    for first, second in product([dense, sparse], repeat=2):
        points.expect_distance(student, first([3, 4]), second([0, 2]), 0.2)


@check("compute_distances", weight=2, hint=LENGTHS)
def test_distances_example(student):
    """compute_distances gives a row for each point and a column for each centroid"""
    for form in dense, sparse:
        expected = dense([[0.4, 0.2], [1, 0], [2, 1]])
        points.expect_distances(student, form(DATA), dense([[2, 0], [0, 1]]), expected)


@check("assign_data_points", hint="Each row is a point. Take the column of its smallest distance.")
def test_assign_example(student):
    """assign_data_points picks each point's nearest centroid"""
    clusters = points.assigned(student, [[0.4, 0.2], [0.1, 0.9], [0.7, 0.3]])
    expect_array(clusters, dense([1, 0, 1]), "the clusters")


@check("update_centroids", weight=2, hint=f"Divide by the cluster's own size. {EITHER_FORM}")
def test_centroids_example(student):
    """update_centroids gives the mean of each cluster"""
    for form in dense, sparse:
        points.expect_centroids(student, form(DATA), [[2, 0], [0, 1]], [1, 1, 0], [[-5, 0], [1.5, 3]])


@check("cluster_reviews_w2v", weight=2)
def test_clustering_plots(student):
    """cluster_reviews_w2v calls kmeans and writes a PNG file"""
    words = ["".join(letters) for letters in product("bdgkm", "aeiou", "lnrt", "ao", "k")][:198]
    pictures = vectors.Clustering(student, words, K=3, max_iter=5, stop=False).pictures
    if b"\x89PNG\r\n\x1a\n" not in pictures:
        fail("No PNG file was written.", "Plot the clusters as cluster_reviews_tfidf does.")
