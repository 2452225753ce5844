"""Task 5.4: get_embedding. The checks supply the GloVe list, the size and the processed text."""

import numpy as np
import pytest

from fairmark import as_array, expect_array, expect_equal, expect_raises, fail

from .tools import WIDTH, expect_line, invent_vectors, task_check

LINE = "***Getembedding Process Terminated***"
WORDS = ["bridge", "castle", "garden", "island", "market", "river"]


class GloveList:
    """Fills Toolkit.list_glove with these words, and makes articles to embed with it."""

    def __init__(self, student, probes, words, matrix):
        student.module("articles_embedding")
        probes.load_gloves(words, matrix)
        self.article = probes.scripted_article
        self.vectors, self.width = dict(zip(words, matrix, strict=True)), matrix.shape[1]

    def embed(self, text, size):
        """The embedding, with a row for each word. Its type and layout have a check of their own."""
        array = as_array(self.article(text, size=size).get_embedding(), "the embedding").astype(float)
        if array.ndim == 2 and array.shape[0] == self.width != array.shape[1]:
            return array.T
        return array.reshape(-1, self.width) if array.size % self.width == 0 else array

    def words_in(self, embedding):
        """The word whose vector each row is, up to the zeros at the end."""

        def word_of(row):
            words = (word for word, vector in self.vectors.items() if np.allclose(row, vector, atol=1e-6))
            return next(words, "?") if row.any() else "0"

        if embedding.shape[1:] != (self.width,):
            fail(f"Expected rows of {self.width} numbers, but the embedding has shape {embedding.shape}.")
        return " ".join(map(word_of, embedding)).rstrip(" 0")

    def expect_words(self, text, words):
        """The rows are those of `words`. One size fits the text and one is ample, and either will do, as
        padding and cutting have checks of their own."""
        got = self.words_in(self.embed(text, len(text.split())))
        if got != words and self.words_in(self.embed(text, len(text) + 2 * self.width)) != words:
            expect_equal(
                got, words, f"the words whose vectors make the embedding of {text!r:.200} (0 is zeros)"
            )


@pytest.fixture
def glove(student, probes, rng):
    return GloveList(student, probes, WORDS, invent_vectors(rng, len(WORDS)))


@task_check("5.4", weight=10)
def test_embeds_words(glove):
    """get_embedding gives one row for each word"""
    glove.expect_words("river bridge market", "river bridge market")


@task_check("5.4", weight=6, after=["embeds_words"])
def test_embedding_layout(glove, marking):
    """get_embedding returns a numpy array of floats, with shape [size, vector size]"""
    embedding = glove.article("river bridge market", size=3).get_embedding()
    array = as_array(embedding, "the embedding", types=(np.ndarray,))
    assert array.shape[1:] == (WIDTH,), f"Expected the shape (3, {WIDTH}), but got {array.shape}."
    assert array.dtype.kind == "f", f"Expected an array of floats, but it holds {array.dtype}."
    if "embeds_words" in marking.failed_earlier:
        assert array.any(), "The array holds only zeros."


@task_check("5.4", weight=8)
def test_pads_short_text(glove):
    """get_embedding pads a short text with zeros"""
    embedding = glove.embed("river bridge", 20)
    expect_equal(len(embedding), 20, "the number of rows for 'river bridge' with size 20")
    assert embedding[:2].any(), "For 'river bridge' with size 20, the first two rows are only zeros."
    expect_array(embedding[2:], np.zeros((18, WIDTH)), "the rows after the two words")


@task_check("5.4", weight=6, requires=["embeds_words"])
def test_cuts_long_text(glove):
    """get_embedding keeps the first `size` words of a long text"""
    embedding = glove.embed("river bridge market castle island garden", 4)
    expect_equal(
        glove.words_in(embedding), "river bridge market castle", "the words kept of six, with size 4"
    )
    expect_equal(len(embedding), 4, "the number of rows")


@task_check("5.4", weight=6, requires=["embeds_words"])
def test_skips_unknown_words(glove):
    """get_embedding gives no row to a word that GloVe lacks"""
    glove.expect_words("river unheard bridge", "river bridge")


@task_check("5.4", weight=6)
def test_invalid_size(glove):
    """get_embedding raises InvalidSizeException when the size is not set"""
    with expect_raises("InvalidSizeException"):
        glove.article("river bridge", size=-1).get_embedding()


@task_check("5.4", weight=6)
def test_invalid_text(glove):
    """get_embedding raises InvalidTextException when the text is not processed"""
    with expect_raises("InvalidTextException"):
        glove.article("river bridge", size=2, processed=False).get_embedding()


@task_check("5.4", weight=4)
def test_exception_messages(student, glove, probes):
    """The two exceptions have their messages"""
    articles = glove.article("river", size=-1), glove.article("river", size=1, processed=False)
    student.trying("get_embedding(), with no size, and with no processed text")
    failures = [probes.failure_of(article.get_embedding) for article in articles]
    assert any(names for names, *_ in failures), "Neither exception was raised."
    for (names, message, _), wanted in zip(failures, ["Invalid size", "Invalid text"], strict=True):
        if {"InvalidSizeException", "InvalidTextException"} & set(names):
            expect_equal(message, wanted, f"the message of {names[0]}")


@task_check("5.4", weight=2)
def test_terminated_line(student, glove, probes):
    """get_embedding prints its *** line"""
    for size, processed, times, when in [
        (1, False, 1, "with no processed text"),
        (-1, True, 0, "with no size"),
        (1, True, 0, "when all is well"),
    ]:
        student.trying(f"get_embedding(), {when}")
        *_, printed = probes.failure_of(glove.article("river", size=size, processed=processed).get_embedding)
        expect_line(printed, LINE, times, when)


@task_check("5.4", weight=6)
def test_embeds_once(student, glove, probes):
    """get_embedding keeps its result in news_embedding, and does its work only once"""
    article = glove.article("river bridge market", size=3)
    first = as_array(article.get_embedding(), "the embedding")
    expect_array(as_array(article.news_embedding, "news_embedding"), first, "news_embedding")
    second, kept = as_array(article.get_embedding()), student.attribute(article, "news_embedding")
    probes.disturb_gloves()
    third = as_array(article.get_embedding())
    if student.attribute(article, "news_embedding") != kept or not np.array_equal(third, second):
        fail("A later call of get_embedding on the same article worked its embedding out again.")


@task_check("5.4", weight=5, requires=["embeds_words"])
def test_repeats_embedding(glove):
    """A second get_embedding gives the same values as the first"""
    article = glove.article("river bridge market", size=3)
    first = as_array(article.get_embedding(), "the embedding")
    expect_array(as_array(article.get_embedding()), first, "what a second call of get_embedding returns")


@task_check("5.4", weight=8, requires=["embeds_words", "embeds_once"])
def test_embedding_speed(student, probes, marking):
    """Repeated calls of get_embedding are within the time limit"""
    student.module("articles_embedding")
    text = " ".join(probes.load_many_gloves(38_534, WIDTH, every=386))
    method = probes.scripted_article(text, size=100).get_embedding
    calls, limit_ms = marking.setting("repeated_calls"), marking.setting("get_embedding_ms")
    student.trying(f"get_embedding(), {calls} times on an article of 100 words")
    student.expect_speed("A call of get_embedding", limit_ms, [lambda: probes.repeat(method, calls)], calls)
