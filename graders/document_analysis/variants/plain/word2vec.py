"""Question 1, part B: learn word vectors, and tune them."""

from typing import Any

import numpy as np
from classifier import search_C
from course_data import Document
from features import get_features_w2v
from gensim.models import KeyedVectors, Word2Vec
from tqdm import tqdm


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
    sentences = []
    for document in Xt_train:
        for sentence in document:
            sentences.append(sentence)
    model = Word2Vec(
        sentences=sentences,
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


def search_hyperparams(
    Xt_train: list[Document], y_train: np.ndarray, Xt_val: list[Document], y_val: np.ndarray
) -> dict[str, Any]:
    """The values of "C" and of two or more arguments of `train_w2v` that do best on the validation data."""
    best_params = {}
    best_acc = -1.0
    for size in [50, 100]:
        for window in tqdm([3, 8]):
            word_vectors = train_w2v(Xt_train, vector_size=size, window=window)
            X_train = get_features_w2v(Xt_train, word_vectors)
            X_val = get_features_w2v(Xt_val, word_vectors)
            C, acc = search_C(X_train, y_train, X_val, y_val, return_best_acc=True)
            print("size", size, "window", window, "C", C, "accuracy", acc)
            if acc > best_acc:
                best_acc = acc
                best_params = {"C": C, "vector_size": size, "window": window}
    return best_params
