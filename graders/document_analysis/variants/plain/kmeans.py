import numpy as np
import scipy.sparse as sp


def cosine_distance(v1, v2):
    if sp.issparse(v1):
        v1 = v1.toarray()[0]
    if sp.issparse(v2):
        v2 = v2.toarray()[0]
    return 1 - np.dot(v1, v2) / (np.linalg.norm(v1) * np.linalg.norm(v2) + 1e-12)


def compute_distances(data, centroids):
    N, K = data.shape[0], centroids.shape[0]
    distances = np.zeros((N, K))
    for i in range(N):
        for k in range(K):
            distances[i, k] = cosine_distance(data[i], centroids[k])
    return distances


def assign_data_points(distances):
    clusters = np.zeros(len(distances))
    for i, row in enumerate(distances):
        clusters[i] = list(row).index(min(row))
    return clusters


def update_centroids(data, centroids, clusters):
    for k in range(centroids.shape[0]):
        rows = np.where(clusters == k)[0]
        if len(rows) > 0:
            centroids[k, :] = data[rows].sum(axis=0) / len(rows)
    return centroids


def kmeans(data, K, max_iter=10, rng=None):
    rng = rng or np.random.default_rng()
    centroids = data[rng.choice(data.shape[0], K, replace=False)]
    if sp.issparse(centroids):
        centroids = centroids.toarray()
    for _ in range(max_iter):
        clusters = assign_data_points(compute_distances(data, centroids))
        centroids = update_centroids(data, centroids, clusters)
    return centroids, clusters
