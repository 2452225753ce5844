"""Tasks 6.1 to 6.3, on other words and articles."""

from assignments.news_classifier.toolkit import Toolkit
from fairmark import check, expect_equal, fail

from ..public.english import NEAR_STOP_WORDS
from ..public.test_preparing import (
    BOTH,
    COUNT,
    MEASURING,
    MEDIAN,
    NO_STOPS,
    PAIR,
    Corpus,
    expect_glove_list,
    new_classifier,
    populate,
    try_glove_list,
    try_populate,
)
from ..public.tools import GLOVE, NEWS, expect_new_list, invent_vectors, invent_words, shuffled

STATES = [(sized, processed) for sized in (True, False) for processed in (True, False)]


def around(rng, middle, each_side):
    """Lengths with these in the middle, out of order, and skewed so that no other average matches."""
    below = rng.choice(range(1, middle[0] - 1), each_side, replace=False).tolist()
    above = rng.choice(range(55, 80), each_side, replace=False).tolist()
    rest = shuffled(rng, below + above)
    return middle[:1] + rest + middle[1:]


@check("6.1", weight=25, hint=PAIR, requires=GLOVE)
def test_makes_other_glove_list(student, rng):
    """create_glove_list makes a Glove of each word of another vocabulary"""
    try_glove_list(student, rng, invent_words(rng, int(rng.integers(30, 60))), [])


@check("6.1", weight=25, hint=f"{NO_STOPS} Compare whole words.", requires=GLOVE)
def test_glove_list_skips_all_stop_words(student, rng):
    """create_glove_list leaves out every stop word, and nothing else"""
    try_glove_list(student, rng, [*invent_words(rng, 10), *NEAR_STOP_WORDS, "x"], sorted(Toolkit.STOPWORDS))


@check("6.1", weight=5, hint="Start from a new, empty list on every call.", requires=["makes_glove_list"])
def test_makes_glove_list_again(student, rng):
    """A second create_glove_list gives a new list"""
    classifier = new_classifier(student)
    for count in (3, 2):
        words = sorted(invent_words(rng, count))
        expect_glove_list(student, classifier, words, invent_vectors(rng, count), words)
    expect_new_list(student, classifier.create_glove_list)


@check("6.2", weight=18, hint=f"{MEDIAN} Every article counts, training or testing.", requires=MEASURING)
def test_other_odd_medians(student, rng):
    """calculate_embedding_size finds the middle of other odd counts"""
    corpus = Corpus(student, rng)
    for each_side in (1, 3, 4):
        median = int(rng.integers(8, 20))
        corpus.expect_median(around(rng, [median], each_side), median)
    corpus.expect_median([median, 40, median, 1, median, 30, median + 9], median)


@check("6.2", weight=18, hint=f"Average the two middle lengths. {MEDIAN}", requires=MEASURING)
def test_other_even_medians(student, rng):
    """calculate_embedding_size finds the middle of other even counts"""
    corpus = Corpus(student, rng)
    for each_side in (1, 2, 5):
        median, gap = int(rng.integers(14, 24)), int(rng.integers(1, 5))
        corpus.expect_median(around(rng, [median - gap, median + gap], each_side), median)


@check(
    "6.2",
    weight=8,
    hint="Round a half down, and return an int: it will be the shape of an array.",
    requires=MEASURING,
)
def test_median_rounds_down(student, rng):
    """The size is a whole number, rounded down"""
    corpus, start = Corpus(student, rng), int(rng.integers(8, 20))
    for low in (start, start + 1):  # round() takes one of these halves up
        size = corpus.expect_median(around(rng, [low, low + 1], 1), low)
        if not isinstance(size, int):
            fail(f"Expected an int, but got {size!r}.")


@check("6.2", weight=8, hint=MEDIAN, requires=MEASURING)
def test_median_of_few(student, rng):
    """calculate_embedding_size works for one article and for two"""
    corpus, length = Corpus(student, rng), int(rng.integers(8, 40))
    corpus.expect_median([length], length)
    corpus.expect_median([length + 3, length - 3], length)


@check("6.2", weight=9, hint=f"{COUNT} A length can be 0.", requires=MEASURING)
def test_counts_other_words(student, rng):
    """A length counts each use of a word that is in GloVe"""
    corpus, length = Corpus(student, rng), int(rng.integers(3, 20))
    text = f"{corpus.text(length)} {corpus.words[0][:-1]}"
    expect_equal(
        corpus.size_of([f"{text} {text}"] * 3), 2 * length, "the size for articles with repeated words"
    )
    texts = ["unheard", corpus.text(length + 9), "unseen", corpus.text(length), corpus.text(length + 5)]
    expect_equal(corpus.size_of(texts), length, "the size when two articles of five have no known word")


@check(
    "6.2", weight=4, hint="Measure the list that is passed in, not self.list_embedding.", requires=MEASURING
)
def test_measures_its_argument(student, rng):
    """calculate_embedding_size measures the articles that it is given"""
    corpus, length = Corpus(student, rng), int(rng.integers(8, 40))
    corpus.classifier.list_embedding = corpus.articles([corpus.text(2)] * 5)
    size = corpus.classifier.calculate_embedding_size(corpus.articles([corpus.text(length)] * 5))
    expect_equal(size, length, "the size")


@check("6.3", weight=20, hint=BOTH, requires=NEWS)
def test_populates_other_new_articles(student, rng):
    """populate_embedding embeds every article of a newly loaded list"""
    try_populate(student, rng, [(False, False)] * int(rng.integers(5, 12)))


@check("6.3", weight=22, hint=BOTH, requires=NEWS)
def test_populates_mixed_articles(student, rng):
    """populate_embedding embeds a list of articles in every state"""
    try_populate(student, rng, shuffled(rng, STATES * 3))


@check("6.3", weight=4, hint="Set an article's size only when it raises InvalidSizeException.", requires=NEWS)
def test_populate_keeps_sizes(student, rng):
    """populate_embedding leaves an article's own size alone"""
    own = int(rng.integers(10, 50))
    pairs, size, _ = populate(student, rng, [(own, True), (own, False), (False, True)])
    expect_equal([article.size for article, _ in pairs], [own, own, size], "the articles' sizes")
