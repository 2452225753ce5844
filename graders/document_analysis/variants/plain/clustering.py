"""Question 2: cluster the unlabelled reviews, and plot the clusters."""

import argparse
import itertools
from pathlib import Path

import numpy as np
from course_data import DataError, read_reviews, run, split_sentences
from features import get_features_tfidf, get_features_w2v, tokenise_text
from kmeans import kmeans
from matplotlib.figure import Figure
from scipy.sparse import csr_matrix
from sklearn.manifold import TSNE
from word2vec import train_w2v

PLOTTED = 1000  # reviews; t-SNE takes seconds on this many, and many minutes on them all
PERPLEXITY = 30  # t-SNE needs more documents than this


def visualise_clusters_TSNE(X: np.ndarray | csr_matrix, clusters: np.ndarray, name: str) -> None:
    """Provided. Print the clusters' sizes, and plot a sample of the rows of `X` in a new `name`_run<N>.png.

    The sample and its layout depend on `X` alone, so that the plots of two runs can be compared.
    """
    rows = np.random.default_rng(0).permutation(X.shape[0])[:PLOTTED]
    tsne = TSNE(perplexity=PERPLEXITY, metric="cosine", init="random", max_iter=500, random_state=0)
    points, colours = tsne.fit_transform(X[rows]), np.asarray(clusters)[rows]
    figure = Figure(layout="constrained")
    axes = figure.add_subplot(title=name, xticks=[], yticks=[])
    found, sizes = np.unique(clusters, return_counts=True)
    for k, size in zip(found, sizes, strict=True):
        marker = "o^sx"[int(k) // 10 % 4]  # there are ten colours
        axes.scatter(
            points[colours == k, 0],
            points[colours == k, 1],
            s=8,
            marker=marker,
            label=f"{k}: {size:,} reviews",
        )
    figure.legend(loc="outside right upper")
    path = next(path for n in itertools.count(1) if not (path := Path(f"{name}_run{n}.png")).exists())
    figure.savefig(path)
    print(f"Cluster sizes {sizes.tolist()}, plotted in {path}")


def cluster_reviews_tfidf(
    Xr: list[str], K: int, max_iter: int, rng: np.random.Generator | None = None
) -> None:
    """Provided. Cluster the reviews by their TF-IDF vectors, and plot the clusters in a PNG file."""
    X = get_features_tfidf(Xr)
    _, clusters = kmeans(X, K, max_iter, rng)
    visualise_clusters_TSNE(X, clusters, f"tfidf_K{K}")


def cluster_reviews_w2v(Xr: list[str], K: int, max_iter: int, rng: np.random.Generator | None = None) -> None:
    """Train Word2Vec on the reviews, cluster their document vectors, and plot the clusters in a PNG file."""
    Xt = []
    for review in Xr:
        document = []
        for sentence in split_sentences(review):
            document.append(tokenise_text(sentence))
        Xt.append(document)
    word_vectors = train_w2v(Xt, vector_size=100, window=8)
    vectors = get_features_w2v(Xt, word_vectors)
    _, labels = kmeans(vectors, K, max_iter, rng)
    visualise_clusters_TSNE(vectors, labels, f"w2v_K{K}")


def main() -> None:
    methods = {"tfidf": cluster_reviews_tfidf, "w2v": cluster_reviews_w2v}
    parser = argparse.ArgumentParser(description="Cluster reviews with each K and each seed.")
    parser.add_argument("features", choices=methods)
    parser.add_argument("--K", type=int, nargs="+", default=[2, 5, 10], help="default: 2 5 10")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], help="default: 1 2 3")
    parser.add_argument("--max_iter", type=int, default=20, help="default: %(default)s")
    parser.add_argument("--data", default="data/movie_reviews_unlabelled.csv", help="default: %(default)s")
    args = parser.parse_args()
    if min(*args.K, args.max_iter) < 1 or min(args.seeds) < 0:
        parser.error("--K and --max_iter must be 1 or more, and --seeds 0 or more")
    Xr = read_reviews(args.data)
    if len(Xr) < (needed := max(*args.K, PERPLEXITY + 1)):
        raise DataError(f"{args.data} has {len(Xr)} reviews; K-means and t-SNE need {needed} or more")
    for K, seed in itertools.product(args.K, args.seeds):
        print(f"K = {K}, seed {seed}")
        methods[args.features](Xr, K, args.max_iter, np.random.default_rng(seed))


if __name__ == "__main__":
    run(main)
