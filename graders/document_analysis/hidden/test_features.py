"""get_features_tfidf, document_to_vector and train_w2v. Any tokeniser and any aggregation will do."""

import re
from collections import Counter
from functools import cache

import numpy as np

from fairmark import check, expect_array, expect_equal, fail
from resources.synthetic import SyntheticSources, lexicon

from ..public import vectors
from .words import draw_words


@cache
def reviews(seed):
    """Each negative word is an anagram of a positive one, so that letters say nothing of the sentiment."""
    made = SyntheticSources(seed).reviews(300)
    pairs = zip(lexicon()["neg"], lexicon()["pos"], strict=True)
    anagrams = {negative: positive[2:4] + positive[:2] + positive[4:] for negative, positive in pairs}
    anagrams |= {word.title(): anagram.title() for word, anagram in anagrams.items()}
    order = np.random.default_rng(seed).permutation(len(made))
    texts = [re.sub(r"\w+", lambda word: anagrams.get(word[0], word[0]), made[n].text) for n in order]
    return texts, np.array([made[n].label == "pos" for n in order])


def unit_rows(X):
    return X / np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1e-12)


@check("get_features_tfidf", weight=3, hint="Keep the rows in order, and use one vectoriser for both sets.")
def test_tfidf_predicts(student, seed, marking):
    """The TF-IDF features of new reviews predict their sentiment"""
    texts, is_positive = reviews(seed)
    fit, pred = map(unit_rows, vectors.tfidf_pair(student, texts[:200], [*texts[200:], *texts[:3]]))
    expect_array(pred[-3:], fit[:3], "the rows of X_pred for documents that are also in Xr_fit", atol=1e-4)
    direction = fit[is_positive[:200]].mean(axis=0) - fit[~is_positive[:200]].mean(axis=0)
    scores = pred[:-3] @ direction
    accuracy = np.mean((scores > np.quantile(scores, np.mean(~is_positive[200:]))) == is_positive[200:])
    marking.threshold("The accuracy", accuracy, marking.setting("tfidf_accuracy"))


@check(
    "get_features_tfidf",
    weight=4,
    hint="The features are words, and IDF gives a word in few documents more weight than a common one.",
)
def test_tfidf_weighs_rare_words(student, rng):
    """A rare word weighs more than a common one"""
    rare, common = rng.permutation(["jawshych", "chywshaj"]).tolist()  # anagrams, unlike all the others
    others = draw_words(rng, 60)
    texts = [rare, common, f"{rare} {common}"]
    for n in range(300):
        texts.append(" ".join([*rng.choice(others, 8), *[rare] * (n % 10 == 0), *[common] * (n % 5 > 2)]))
    X = vectors.as_features(student.module("features").get_features_tfidf(texts), len(texts))
    only_rare, only_common = (X[0] != 0) & (X[1] == 0), (X[1] != 0) & (X[0] == 0)
    if not only_rare.any() or not only_common.any():
        fail(f"The words {rare!r} and {common!r} have no columns of their own.")
    weights = X[2, only_rare].max(), X[2, only_common].max()
    if not weights[0] > 1.1 * weights[1]:
        fail(f"A word in 11% of the documents weighs {weights[0]:.3f}, and one in 40% {weights[1]:.3f}.")


@check("get_features_tfidf", hint="Fit the vocabulary and the IDF to Xr_fit alone. Only transform Xr_pred.")
def test_tfidf_fits_one_set(student, seed):
    """Xr_pred has no effect on X_fit"""
    texts, _ = reviews(seed)
    alone = vectors.as_features(student.module("features").get_features_tfidf(texts[:120]), 120)
    expect_array(vectors.tfidf_pair(student, texts[:120], texts[120:180])[0], alone, "X_fit, given Xr_pred")


def spiky_words(student, rng):
    """Words that each hold one dimension's largest value and another's least, so any aggregate shows them."""
    words = draw_words(rng, 24)
    table = rng.normal(size=(24, 48)) + np.hstack([9 * np.eye(24), -9 * np.eye(24)])
    return words, table, vectors.document_vectors(student, words, table)


@check("document_to_vector", weight=3, hint="Build the result from the vectors that word_vectors holds.")
def test_document_of_one_word(student, rng):
    """A document of one word points the way of that word's vector"""
    words, table, vector_of = spiky_words(student, rng)
    for n in 0, *rng.integers(1, 24, 2):
        for document in [[words[n]]], [[words[n]] * 2, [words[n]]]:
            parts = vector_of(document).reshape(-1, table.shape[1])  # such as a mean beside a maximum
            if not any(vectors.is_parallel(part, table[n]) for part in parts):
                fail(f"The vector of {document} is no multiple of its word's.")


