"""Runs beside the student's code: learners that take no time, and whose accuracy the checks know.

A point has a sign and a difficulty from 0 to 1. A scripted model gets it right if the model's quality is
above that difficulty, so its quality is its accuracy. The training points favour the opposite choice.
"""

import inspect
import math
from functools import cache

import numpy as np

ARGUMENTS = ["vector_size", "window", "min_count", "negative", "epochs", "seed", "workers", "compute_loss"]
NOT_TUNED = {"seed", "workers", "compute_loss"}
TYPICAL = {"vector_size": 100, "window": 5, "min_count": 5, "negative": 5, "epochs": 5}
TYPICAL |= {"alpha": 0.025, "min_alpha": 1e-4, "sample": 1e-3}
TRAINING, VALIDATION = 60, 400


def quality_of_C(C, best_C):
    return 0.25 * (1 - min(1, abs(math.log10(C / best_C)) / 12))


def quality_of_setting(setting, leaning):
    """With a `leaning` of 1 larger values are better, with -1 smaller, and with 0 it goes by the name."""
    total = 0
    for name, value in setting.items():
        if name not in NOT_TUNED and isinstance(value, int | float | np.number):
            size = math.log10(value / TYPICAL[name]) if name in TYPICAL and value > 0 else math.tanh(value)
            total += size * (leaning or (-1) ** (len(name) // 2))
    return 0.55 + 0.15 * math.tanh(total / 3)


def accuracy(quality):
    return float(np.mean(quality > difficulties(VALIDATION)))


def difficulties(count):
    return (np.arange(count) + 0.5) / count


def labels(count):
    return np.arange(count) % 2


def points(count, quality, setting=0):
    signs = 2 * labels(count) - 1
    return np.column_stack([signs * (quality - difficulties(count)), signs, np.full(count, setting)])


def script_logistic_regression(best_C):
    """Gives the list in which each fit is noted, as (the setting's number, C, the number of rows)."""
    from sklearn.linear_model import LogisticRegression, LogisticRegressionCV

    def fit(self, X, y, *args, **kwargs):
        X = X.toarray() if hasattr(X, "toarray") else np.asarray(X)
        C = self.C
        if C == "deprecated":  # scikit-learn now prefers alpha, which is 1 / C
            C = 1 / self.alpha if self.alpha else math.inf
        if not C > 0:
            raise ValueError(f"C must be above 0, not {C}")
        if len(X) != len(y):
            raise ValueError(f"X has {len(X)} rows, but y has {len(y)} labels")
        fits.append((round(float(X[0, 2])), float(C), len(X)))
        self.classes_, self.n_features_in_, self.n_iter_ = np.unique(y), X.shape[1], np.ones(1, dtype=int)
        self.coef_, self.intercept_ = np.zeros((1, X.shape[1])), np.zeros(1)
        self.coef_[0, :2] = 1, quality_of_C(C, best_C)
        return self

    def cross_validate(self, X, y, *args, **kwargs):
        real(self, X, y, *args, **kwargs)
        fits.extend((round(float(X[0][2])), float(1 / alpha), 0) for alpha in self.alphas_)
        return self

    fits, real = [], LogisticRegressionCV.fit
    LogisticRegression.fit, LogisticRegressionCV.fit = fit, cross_validate
    return fits


def search_C(best_C, **options):
    """The student's result, and the fits. On the training points, accuracy falls as `best_C` nears."""
    import classifier

    fits = script_logistic_regression(best_C)
    X_train = points(TRAINING, -0.4)
    result = classifier.search_C(
        X_train, 1 - labels(TRAINING), points(VALIDATION, 0.6), labels(VALIDATION), **options
    )
    return result, fits


def word_vectors(words, vectors):
    from gensim.models import KeyedVectors

    result = KeyedVectors(vectors.shape[1])
    result.add_vectors(words, vectors)
    return result


@cache
def originals():
    """The student's search_C, and the names that Word2Vec takes, from before any stand-in."""
    import classifier
    import gensim.models
    import word2vec

    takers = gensim.models.Word2Vec, word2vec.train_w2v
    return classifier.search_C, {name for each in takers for name in inspect.signature(each).parameters}


class Word2Vec:
    """Stands in for train_w2v and for gensim's class. `make(setting)` gives words and vectors."""

    def __init__(self, make):
        import gensim.models

        real, self.names = gensim.models.Word2Vec, originals()[1]
        self.make, self.settings, self.documents = make, [], []
        self.got_flat_documents = False

        def start(model, sentences=None, **setting):
            model.setting, model.corpus_count, model.epochs = setting, 0, setting.get("epochs", 5)
            if sentences is not None:
                build_vocab(model, sentences)

        def build_vocab(model, corpus_iterable, **_):
            model.wv = self.train_w2v([list(corpus_iterable)], **model.setting)

        real.__init__, real.build_vocab, real.train = start, build_vocab, lambda *args, **kwargs: (0, 0)

    def train_w2v(self, Xt_train, *args, **kwargs):
        setting = dict(zip(ARGUMENTS, args, strict=False)) | kwargs
        if setting not in self.settings:
            self.settings.append(setting)
        self.documents = [self._tokens(document) for document in Xt_train]
        words, vectors = self.make(setting)
        padding = max(0, int(setting.get("vector_size", 100)) - vectors.shape[1])
        result = word_vectors(words, np.pad(vectors, [(0, 0), (0, padding)]))
        result.wv = result  # for code whose own train_w2v returns the model
        return result

    def document_to_vector(self, tokenised_doc, word_vectors):
        """The scripted documents need no aggregating: all of one's words have the same vector."""
        for word in self._tokens(tokenised_doc):
            if word in word_vectors.key_to_index:
                return word_vectors.vectors[word_vectors.key_to_index[word]].copy()
        return np.zeros(word_vectors.vector_size)

    def _tokens(self, document):
        if len(document) and isinstance(document[0], str):
            self.got_flat_documents = True
            return document
        return [word for sentence in document for word in sentence]

    def trained_on(self):
        return {word for document in self.documents for word in document}

    def misspelt(self):
        return sorted({name for setting in self.settings for name in setting} - self.names)


class Tuning:
    """A search over Word2Vec's settings. Each document is one word, whose vector is a scripted point."""

    def __init__(self, leaning, best_C, own):
        self.own_search_C = originals()[0]
        self.leaning, self.best_C = leaning, best_C
        self.search_C = self._own_search if own else self._scripted_search
        self.words = [f"w{n}" for n in range(TRAINING + VALIDATION)]
        self.w2v = Word2Vec(self._vectors)
        self.fits = script_logistic_regression(best_C)
        self.searched = {}

    def _vectors(self, setting):
        quality, number = quality_of_setting(setting, self.leaning), self.w2v.settings.index(setting)
        halves = [points(TRAINING, 1.1 - quality, number), points(VALIDATION, quality, number)]
        seen = self.w2v.trained_on()
        if seen.isdisjoint(self.words[:TRAINING]) and not seen.isdisjoint(self.words):
            halves[1][:, :2] *= -1  # vectors trained on the validation text alone lie in another space
        return self.words, np.vstack(halves)

    def _own_search(self, *args, **kwargs):
        try:
            return self.own_search_C(*args, **kwargs)
        except NotImplementedError:
            raise RuntimeError("search_C is not written yet") from None

    def _scripted_search(self, X_train, y_train, X_val, y_val, return_best_acc=False):
        """Answers with a C of its own for each setting."""
        if (len(X_train), len(X_val)) != (len(y_train), len(y_val)):
            raise ValueError("search_C was given features and labels of different lengths")
        number = round(float(X_train[0][2]))
        C = self.searched[number] = self.best_C * (1 + number / 1000)
        self.fits.append((number, C, len(X_train)))
        scores = np.asarray(X_val)[:, :2] @ [1, quality_of_C(C, self.best_C)]
        return (C, float(np.mean((scores > 0) == y_val))) if return_best_acc else C

    def search_hyperparams(self):
        import word2vec

        Xt = [[[word]] for word in self.words]
        return word2vec.search_hyperparams(Xt[:TRAINING], labels(TRAINING), Xt[TRAINING:], labels(VALIDATION))
