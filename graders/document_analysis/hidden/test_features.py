"""get_features_tfidf, document_to_vector and train_w2v. Any tokeniser and any aggregation will do."""

import re
from functools import cache

import numpy as np
import pytest

from fairmark import check, expect_array, expect_equal, fail
from resources.synthetic import SyntheticSources, lexicon

from ..public import vectors
from .words import draw_words


@cache
def reviews(seed):
    """Each negative word is an anagram of a positive one, so that letters say nothing of the sentiment."""
    made = SyntheticSources(seed).reviews(160)
    pairs = zip(lexicon()["neg"], lexicon()["pos"], strict=True)
    anagrams = {negative: positive[2:4] + positive[:2] + positive[4:] for negative, positive in pairs}
    anagrams |= {word.title(): anagram.title() for word, anagram in anagrams.items()}
    order = np.random.default_rng(seed).permutation(len(made))
    texts = [re.sub(r"\w+", lambda word: anagrams.get(word[0], word[0]), made[n].text) for n in order]
    return texts, np.array([made[n].label == "pos" for n in order])


def unit_rows(X):
    return X / np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1e-12)


@check("get_features_tfidf", weight=4, hint="A row for each document, in order, whose features are words.")
def test_tfidf_predicts(student, seed, marking):
    """The features tell words apart, so that they predict a review's sentiment"""
    texts, is_positive = reviews(seed)
    X = unit_rows(vectors.tfidf(student, texts))
    direction = X[:80][is_positive[:80]].mean(axis=0) - X[:80][~is_positive[:80]].mean(axis=0)
    scores = X[80:] @ direction
    accuracy = np.mean((scores > np.quantile(scores, np.mean(~is_positive[80:]))) == is_positive[80:])
    marking.threshold("The accuracy", accuracy, marking.setting("tfidf_accuracy"))


@check("get_features_tfidf", weight=3)
def test_tfidf_weighs_rare_words(student, rng):
    """A rare word weighs more than a common one"""
    rare, common = rng.permutation(["jyxyj", "chqch"]).tolist()  # in letters that no other word has
    others = draw_words(rng, 60)
    texts = [rare, common, f"{rare} {common}"]
    for n in range(300):
        texts.append(" ".join([*rng.choice(others, 8), *[rare] * (n % 10 == 0), *[common] * (n % 5 > 2)]))
    X = vectors.tfidf(student, texts)
    only_rare, only_common = (X[0] != 0) & (X[1] == 0), (X[1] != 0) & (X[0] == 0)
    assert only_rare.any() and only_common.any(), f"{rare!r} and {common!r} have no columns of their own."
    weights = X[2, only_rare].max(), X[2, only_common].max()
    if not weights[0] > 1.1 * weights[1]:
        hint = "A word in few documents got about the weight of a word in many, or less. IDF gives it more."
        fail(
            f"A word in 11% of the documents weighs {weights[0]:.3f}, and one in 40% {weights[1]:.3f}.", hint
        )


@check("get_features_tfidf")
def test_tfidf_fits_one_set(student, seed):
    """Xr_pred has no effect on X_fit"""
    texts = [text[:150] for text in reviews(seed)[0]]
    first, _ = vectors.tfidf_pair(student, texts[:100], texts[100:130])
    second, _ = vectors.tfidf_pair(student, texts[:100], texts[130:])
    hint = "X_fit changes with Xr_pred. The vocabulary and the IDF must come from Xr_fit alone."
    expect_array(second, first, "X_fit, given another Xr_pred", hint=hint)


@pytest.fixture
def spiky_words(rng):
    """Words that each hold one dimension's largest value and another's least, so any aggregate shows them."""
    words = draw_words(rng, 24)
    table = rng.normal(size=(24, 48)) + np.hstack([9 * np.eye(24), -9 * np.eye(24)])
    return words, table


