"""Task 5.4, on other vectors."""

import pytest

from fairmark import as_array, expect_equal, expect_raises

from ..public.test_embedding import GloveList
from ..public.tools import invent_vectors, invent_words, shuffled, task_check

BASIC = ["embeds_words"]


@pytest.fixture
def words(rng):
    """Twelve words in any order. Some begin or end with another."""
    return shuffled(rng, [word for stem in invent_words(rng, 4) for word in (stem, f"{stem}a", f"z{stem}")])


@pytest.fixture
def glove(student, probes, rng, words):
    return GloveList(student, probes, sorted(words), invent_vectors(rng, 12))


@task_check(
    "5.4",
    weight=12,
    hint="Each word of the text gets its own vector, each time that it occurs, wherever it is in the GloVe "
    "list, and even if it is a part of another word.",
)
def test_embeds_other_words(glove, words):
    """get_embedding finds every word of the GloVe list, each time that it occurs"""
    text = " ".join(words + words[:4])
    glove.expect_words(text, text)


@task_check(
    "5.4", weight=5, requires=BASIC, hint="The size can be as small as 1, or one less than the words."
)
def test_cuts_other_texts(glove, words, rng):
    """get_embedding keeps the first `size` words of other long texts"""
    for count, size in [(2, 1), (8, 7), (12, int(rng.integers(2, 6)))]:
        expect_equal(glove.words_in(glove.embed(" ".join(words[:count]), size)), " ".join(words[:size]))


@task_check(
    "5.4",
    weight=5,
    requires=BASIC,
    hint="A word that GloVe lacks takes no row, wherever it stands, and however like a known word it is.",
)
def test_skips_other_unknown_words(glove, words):
    """get_embedding skips unknown words wherever they stand"""
    a, b, c, d = words[:4]
    # They sort before, between and after the known words, or are parts of them.
    glove.expect_words(f"aaa {a} {b[:-2]} {c}s zzzz {d}", f"{a} {d}")


@task_check(
    "5.4",
    weight=3,
    requires=["pads_short_text", "skips_unknown_words"],
    after=["cuts_long_text"],
    hint="Words that GloVe lacks do not count towards the size. A text may have no known word at all.",
)
def test_unknown_words_and_size(glove, words, marking):
    """Unknown words do not use up the size"""
    a, b, c = words[:3]
    if "cuts_long_text" not in marking.failed_earlier:
        expect_equal(glove.words_in(glove.embed(f"unheard {a} unseen unsaid {b} {c}", 3)), f"{a} {b} {c}")
    embedding = glove.embed("unheard unseen", 2)
    assert len(embedding) == 2 and not embedding.any(), f"Expected two rows of zeros: {embedding!r:.200}"


@task_check(
    "5.4", weight=3, requires=BASIC, hint="Rows are as long as the vectors, which may not have 50 numbers."
)
def test_embeds_other_widths(student, probes, rng, words):
    """get_embedding works with vectors of any length"""
    glove = GloveList(student, probes, words[:1], invent_vectors(rng, 1, int(rng.integers(3, 30))))
    glove.expect_words(f"{words[0]} {words[0]}", f"{words[0]} {words[0]}")


@task_check(
    "5.4",
    weight=3,
    requires=["invalid_size", "invalid_text"],
    hint="With neither a size nor a text, the size's exception comes first. A call that raises must leave "
    "nothing behind.",
)
def test_embeds_after_exceptions(glove, words):
    """get_embedding raises each exception in turn, and works once both are mended"""
    article = glove.article(" ".join(words), size=-1, processed=False)
    with expect_raises("InvalidSizeException"):
        article.get_embedding()
    article.set_embedding_size(12)
    with expect_raises("InvalidTextException"):
        article.get_embedding()
    article.get_news_content()
    assert as_array(article.get_embedding(), "the embedding").any(), "The embedding is only zeros."
