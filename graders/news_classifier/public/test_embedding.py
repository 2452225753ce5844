"""Task 5.4: get_embedding. The checks supply the GloVe list, the size and the processed text."""

import numpy as np

from fairmark import as_array, check, expect_array, expect_raises, fail

from .tools import (
    GLOVE,
    NEWS,
    WIDTH,
    answer_of_a_timed_call,
    expect_line,
    invent_vectors,
    invent_words,
    padded,
)

LINE = "***Getembedding Process Terminated***"
NEEDS = GLOVE + NEWS
ROWS = "Row i is the vector of word i of self.processed_text, from Toolkit.list_glove."
PAD = "The result always has self.size rows. Start from zeros, and fill rows from the top."
CUT = "Stop once self.size rows are filled."
SKIP = "A word that GloVe lacks takes no row, and does not count towards the size."
ONCE = "Keep the result in self.news_embedding, and on later calls return it as it is."


class Words:
    """A GloVe list in the worker. A text is given as row numbers, with None for a word that GloVe lacks."""

    def __init__(self, student, words, matrix):
        student.module("articles_embedding")
        self.probes, self.words, self.matrix = student.probes(), words, matrix
        self.probes.load_gloves(words, matrix)

    def article(self, rows, size, processed=True):
        text = " ".join("unheard" if row is None else self.words[row] for row in rows)
        return self.probes.scripted_article(text, size=size, processed=processed)

    def expect(self, rows, size, filled):
        """The embedding of the text `rows` holds the vectors `filled`, and then zeros."""
        article = self.article(rows, size)
        what = f"the embedding of {article.processed_text!r:.150} with size {size}"
        expect_array(article.get_embedding(), padded(self.matrix[filled], size), what)


def invent_glove(student, rng, count=12, width=WIDTH):
    return Words(student, sorted(invent_words(rng, count)), invent_vectors(rng, count, width))


def some_rows(rng, count):
    return rng.permutation(12)[:count].tolist()


def try_once(student, article):
    first = as_array(article.get_embedding(), "the embedding")
    expect_array(article.news_embedding, first, "news_embedding, after get_embedding")
    expect_array(article.get_embedding(), first, "what a second call of get_embedding returns")
    kept = student.attribute(article, "news_embedding")
    student.probes().disturb_gloves()
    again = article.get_embedding()
    if student.attribute(article, "news_embedding") != kept or not np.array_equal(as_array(again), first):
        fail("A later call of get_embedding on the same article worked its embedding out again.")


@check("5.4", weight=10, hint=ROWS, requires=NEEDS)
def test_embeds_words(student, rng):
    """get_embedding gives one row for each word"""
    rows = some_rows(rng, 3)
    invent_glove(student, rng).expect(rows, 3, rows)


@check("5.4", weight=5, hint=PAD, requires=NEEDS)
def test_pads_short_text(student, rng):
    """get_embedding pads a short text with zeros"""
    rows = some_rows(rng, 2)
    invent_glove(student, rng).expect(rows, 5, rows)


@check("5.4", weight=5, hint=CUT, requires=NEEDS)
def test_cuts_long_text(student, rng):
    """get_embedding cuts a long text short"""
    rows = some_rows(rng, 6)
    invent_glove(student, rng).expect(rows, 4, rows[:4])


@check("5.4", weight=5, hint=SKIP, requires=NEEDS)
def test_skips_unknown_words(student, rng):
    """get_embedding gives no row to a word that GloVe lacks"""
    first, second = some_rows(rng, 2)
    invent_glove(student, rng).expect([first, None, second], 3, [first, second])


@check("5.4", weight=5, hint="Raise InvalidSizeException while self.size is -1.", requires=NEEDS)
def test_invalid_size(student, rng):
    """get_embedding raises InvalidSizeException when the size is not set"""
    article = invent_glove(student, rng).article(some_rows(rng, 2), -1)
    with expect_raises("InvalidSizeException"):
        article.get_embedding()


@check(
    "5.4",
    weight=5,
    hint="Raise InvalidTextException while self.processed_text is empty. Do not process it here.",
    requires=NEEDS,
)
def test_invalid_text(student, rng):
    """get_embedding raises InvalidTextException when the text is not processed"""
    article = invent_glove(student, rng).article(some_rows(rng, 2), 2, processed=False)
    with expect_raises("InvalidTextException"):
        article.get_embedding()


@check(
    "5.4", weight=4, hint='The messages are "Invalid size" and "Invalid text", to the letter.', requires=NEEDS
)
def test_exception_messages(student, rng):
    """The two exceptions have their messages"""
    glove = invent_glove(student, rng)
    with expect_raises("InvalidSizeException", "Invalid size"):
        glove.article([0], -1).get_embedding()
    with expect_raises("InvalidTextException", "Invalid text"):
        glove.article([0], 1, processed=False).get_embedding()


@check(
    "5.4",
    weight=2,
    hint="Print the line, to the letter, just before you raise InvalidTextException.",
    requires=NEEDS,
)
def test_terminated_line(student, rng):
    """get_embedding prints its *** line"""
    glove = invent_glove(student, rng)
    for size, processed, when in [
        (1, False, "with no processed text"),
        (-1, True, "with no size"),
        (1, True, "when all is well"),
    ]:
        student.trying(f"get_embedding(), {when}")
        *_, printed = student.probes().failure_of(glove.article([0], size, processed).get_embedding)
        expect_line(printed, LINE, int(not processed), when)


@check("5.4", weight=5, hint=ONCE, requires=NEEDS)
def test_embeds_once(student, rng):
    """get_embedding does its work once, and gives the same array again"""
    try_once(student, invent_glove(student, rng).article(some_rows(rng, 3), 3))


@check("5.4", weight=10, hint=ONCE, requires=["embeds_words", "pads_short_text", "cuts_long_text"])
def test_embedding_speed(student, rng, marking, expected):
    """Repeated calls of get_embedding are within the time limit"""
    words = expected("glove_file")["words"].split()
    glove = Words(student, words, rng.random((len(words), WIDTH), dtype=np.float32))
    repeat, calls = student.probes().repeat, marking.setting("repeated_calls")
    answers = []

    def trials():
        for _ in range(2):
            rows = rng.integers(len(words), size=100).tolist()
            method = glove.article(rows, len(rows)).get_embedding
            yield lambda method=method, rows=rows: answers.append((repeat(method, calls), rows))

    student.trying(f"get_embedding(), {calls} times on an article of 100 words")
    student.expect_speed("A call of get_embedding", marking.setting("get_embedding_ms"), trials(), calls)
    embedding, rows = answers[-1]
    with answer_of_a_timed_call():
        expect_array(embedding, glove.matrix[rows], "the embedding of the timed article")
