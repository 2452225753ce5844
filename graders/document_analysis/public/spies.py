"""Runs beside the student's code: watches gensim train, and watches what reaches K-means."""

import contextlib
import sys
import tracemalloc
from pathlib import Path

import numpy as np

WATCHED = "vector_size window min_count negative seed workers corpus_count ns_exponent sample"


def train_w2v(documents, **options):
    """The result's words and vectors, and the settings of the model that was trained."""
    import word2vec
    from gensim.models import KeyedVectors, Word2Vec

    real, seen = Word2Vec.train, {"epochs": []}

    def train(model, *args, **kwargs):
        result = real(model, *args, **kwargs)
        seen.update({name: getattr(model, name) for name in WATCHED.split()})
        seen.update(epochs=[*seen["epochs"], model.epochs], compute_loss=model.compute_loss)
        return result

    Word2Vec.train = train
    try:
        result = word2vec.train_w2v(documents, **options)
    finally:
        Word2Vec.train = real
    if not isinstance(result, KeyedVectors):
        return {"type": type(result).__name__}
    return {"type": "KeyedVectors", "words": result.index_to_key, "vectors": result.vectors, "seen": seen}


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


class Enough(BaseException):
    """Ends a clustering once K-means has been called."""


class Clustering:
    """Review n is made of `words[n]`, and each of those has the vector `vectors[n]`."""

    def __init__(self, words, vectors):
        from sklearn.manifold import TSNE

        flat = [word for own in words for word in own]
        table = np.repeat(vectors, len(words[0]), axis=0)
        self.w2v = sys.modules["fairmark_scripted"].Word2Vec(lambda _: (flat, table))
        self.rng, self.call, self.stop = np.random.default_rng(0), None, False
        TSNE.__init__ = lambda *args, **kwargs: None
        TSNE.fit_transform = lambda _, X, y=None: np.random.default_rng(0).random((np.shape(X)[0], 2))

    def kmeans(self, data, K, max_iter=10, rng=None):
        self.call = {"data": data, "K": K, "max_iter": max_iter, "rng": rng is self.rng}
        if self.stop:
            raise Enough
        return np.ones((K, np.shape(data)[1])), np.arange(np.shape(data)[0]) % K

    def cluster_reviews_w2v(self, Xr, K, max_iter, stop):
        """Gives the first bytes of each PNG file that it wrote."""
        import clustering

        self.stop, before = stop, set(Path().rglob("*.png"))
        with contextlib.suppress(Enough):
            clustering.cluster_reviews_w2v(Xr, K, max_iter, self.rng)
        return [path.read_bytes()[:8] for path in set(Path().rglob("*.png")) - before]
