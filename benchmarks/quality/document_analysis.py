"""The reference's sentiment classifiers, K-means and name model, on IMDb and on real names."""

import contextlib
import io
import statistics
import time
import tracemalloc
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from sklearn.cluster import KMeans

from assignments.document_analysis import kmeans, sentiment_analysis, word2vec
from assignments.document_analysis import rnn_name_generator as names
from assignments.document_analysis.course_data import read_reviews
from assignments.document_analysis.features import get_features_tfidf

from . import SEEDS, spread

Rows = list[tuple[str, str, str]]
K, ITERATIONS, EPOCHS = 5, 10, 20


def measure(data: Path, sources: Path) -> Rows:
    folder = data / "document_analysis" / "public" / "data"
    with contextlib.redirect_stdout(io.StringIO()):
        return sentiment(folder) + clustering(folder) + naming(folder)


def sentiment(folder: Path) -> Rows:
    """The search runs once. The final Word2Vec is then trained from each seed."""
    split = sentiment_analysis.prepare_dataset(folder / "movie_reviews_labelled.csv")
    rows = [("TF-IDF accuracy", f"{sentiment_analysis.analyse_sentiment_tfidf(*split):.1%}", "92%")]
    (train, val, test), (y_train, y_val, y_test) = (
        map(sentiment_analysis.tokenise_reviews, split[::2]),
        split[1::2],
    )
    best, y_fit = word2vec.search_hyperparams(train, y_train, val, y_val), np.concatenate([y_train, y_val])
    scores = [
        sentiment_analysis.score_w2v(train + val, y_fit, test, y_test, best | {"seed": s}) for s in SEEDS
    ]
    return [*rows, (f"Word2Vec accuracy, with {best}", spread(scores), "88%")]


def clustering(folder: Path) -> Rows:
    X = get_features_tfidf(read_reviews(folder / "movie_reviews_unlabelled.csv"))
    ratios = []
    for seed in SEEDS:
        with mock.patch.object(kmeans, "assign_data_points", wraps=kmeans.assign_data_points) as step:
            start = time.process_time()
            kmeans.kmeans(X, K, ITERATIONS, np.random.default_rng(seed))
            ours = (time.process_time() - start) / step.call_count
        start = time.process_time()
        theirs = KMeans(K, init="random", n_init=1, max_iter=ITERATIONS, tol=0, random_state=seed).fit(X)
        ratios.append(ours / ((time.process_time() - start) / theirs.n_iter_))
    tracemalloc.start()
    kmeans.kmeans(X, K, ITERATIONS, np.random.default_rng(0))
    peak = tracemalloc.get_traced_memory()[1] + X.data.nbytes + X.indices.nbytes
    tracemalloc.stop()
    return [
        (f"K-means on {X.shape[0]:,} TF-IDF rows, with the data", f"{peak / 2**30:.2f} GB", "under 2 GB"),
        ("An iteration's CPU time, over scikit-learn's", f"{statistics.mean(ratios):.2f}", "at most 2"),
    ]


def naming(folder: Path) -> Rows:
    Xtrain, Ytrain, Xval, Yval = split = names.prepare_names(str(folder / "names_small.json"))
    vocab, id_to_char, _ = names.get_vocab()
    counts = np.full((len(vocab), len(vocab)), 0.01)
    np.add.at(counts, (Xtrain[Ytrain != names.PAD], Ytrain[Ytrain != names.PAD]), 1)
    chances = counts / counts.sum(axis=1, keepdims=True)
    bigram = -np.log(chances[Xval[Yval != names.PAD], Yval[Yval != names.PAD]]).mean()
    losses = []
    for seed in SEEDS:
        torch.manual_seed(seed)
        model = names.RNNLM(len(vocab))
        names.train_model(model, *split, id_to_char, EPOCHS)
        losses.append(names.calc_val_loss(model, Xval, Yval))
    return [
        (
            "The name model's validation loss",
            f"{statistics.mean(losses):.2f}",
            f"a bigram model's {bigram:.2f}",
        )
    ]
