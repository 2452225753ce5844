"""Question 2: K-means under the cosine distance. `data` is N by D, dense or sparse; centroids are dense."""

import numpy as np
from scipy.sparse import csr_matrix, issparse
from tqdm import tqdm

# BEGIN SOLUTION compute_distances
# isort: split
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

# END SOLUTION

type Matrix = np.ndarray | csr_matrix


def cosine_distance(v1: Matrix, v2: Matrix) -> float:
    """1 less the cosine similarity. Each vector is an array of shape (D,) or a sparse row of shape (1, D).

    A zero vector is at distance 1 from everything.
    """
    # BEGIN SOLUTION cosine_distance
    a, b = (v.toarray().ravel() if isinstance(v, csr_matrix) else v for v in (v1, v2))
    lengths = np.linalg.norm(a) * np.linalg.norm(b)
    return float(1 - a @ b / lengths) if lengths else 1.0
    # END SOLUTION


def compute_distances(data: Matrix, centroids: np.ndarray) -> np.ndarray:
    """The cosine distance from each row of `data` to each of the K `centroids`, as an N by K array."""
    # BEGIN SOLUTION compute_distances
    # One product does all the pairs, hundreds of times faster than a loop over cosine_distance.
    products = data @ normalize(centroids).T  # [N, K]
    lengths = row_norms(data)[:, None]  # [N, 1]
    return 1 - np.divide(products, lengths, out=np.zeros_like(products), where=lengths != 0)
    # END SOLUTION


def assign_data_points(distances: np.ndarray) -> np.ndarray:
    """The index of each point's nearest centroid, as an array of N integers."""
    # BEGIN SOLUTION assign_data_points
    return distances.argmin(axis=1)
    # END SOLUTION


def update_centroids(data: Matrix, centroids: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """The mean of each cluster's points, as a dense K by D array. An empty cluster keeps its centroid."""
    # BEGIN SOLUTION update_centroids
    members = np.eye(len(centroids))[clusters]  # [N, K], with a 1 at each point's cluster
    sizes = members.sum(axis=0)[:, None]  # [K, 1]
    return np.divide(members.T @ data, sizes, out=centroids.astype(float), where=sizes != 0)
    # END SOLUTION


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
        updated = update_centroids(data, centroids, clusters)
        centroids = centroids if updated is None else updated  # they may have been updated in place
    return centroids, clusters
