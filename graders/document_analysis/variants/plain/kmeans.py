"""Question 2: K-means under the cosine distance. `data` is N by D, dense or sparse; centroids are dense."""

import numpy as np
from scipy.sparse import csr_matrix, issparse
from tqdm import tqdm

type Matrix = np.ndarray | csr_matrix


def to_dense_vector(v: Matrix) -> np.ndarray:
    """One vector as a flat array of floats."""
    if issparse(v):
        v = v.toarray()
    return np.array(v, dtype=float).flatten()


def cosine_distance(v1: Matrix, v2: Matrix) -> float:
    """1 less the cosine similarity. Each vector is an array of shape (D,) or a sparse row of shape (1, D).

    A zero vector is at distance 1 from everything.
    """
    a = to_dense_vector(v1)
    b = to_dense_vector(v2)
    length_a = np.sqrt(np.sum(a * a))
    length_b = np.sqrt(np.sum(b * b))
    if length_a == 0 or length_b == 0:
        return 1.0
    return float(1 - np.dot(a, b) / (length_a * length_b))


def compute_distances(data: Matrix, centroids: np.ndarray) -> np.ndarray:
    """The cosine distance from each row of `data` to each of the K `centroids`, as an N by K array."""
    distances = np.zeros((data.shape[0], centroids.shape[0]))
    for i in range(data.shape[0]):
        for k in range(centroids.shape[0]):
            distances[i, k] = cosine_distance(data[i], centroids[k])
    return distances


def assign_data_points(distances: np.ndarray) -> np.ndarray:
    """The index of each point's nearest centroid, as an array of N integers."""
    nearest = np.zeros(len(distances), dtype=int)
    for i in range(len(distances)):
        best = 0
        for k in range(1, len(distances[i])):
            if distances[i][k] < distances[i][best]:
                best = k
        nearest[i] = best
    return nearest


def update_centroids(data: Matrix, centroids: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """The mean of each cluster's points, as a dense K by D array. An empty cluster keeps its centroid."""
    sums = np.zeros(centroids.shape)
    counts = [0] * len(centroids)
    for i in range(data.shape[0]):
        sums[clusters[i]] += to_dense_vector(data[i])
        counts[clusters[i]] += 1
    new_centroids = np.array(centroids, dtype=float)
    for k in range(len(centroids)):
        if counts[k] > 0:
            new_centroids[k] = sums[k] / counts[k]
    return new_centroids


def kmeans(
    data: Matrix, K: int, max_iter: int = 10, rng: np.random.Generator | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Provided. Start from K random points, and give (centroids, clusters) once no point moves."""
    N = data.shape[0]
    if not 1 <= K <= N or max_iter < 1:
        raise ValueError(f"K must be from 1 to {N}, the number of points, and max_iter must be 1 or more")
    chosen = data[np.random.default_rng(rng).choice(N, K, replace=False)]
    centroids = (chosen.toarray() if issparse(chosen) else chosen).astype(float)  # type: ignore[union-attr]
    clusters = np.full(N, -1)
    for _ in tqdm(range(max_iter), desc="K-means", leave=False, disable=None):
        previous, clusters = clusters, assign_data_points(compute_distances(data, centroids))
        if np.array_equal(previous, clusters):
            break
        centroids = update_centroids(data, centroids, clusters)
    return centroids, clusters
