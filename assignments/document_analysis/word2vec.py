"""Question 1, part B: learn word vectors, and tune them."""

from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from tqdm import tqdm

from .classifier import search_C
from .course_data import Document
from .features import get_features_w2v

# BEGIN SOLUTION search_hyperparams
# isort: split
from sklearn.model_selection import ParameterGrid

# gensim's defaults leave the vectors undertrained on a corpus this small, which costs two points.
FIXED = {"alpha": [0.05], "sample": [1e-4], "epochs": [10]}
GRID = ParameterGrid({"vector_size": [100, 300], "window": [5, 10], **FIXED})
# END SOLUTION


def train_w2v(
    Xt_train: list[Document],
    vector_size: int = 100,
    window: int = 5,
    min_count: int = 5,
    negative: int = 5,
    epochs: int = 5,
    seed: int = 1,
    workers: int = 4,
    compute_loss: bool = False,
    **kwargs: Any,
) -> KeyedVectors:
    """Train Word2Vec on the sentences of the documents, and give its word vectors.

    The other arguments are those of gensim's `Word2Vec`, and `kwargs` holds any more of them.
    """
    # BEGIN SOLUTION train_w2v
    sentences = [sentence for document in Xt_train for sentence in document]
    model = Word2Vec(
        sentences,
        vector_size=vector_size,
        window=window,
        min_count=min_count,
        negative=negative,
        epochs=epochs,
        seed=seed,
        workers=workers,
        compute_loss=compute_loss,
        **kwargs,
    )
    return model.wv
    # END SOLUTION


def search_hyperparams(
    Xt_train: list[Document], y_train: np.ndarray, Xt_val: list[Document], y_val: np.ndarray
) -> dict[str, Any]:
    """The values of "C" and of two or more arguments of `train_w2v` that do best on the validation data."""
    # BEGIN SOLUTION search_hyperparams
    results = []
    for params in tqdm(GRID, desc="Word2Vec search", disable=None):
        word_vectors = train_w2v(Xt_train, **params)
        X_train, X_val = get_features_w2v(Xt_train, word_vectors), get_features_w2v(Xt_val, word_vectors)
        # Each set of vectors has a scale of its own, and so a best C of its own.
        C, accuracy = search_C(X_train, y_train, X_val, y_val, return_best_acc=True)  # type: ignore[misc]
        results.append((accuracy, {**params, "C": C}))
    return max(results, key=lambda result: result[0])[1]
    # END SOLUTION
