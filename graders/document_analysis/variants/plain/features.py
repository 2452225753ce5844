"""Question 1: turn reviews into vectors. `Xr` is raw text, `Xt` is tokenised text, and `X` is a matrix."""

import re

import numpy as np
from course_data import Document
from gensim.models import KeyedVectors
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfVectorizer
from tqdm import tqdm


def tokenise_text(text: str) -> list[str]:
    """Provided. The lower-case words of a text. Stop words stay, as "not" and "but" carry sentiment."""
    return re.findall(r"\w+(?:'\w+)?", re.sub(r"<br\s*/?>", " ", text.lower()))


def get_features_tfidf(
    Xr_fit: list[str], Xr_pred: list[str] | None = None
) -> csr_matrix | tuple[csr_matrix, csr_matrix]:
    """Sparse TF-IDF vectors, one row for each document: `X_fit`, or `(X_fit, X_pred)` if given `Xr_pred`.

    The vocabulary and the IDF come from `Xr_fit` alone.
    """
    vectorizer = TfidfVectorizer(tokenizer=tokenise_text, token_pattern=None)
    X_fit = vectorizer.fit_transform(Xr_fit)
    if Xr_pred is None:
        return X_fit
    X_pred = vectorizer.transform(Xr_pred)
    return X_fit, X_pred


def document_to_vector(tokenised_doc: Document, word_vectors: KeyedVectors) -> np.ndarray:
    """Aggregate the vectors of a document's words into one. Words that have no vector are skipped."""
    total = np.zeros(word_vectors.vector_size)
    count = 0
    for sentence in tokenised_doc:
        for word in sentence:
            if word in word_vectors:
                total += word_vectors[word]
                count += 1
    if count == 0:
        return total
    return total / count


def get_features_w2v(Xt: list[Document], word_vectors: KeyedVectors) -> np.ndarray:
    """Provided. A dense matrix with one row for each tokenised document."""
    documents = tqdm(Xt, desc="Document vectors", leave=False, disable=None)
    return np.vstack([document_to_vector(document, word_vectors) for document in documents])