@check("document_to_vector", weight=3, hint="Aggregate over every word of every sentence.")
def test_document_uses_every_word(student, rng):
    """Every word of a document bears on its vector"""
    words, _, vector_of = spiky_words(student, rng)
    long = [words[1], *[words[0]] * 300, words[2]]
    document = [words[3:6], words[6:7], long, words[7:10]]
    whole = vector_of(document)
    for word in words[1:10]:
        changed = [[words[-1] if each == word else each for each in sentence] for sentence in document]
        if np.allclose(vector_of(changed), whole, rtol=0, atol=1e-5):
            fail(f"Replacing the word {word!r} left the vector as it was.")


@check("document_to_vector", weight=2, hint="Skip a word that has no vector, and go on to the next.")
def test_document_with_unknown_words(student, rng):
    """Words that have no vector are skipped"""
    words, table, vector_of = spiky_words(student, rng)
    vector_of([["unheard"], words[:2]])
    # A maximum may have counted the unknown words as zeros, so each dimension has values on both sides.
    vector_of = vectors.document_vectors(student, words[:6], np.vstack([table[:3], -table[:3] / 2]))
    known = vector_of([words[:6]])
    if not vectors.is_parallel(vector_of([["unheard", *words[:3], "unseen", *words[3:6]]]), known):
        fail("Unknown words changed the direction of the document's vector.")


def corpus(rng):
    """Documents of three sentences. Each keeps to one of two sets of 20 words. Eight more words are rare."""
    words = draw_words(rng, 48)
    sentences = [rng.choice(words[n // 3 % 2 : 40 : 2], 10).tolist() for n in range(450)]
    for uses, word in enumerate(words[40:], 1):
        for n in rng.choice(len(sentences), uses, replace=False):
            sentences[n].append(word)
    return words, [sentences[start : start + 3] for start in range(0, len(sentences), 3)]


def frequent(documents, least):
    counts = Counter(word for document in documents for sentence in document for word in sentence)
    return sorted(word for word, count in counts.items() if count >= least)


@check("train_w2v", weight=3, hint="Train on all the sentences, and return the trained model's vectors.")
def test_w2v_learns(student, rng):
    """Words that keep the same company get close vectors"""
    words, documents = corpus(rng)
    trained = vectors.train_w2v(student, documents, vector_size=16, min_count=1, epochs=10, workers=1)
    expect_equal(sorted(trained["words"]), sorted(words), "the words that have vectors")
    table = trained["vectors"][[trained["words"].index(word) for word in words[:40]]]
    table = unit_rows(table - table.mean(axis=0))
    nearest = (table @ table.T - 2 * np.eye(40)).argmax(axis=1)
    if (alike := np.mean(nearest % 2 == np.arange(40) % 2)) < 0.9:
        fail(f"Only {alike:.0%} of the words are nearest to one that shares their sentences.")


@check("train_w2v", weight=3, hint="Pass vector_size, window, min_count, negative and epochs on to Word2Vec.")
def test_w2v_hyperparameters(student, rng):
    """train_w2v uses the hyper-parameters that it is given"""
    documents = corpus(rng)[1]
    for window, min_count, negative, epochs in rng.permutation([2, 3, 4, 6]), (7, 8, 1, 1):
        given = {"vector_size": 7 + window, "window": window, "min_count": min_count}
        given = {
            name: int(value) for name, value in {**given, "negative": negative, "epochs": epochs}.items()
        }
        trained = vectors.train_w2v(student, documents, **given)
        seen = trained["seen"]
        # The epochs may be taken one at a time, or twice over.
        seen["epochs"] = given["epochs"] if given["epochs"] in seen["epochs"] else sum(seen["epochs"])
        expect_equal({name: seen[name] for name in given}, given, "the model's settings")
        expect_equal(sorted(trained["words"]), frequent(documents, min_count), "the words that have vectors")


@check("train_w2v", hint="Give Word2Vec one list of all the sentences. A window must not span two of them.")
def test_w2v_sentences(student, rng):
    """train_w2v trains on sentences, not on whole documents"""
    words, documents = corpus(rng)
    documents = [*documents[:20], [words[:1]]]  # a sentence of one word is a sentence
    trained = vectors.train_w2v(student, documents, vector_size=8, min_count=1)
    expect_equal(trained["seen"]["corpus_count"], 61, "the number of sentences")


@check("train_w2v", hint="Pass seed, workers, compute_loss and **kwargs on to Word2Vec too.")
def test_w2v_other_arguments(student, rng):
    """train_w2v passes on its other arguments"""
    given = {"seed": int(rng.integers(200, 999)), "workers": 2, "compute_loss": True, "ns_exponent": 0.5}
    given["sample"] = 0  # false, but not the default
    seen = vectors.train_w2v(student, corpus(rng)[1][:20], **given)["seen"]
    expect_equal({name: seen[name] for name in given}, given, "the model's settings")
