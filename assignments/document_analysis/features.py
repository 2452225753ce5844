"""Question 1: turn reviews into vectors. `Xr` is raw text, `Xt` is tokenised text, and `X` is a matrix."""

import re

import numpy as np
from gensim.models import KeyedVectors
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfVectorizer
from tqdm import tqdm

from .course_data import Document


def tokenise_text(text: str) -> list[str]:
    """Provided. The lower-case words of a text. Stop words stay, as "not" and "but" carry sentiment."""
    return re.findall(r"\w+(?:'\w+)?", re.sub(r"<br\s*/?>", " ", text.lower()))


def get_features_tfidf(
    Xr_fit: list[str], Xr_pred: list[str] | None = None
) -> csr_matrix | tuple[csr_matrix, csr_matrix]:
    """Sparse TF-IDF vectors, one row for each document: `X_fit`, or `(X_fit, X_pred)` if given `Xr_pred`.

    The vocabulary and the IDF come from `Xr_fit` alone.
    """
    # BEGIN SOLUTION get_features_tfidf
    # Pairs of words keep "not good" apart from "good". Most occur once, and those teach nothing.
    vectoriser = TfidfVectorizer(
        tokenizer=tokenise_text, token_pattern=None, ngram_range=(1, 2), min_df=2, sublinear_tf=True
    )
    X_fit = vectoriser.fit_transform(tqdm(Xr_fit, desc="TF-IDF", leave=False, disable=None))
    return X_fit if Xr_pred is None else (X_fit, vectoriser.transform(Xr_pred))
    # END SOLUTION


def document_to_vector(tokenised_doc: Document, word_vectors: KeyedVectors) -> np.ndarray:
    """Aggregate the vectors of a document's words into one. Words that have no vector are skipped."""
    # BEGIN SOLUTION document_to_vector
    row_of = word_vectors.key_to_index
    rows = [row_of[word] for sentence in tokenised_doc for word in sentence if word in row_of]
    if not rows:
        return np.zeros(word_vectors.vector_size)
    return word_vectors.vectors[rows].mean(axis=0)  # [words, D] to [D]
    # END SOLUTION


def get_features_w2v(Xt: list[Document], word_vectors: KeyedVectors) -> np.ndarray:
    """Provided. A dense matrix with one row for each tokenised document."""
    documents = tqdm(Xt, desc="Document vectors", leave=False, disable=None)
    return np.vstack([document_to_vector(document, word_vectors) for document in documents])
