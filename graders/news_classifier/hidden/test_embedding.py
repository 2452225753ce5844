"""Task 5.4, on other vectors."""

from functools import cache

import numpy as np

from assignments.news_classifier.articles_embedding import text_cleaning
from assignments.news_classifier.toolkit import Toolkit
from fairmark import check, expect_array, expect_raises

from ..public import test_embedding as public
from ..public.test_embedding import CUT, NEEDS, ONCE, PAD, ROWS, SKIP, Words, invent_glove, some_rows
from ..public.tools import invent_vectors, invent_words, padded, pick, shuffled
from .stories import held_out


@cache
def story_vectors(data):
    """The course's own vectors for the words of the held-out stories, in alphabetical order."""
    wanted = {
        word for story in held_out(data) for word in text_cleaning(story.text).split()
    } - Toolkit.STOPWORDS
    with open(data.public / "resources" / Toolkit.FILENAME_GLOVE, encoding="utf-8") as file:
        pairs = (line.split(",", 1) for line in file)
        return {word: np.array(numbers.split(","), dtype=float) for word, numbers in pairs if word in wanted}


@check(
    "5.4", weight=8, hint=f"{ROWS} Match whole words. A repeated word has a row each time.", requires=NEEDS
)
def test_embeds_other_words(student, rng):
    """get_embedding finds every word of the GloVe list, each time that it occurs"""
    stems = invent_words(rng, 4)
    words = sorted(word for stem in stems for word in (stem, f"{stem}a", f"z{stem}"))
    glove = Words(student, words, invent_vectors(rng, len(words)))
    rows = shuffled(rng, [*range(len(words)), *some_rows(rng, 4)])
    glove.expect(rows, len(rows), rows)
    glove.expect(rows[:1], 1, rows[:1])


@check("5.4", weight=6, hint=ROWS, requires=NEEDS)
def test_embeds_a_story(student, data, rng):
    """get_embedding embeds a news story with the course's vectors"""
    vectors = story_vectors(data)
    text = [word for word in text_cleaning(pick(rng, held_out(data), 1)[0].text).split() if word in vectors]
    words = sorted({*text, *list(vectors)[::20]})
    rows = [words.index(word) for word in text] or [0]
    Words(student, words, np.array([vectors[word] for word in words])).expect(rows, len(rows), rows)


@check("5.4", weight=6, hint=PAD, requires=NEEDS)
def test_pads_other_texts(student, rng):
    """get_embedding pads other short texts"""
    glove = invent_glove(student, rng)
    for count, size in [(1, 2), (5, 6), (7, int(rng.integers(60, 400)))]:
        rows = some_rows(rng, count)
        glove.expect(rows, size, rows)


@check("5.4", weight=6, hint=f"{CUT} The size counts words, from the start of the text.", requires=NEEDS)
def test_cuts_other_texts(student, rng):
    """get_embedding cuts other long texts"""
    glove = invent_glove(student, rng)
    for count, size in [(2, 1), (8, 7), (12, int(rng.integers(2, 6)))]:
        rows = some_rows(rng, count)
        glove.expect(rows, size, rows[:size])


@check("5.4", weight=5, hint=f"{SKIP} A text may have no known word at all.", requires=NEEDS)
def test_skips_other_unknown_words(student, rng):
    """get_embedding skips unknown words wherever they stand"""
    glove = invent_glove(student, rng, 15)
    a, b, c, d = some_rows(rng, 4)
    glove.expect([None, a, None, None, b, c, d], 3, [a, b, c])
    glove.expect([None, None], 2, [])
    # Unknown words that sort before, between and after the known ones, or are parts of them.
    text = f"aaa {glove.words[a]} {glove.words[b][:-1]} {glove.words[c]}s zzz {glove.words[d]}"
    got = student.probes().scripted_article(text, size=4).get_embedding()
    expect_array(got, padded(glove.matrix[[a, d]], 4), f"the embedding of {text!r}")


@check(
    "5.4", weight=3, hint="Take the number of columns from the vectors: it is not always 50.", requires=NEEDS
)
def test_embeds_other_widths(student, rng):
    """get_embedding works with vectors of any length"""
    invent_glove(student, rng, 1, int(rng.integers(3, 30))).expect([0, 0], 2, [0, 0])


@check(
    "5.4",
    weight=4,
    hint="Test the size first, then the text. A call that raises must leave nothing behind.",
    requires=NEEDS,
)
def test_embeds_after_exceptions(student, rng):
    """get_embedding raises each exception in turn, and works once both are mended"""
    glove, rows = invent_glove(student, rng), some_rows(rng, 4)
    article = glove.article(rows, -1, processed=False)
    with expect_raises("InvalidSizeException"):
        article.get_embedding()
    article.set_embedding_size(4)
    with expect_raises("InvalidTextException"):
        article.get_embedding()
    article.get_news_content()
    expect_array(article.get_embedding(), glove.matrix[rows], "the embedding")


@check("5.4", weight=6, hint=f"{ONCE} Each article has an embedding of its own.", requires=NEEDS)
def test_embeds_each_article_once(student, rng):
    """Each article is embedded once, apart from the others"""
    glove, rows = invent_glove(student, rng), some_rows(rng, 6)
    articles = [glove.article(rows[:3], 3), glove.article(rows[3:], 3)]
    for _ in range(2):
        for article, own in zip(articles, (rows[:3], rows[3:]), strict=True):
            expect_array(article.get_embedding(), glove.matrix[own], "the embedding of one of two articles")
    public.try_once(student, glove.article(rows, 8))