@check("document_to_vector", weight=6)
def test_document_of_one_word(student, spiky_words, rng):
    """A document of one word points the way of that word's vector"""
    words, table = spiky_words
    vector_of = vectors.document_vectors(student, words, table, or_flat=True)
    for n in 0, *rng.integers(1, 24, 2):
        for document in [[words[n]]], [[words[n]] * 2, [words[n]]]:
            vector = vector_of(document)
            parts = np.array_split(vector.ravel(), max(1, vector.size // 48))  # such as a mean and a maximum
            assert any(vectors.is_parallel(part, table[n]) for part in parts), (
                f"The vector of {document} is no multiple of its word's."
            )


@check("document_to_vector", weight=5, hint="A vector that changes if any one word of any sentence does.")
def test_document_uses_every_word(student, spiky_words):
    """Every word of every sentence bears on a document's vector"""
    words, table = spiky_words
    vector_of = vectors.document_vectors(student, words, table)
    long = [words[1], *[words[0]] * 300, words[2]]
    document = [words[3:6], words[6:7], long, words[7:10]]
    whole = vector_of(document)
    for word in words[1:10]:
        changed = [[words[-1] if each == word else each for each in sentence] for sentence in document]
        assert not np.allclose(vector_of(changed), whole, rtol=0, atol=1e-6), (
            f"Replacing the word {word!r} left the vector as it was."
        )


@pytest.fixture
def corpus(rng):
    """Documents of three sentences. Each keeps to one of two sets of 10 words."""
    words = draw_words(rng, 20)
    sentences = [rng.choice(words[n // 3 % 2 :: 2], 20).tolist() for n in range(600)]
    return words, [sentences[start : start + 3] for start in range(0, len(sentences), 3)]


@check("train_w2v", weight=2)
def test_w2v_learns(student, corpus):
    """Words that keep the same company get close vectors"""
    words, documents = corpus
    trained = vectors.train_w2v(student, documents, vector_size=16, workers=1)
    hint = "The words that have vectors are not the words of the documents."
    expect_equal(sorted(trained["words"]), sorted(words), "the words that have vectors", hint)
    table = trained["vectors"][[trained["words"].index(word) for word in words]]
    table = unit_rows(table - table.mean(axis=0))
    nearest = (table @ table.T - 2 * np.eye(20)).argmax(axis=1)
    alike = np.mean(nearest % 2 == np.arange(20) % 2)
    assert alike >= 0.9, f"Only {alike:.0%} of the words are nearest to one that shares their sentences."


def expect_passed_on(seen, given):
    for name, value in given.items():
        expect_equal(seen[name], value, f"the model's {name}", f"Word2Vec did not get the given {name}.")


@check("train_w2v", weight=3)
def test_w2v_hyperparameters(student, rng):
    """train_w2v uses the vector_size, window, min_count, negative and epochs that it is given"""
    for window, min_count, negative, epochs in rng.permutation([2, 3, 4, 6]).tolist(), (7, 8, 1, 1):
        given = {"vector_size": 7 + window, "window": window, "min_count": min_count}
        given |= {"negative": negative, "epochs": epochs}
        seen = vectors.train_w2v(student, **given)["seen"]
        # The epochs may be taken one at a time, or twice over.
        seen["epochs"] = epochs if epochs in seen["epochs"] else sum(seen["epochs"])
        expect_passed_on(seen, given)


@check("train_w2v")
def test_w2v_sentences(student, corpus):
    """train_w2v trains on every sentence, each by itself"""
    words, documents = corpus
    documents = [*documents[:20], [words[:1]]]  # a sentence of one word is a sentence
    count = vectors.train_w2v(student, documents, vector_size=8, min_count=1)["seen"]["corpus_count"]
    hints = {
        21: "Word2Vec got whole documents as its sentences, so a window spans two sentences.",
        60: "One sentence did not reach Word2Vec. A sentence may have just one word.",
    }
    expect_equal(count, 61, "the number of sentences", hints.get(count, ""))


@check("train_w2v")
def test_w2v_other_arguments(student, rng):
    """train_w2v passes on seed, workers, compute_loss and **kwargs"""
    given = {"seed": int(rng.integers(200, 999)), "workers": 2, "compute_loss": True, "ns_exponent": 0.5}
    given["sample"] = 0  # false, but not the default
    expect_passed_on(vectors.train_w2v(student, **given)["seen"], given)
