"""Runs beside the student's code: watches gensim train, and watches what reaches K-means."""

import contextlib
import sys
import tracemalloc
from pathlib import Path

import numpy as np

WATCHED = "vector_size window min_count negative seed workers corpus_count ns_exponent sample"
DOCUMENTS = [[["a", "b"], ["b", "a"]]] * 10


class Enough(BaseException):
    """Ends the student's function once the check has seen what it needs."""


def train_w2v(documents, **options):
    """The result's type, words and vectors, and the settings of the model that was trained.

    With no `documents`, Word2Vec is given sentences of ours, whatever the student passes to it.
    """
    import word2vec
    from gensim.models import Word2Vec

    real_build_vocab, real_train, seen = Word2Vec.build_vocab, Word2Vec.train, {"epochs": []}

    def corpus(given):
        return given if documents else [sentence for document in DOCUMENTS for sentence in document]

    def build_vocab(model, corpus_iterable=None, *args, **kwargs):
        return real_build_vocab(model, corpus(corpus_iterable), *args, **kwargs)

    def train(model, corpus_iterable=None, *args, **kwargs):
        result = real_train(model, corpus(corpus_iterable), *args, **kwargs)
        seen.update({name: getattr(model, name) for name in WATCHED.split()})
        seen.update(epochs=[*seen["epochs"], model.epochs], compute_loss=model.compute_loss)
        return result

    Word2Vec.build_vocab, Word2Vec.train = build_vocab, train
    try:
        result = word2vec.train_w2v(documents or DOCUMENTS, **options)
    finally:
        Word2Vec.build_vocab, Word2Vec.train = real_build_vocab, real_train
    table = getattr(result, "wv", result)
    words, vectors = getattr(table, "index_to_key", []), getattr(table, "vectors", None)
    return {"type": type(result).__name__, "words": words, "vectors": vectors, "seen": seen}


def start_search(documents, split):
    """Run search_hyperparams until it starts a third Word2Vec. Gives the words that the first two learnt."""
    import word2vec
    from gensim.models import Word2Vec

    real, vocabularies, labels = Word2Vec.build_vocab, [], np.arange(len(documents)) % 2

    def build_vocab(model, *args, **kwargs):
        if len(vocabularies) == 2:
            raise Enough
        real(model, *args, **kwargs)
        vocabularies.append(model.wv.index_to_key)

    Word2Vec.build_vocab = build_vocab
    with contextlib.suppress(Enough):
        word2vec.search_hyperparams(documents[:split], labels[:split], documents[split:], labels[split:])
    return vocabularies


def peak_bytes(function, *args):
    tracemalloc.start()
    function(*args)
    return tracemalloc.get_traced_memory()[1]


def _key(vector):
    dense = np.ravel(vector.toarray() if hasattr(vector, "toarray") else vector)
    places = np.flatnonzero(dense)
    return places.tobytes(), dense[places].astype(np.float32).tobytes()


class KnownDistances:
    """Stands in for cosine_distance, with answers from the check. Other pairs go to the student's."""

    def __init__(self, real):
        self.real, self.known = real, {}

    def supply(self, data, centroids, distances):
        rows, columns = ([_key(each[n]) for n in range(each.shape[0])] for each in (data, centroids))
        self.known = {(a, b): distances[n][k] for n, a in enumerate(rows) for k, b in enumerate(columns)}

    def forget(self):
        self.known = {}

    def __call__(self, v1, v2):
        pair = _key(v1), _key(v2)
        if (answer := self.known.get(pair, self.known.get(pair[::-1]))) is not None:
            return np.float64(answer)
        try:
            return self.real(v1, v2)
        except NotImplementedError:
            raise RuntimeError("cosine_distance is not written yet") from None


class Clustering:
    """Stand-ins for all that cluster_reviews_w2v calls. The words of review n are `words[n]`."""

    def __init__(self, words):
        from matplotlib.figure import Figure
        from sklearn.manifold import TSNE

        turns = 2 * np.pi * np.arange(len(words)) / len(words)
        self.vectors = np.column_stack([np.cos(turns), np.sin(turns)])  # of each review, and of its words
        flat = [word for own in words for word in own]
        table = np.repeat(self.vectors, len(words[0]), axis=0)
        self.w2v = sys.modules["fairmark_scripted"].Word2Vec(lambda _: (flat, table))
        self.rng, self.call = np.random.default_rng(0), None
        TSNE.__init__ = lambda *args, **kwargs: None
        TSNE.fit_transform = lambda _, X, y=None: np.random.default_rng(0).random((np.shape(X)[0], 2))
        Figure.draw = lambda *_: None  # nobody looks at the picture, and a blank one is quick to save

    def kmeans(self, data, K, max_iter=10, rng=None):
        self.call = {"data": data, "K": K, "max_iter": max_iter, "rng": rng is self.rng}
        if not self.plot:
            raise Enough
        return np.ones((K, np.shape(data)[1])), np.arange(np.shape(data)[0]) % K

    def cluster_reviews_w2v(self, Xr, K, max_iter, plot):
        """Notes the first bytes of each PNG file that it wrote."""
        import clustering

        self.plot, before = plot, set(Path().rglob("*.png"))
        with contextlib.suppress(Enough):
            clustering.cluster_reviews_w2v(Xr, K, max_iter, self.rng)
        self.pictures = [path.read_bytes()[:8] for path in set(Path().rglob("*.png")) - before]


class RealClustering:
    """Lets the student's own functions run, and stops before the plot."""

    def __init__(self):
        import kmeans

        self.real, self.clusters = kmeans.kmeans, None

    def kmeans(self, *args, **kwargs):
        _, self.clusters = self.real(*args, **kwargs)
        raise Enough

    def cluster_reviews_w2v(self, Xr, K, max_iter):
        import clustering

        with contextlib.suppress(Enough):
            clustering.cluster_reviews_w2v(Xr, K, max_iter, np.random.default_rng(0))
        return self.clusters
