"""cluster_reviews_w2v."""

from fairmark import as_array, check, expect_equal, fail

from ..public import vectors
from ..public.tools import probes
from .words import draw_words

HELPERS = [
    *("train_w2v_example", "w2v_returns_vectors", "w2v_other_arguments", "document_example"),
    *("distance_dense", "distances_dense", "distances_with_own_distance", "assign_any", "assign_shape"),
    *("centroids_dense", "centroids_empty_cluster", "kmeans_with_own_steps"),
]


@check("cluster_reviews_w2v", weight=4, after=["train_w2v_example", "document_example"])
def test_clustering_features(student, marking, rng):
    """kmeans gets the reviews' Word2Vec vectors"""
    words = draw_words(rng, 3 * rng.integers(35, 45))
    run = vectors.cluster_reviews(student, words)
    if misspelt := run.w2v.misspelt():
        fail(f"{misspelt[0]!r} is no argument of Word2Vec.", f"{misspelt[0]!r} is no argument of Word2Vec.")
    if not set(words) <= run.w2v.trained_on():
        fail("Some words were not trained on.", "Word2Vec was not trained on the tokens of every review.")
    # If the student's own helpers take documents in another form, they have lost marks for that.
    if run.w2v.got_flat_documents is not False and not marking.failed_earlier:
        hint = "A document was passed as a list of tokens. It must be a list of sentences, each of tokens."
        fail("A document was not a list of sentences.", hint)
    data = as_array(run.call["data"], "the data given to kmeans")
    expect_equal(data.shape[:-1], (len(words) // 3,), "the number of rows given to kmeans")
    if not all(map(vectors.is_parallel, data[:, :2], run.vectors)):
        fail("The rows differ.", "The rows given to kmeans are not the reviews' document vectors, in order.")


@check("cluster_reviews_w2v", hint="Vectors learnt from the reviews that are passed in, at every call.")
def test_clustering_again(student, rng):
    """A second call clusters its own reviews"""
    words = draw_words(rng, 3 * 33 + 3 * 36)
    first = vectors.cluster_reviews(student, words[: 3 * 33])
    second = vectors.cluster_reviews(student, words[3 * 33 :])
    assert len(as_array(second.call["data"])) != len(as_array(first.call["data"])), "The data was the same."
    assert second.w2v.trained_on() or not first.w2v.trained_on(), "The first call's vectors were used again."


@check("cluster_reviews_w2v", weight=3)
def test_clustering_arguments(student, rng):
    """kmeans gets the given K, max_iter and rng"""
    given = {"K": int(rng.integers(6, 10)), "max_iter": int(rng.integers(11, 20))}
    call = vectors.cluster_reviews(student, draw_words(rng, 120), **given).call
    for name, value in given.items():
        expect_equal(call[name], value, name, hint=f"kmeans did not get the given {name}.")
    if call["rng"] is not True:
        fail("kmeans got another rng.", "kmeans did not get the given rng, so a seed has no effect.")


@check(
    "cluster_reviews_w2v",
    weight=2,
    after=[*HELPERS, "clustering_features"],
    hint="A clustering of a few short reviews that runs with gensim and none of the stand-ins.",
)
def test_clustering_with_own_functions(student, marking, rng):
    """cluster_reviews_w2v works with your own train_w2v, document_to_vector and kmeans"""
    if marking.failed_earlier:  # that fault has lost its marks, so the stand-ins stay
        vectors.cluster_reviews(student, draw_words(rng, 120))
        return
    words = draw_words(rng, 8)
    reviews = [" ".join(rng.choice(words[n % 2 :: 2], 30)) + "." for n in range(40)]
    spy = probes(student, "clustering", "spies").RealClustering()
    student.patch("kmeans.kmeans", spy.kmeans)
    student.trying("cluster_reviews_w2v on 40 short reviews, until kmeans returns")
    clusters = as_array(spy.cluster_reviews_w2v(reviews, 2, 3), "the clusters")
    assert clusters.size == 40, f"kmeans gave {clusters.size} clusters for 40 reviews."
