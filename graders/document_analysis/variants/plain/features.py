import string

import numpy as np
from nltk.tokenize import TreebankWordTokenizer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

table = str.maketrans("", "", string.punctuation)


def tokenise_text(text):
    tokens = TreebankWordTokenizer().tokenize(text.translate(table).lower())
    return [token for token in tokens if token not in ENGLISH_STOP_WORDS]


def get_features_tfidf(Xr_fit, Xr_pred=None):
    print("Making TF-IDF features")
    tfidf = TfidfVectorizer(analyzer=tokenise_text)
    tfidf.fit(Xr_fit)
    if Xr_pred is None:
        return tfidf.transform(Xr_fit)
    return tfidf.transform(Xr_fit), tfidf.transform(Xr_pred)


def document_to_vector(tokenised_doc, word_vectors):
    total = np.zeros(word_vectors.vector_size)
    count = 0
    for sentence in tokenised_doc:
        for token in sentence:
            count += 1
            if token in word_vectors:
                total += word_vectors[token]
    return total / max(count, 1)


def get_features_w2v(Xt, word_vectors):
    X = np.zeros((len(Xt), word_vectors.vector_size))
    for i in range(len(Xt)):
        X[i] = document_to_vector(Xt[i], word_vectors)
    return X
