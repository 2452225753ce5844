"""Tasks 6.1 to 6.3, on other words and articles."""

from assignments.news_classifier.toolkit import Toolkit
from fairmark import as_array, expect_array, expect_equal, warm_up

from ..public.test_load_glove import write_glove
from ..public.test_preparing import (
    MENDING,
    NEW,
    NO_SIZE,
    NO_TEXT,
    READY,
    SIZE,
    expect_embedded,
    glove_list,
    mendable,
    populate,
    populate_these,
    size_for,
)
from ..public.tools import (
    GLOVE,
    TESTING,
    TRAINING,
    expect_new_list,
    invent_vectors,
    invent_words,
    pick,
    shuffled,
    task_check,
)
from .english import NEAR_STOP_WORDS, PLAIN

OWN_PARTS = [*GLOVE, "get_news_content", "5.1", "5.2", "5.3", "5.4"]
# A part that fails only these still gives right answers, so it needs no stand-in.
HARMLESS = {"process_line", "terminated_line", "exception_messages", "text_speed", "embedding_speed"}


def around(rng, middle, each_side):
    """Lengths with these in the middle, out of order, and skewed so that no other average matches."""
    below = rng.choice(range(1, middle[0] - 1), each_side, replace=False).tolist()
    above = rng.choice(range(55, 80), each_side, replace=False).tolist()
    return middle[:1] + shuffled(rng, below + above) + middle[1:]


@task_check(
    "6.1",
    weight=22,
    after=["loads_words", "loads_vectors", "loads_other_words", "loads_other_vectors"],
    hint="Each word must keep its own numbers from Toolkit.list_vectors, even after a stop word is left out.",
)
def test_makes_other_glove_list(student, classifier, toolkit, probes, marking, rng):
    """create_glove_list pairs words and vectors, from your own load_glove if that is right"""
    words, matrix = sorted([*invent_words(rng, 30), "about", "if", "of"]), invent_vectors(rng, 33)
    if marking.failed_earlier:
        probes.load_words(words, matrix)
    else:
        write_glove(student, words, matrix)
        toolkit.load_glove()
    gloves = glove_list(classifier, probes)
    assert len(gloves) >= 30, f"The list has {len(gloves)} words, of 30 that are not stop words."
    for word, numbers, _ in gloves:
        expect_array(as_array(numbers), matrix[words.index(word)], f"the vector of {word!r}")


@task_check(
    "6.1", weight=17, hint="Each word in Toolkit.STOPWORDS must go, and no word that only resembles one."
)
def test_glove_list_skips_all_stop_words(classifier, probes, rng):
    """create_glove_list leaves out every stop word, and nothing else"""
    kept = sorted([*invent_words(rng, 10), *NEAR_STOP_WORDS, "x"])
    words = sorted([*kept, *Toolkit.STOPWORDS])
    probes.load_words(words, invent_vectors(rng, len(words), width=3))
    expect_equal([word for word, *_ in glove_list(classifier, probes)], kept, "the words of the list")


@task_check(
    "6.1", weight=8, requires=["makes_glove_list"], hint="Each call must build and return a new list."
)
def test_makes_glove_list_again(student, classifier, probes, rng):
    """A second create_glove_list gives a new list"""
    for count in (3, 2):
        words = sorted(invent_words(rng, count))
        probes.load_words(words, invent_vectors(rng, count))
        expect_equal([word for word, *_ in glove_list(classifier, probes)], words, "the words of the list")
    expect_new_list(student, classifier.create_glove_list)


@task_check(
    "6.2",
    weight=10,
    hint="The median of an odd count is the middle length once they are sorted. There may be just one.",
)
def test_other_odd_medians(classifier, probes, texts_of, rng):
    """calculate_embedding_size finds the middle of other odd counts"""
    median = int(rng.integers(8, 20))
    repeated = [median, 40, median, 1, median, 30, median + 9]
    for lengths in around(rng, [median], 1), around(rng, [median], 4), repeated, [median]:
        expect_equal(size_for(classifier, probes, texts_of(*lengths)), median, f"the size for {lengths}")


@task_check(
    "6.2",
    weight=10,
    hint="The median of an even count is the average of the two middle lengths. There may be just two.",
)
def test_other_even_medians(classifier, probes, texts_of, rng):
    """calculate_embedding_size finds the middle of other even counts"""
    for each_side in (2, 5, 0):
        median, gap = int(rng.integers(14, 24)), int(rng.integers(1, 5))
        lengths = around(rng, [median - gap, median + gap], each_side)
        expect_equal(size_for(classifier, probes, texts_of(*lengths)), median, f"the size for {lengths}")


@task_check(
    "6.2", weight=8, after=["even_median"], hint="The size must be an int, and a half is rounded down."
)
def test_median_rounds_down(classifier, probes, texts_of, marking, rng):
    """The size is a whole number, rounded down"""
    start = int(rng.integers(8, 20))
    for low in (start, start + 1):  # round() takes one of these halves up
        size = size_for(classifier, probes, texts_of(low, low, low + 1, low + 1))
        assert isinstance(size, int), f"Expected an int, but got {size!r}."
        allowed = [low, low + 1] if "even_median" in marking.failed_earlier else [low]
        assert size in allowed, f"The median is {low + 0.5}, but the size is {size}."


@task_check(
    "6.2",
    weight=12,
    after=["counts_known_words"],
    hint="A word counts each time that it occurs, and only as a whole word. A length can be 0.",
)
def test_counts_other_words(classifier, probes, texts_of, marking, rng):
    """A length counts each use of a word"""
    length = int(rng.integers(3, 20))
    (text,) = texts_of(length)
    expect_equal(size_for(classifier, probes, [f"{text} {text}"] * 5), 2 * length, "the size, with repeats")
    if "counts_known_words" not in marking.failed_earlier:
        expect_equal(size_for(classifier, probes, [text[:3]] * 5), 0, "the size, with only a part of a word")


@task_check(
    "6.2",
    weight=10,
    hint="Measure all the articles that are passed in, training and testing alike, and no others.",
)
def test_measures_its_argument(classifier, probes, texts_of, rng):
    """calculate_embedding_size measures every article that it is given"""
    length = int(rng.integers(20, 40))
    short, long = texts_of(2, length)
    classifier.list_embedding = probes.scripted_articles([{"text": short}] * 5)
    for few, many in (TRAINING, TESTING), (TESTING, TRAINING):
        scripts = [{"text": short, "data_type": few}] + [{"text": long, "data_type": many}] * 6
        size = classifier.calculate_embedding_size(probes.scripted_articles(scripts))
        assert length / 2 < size <= length, (
            f"Six articles of seven have {length} words, but the size is {size}."
        )


@task_check(
    "6.3",
    weight=16,
    after=MENDING,
    hint="Every article must end with its news_embedding. One with neither a size nor a text raises twice.",
)
def test_populates_mixed_articles(student, classifier, probes, marking, rng):
    """populate_embedding embeds a list of articles in every state"""
    states = [READY, *mendable(marking)]
    if {NO_SIZE, NO_TEXT} <= set(states):
        states.append(NEW)
    expect_embedded(populate(student, classifier, probes, shuffled(rng, states * 2)))


@task_check("6.3", weight=8, after=MENDING, hint="An article that already has a size must keep it.")
def test_populate_keeps_sizes(student, classifier, probes, marking, rng):
    """populate_embedding leaves an article's own size alone"""
    own = int(rng.integers(10, 50))
    states = [(own, True), (own, NO_TEXT not in mendable(marking))]
    articles = populate(student, classifier, probes, states)
    expect_embedded(articles[:1])
    expect_equal([article.size for article in articles], [own, own], "the articles' sizes")


@task_check(
    "6.3",
    weight=8,
    after=[*OWN_PARTS, *MENDING, "populate_retries", "populates_mixed_articles"],
    hint="New articles must get the right embeddings when your own Task 5 does the work, with no stand-ins.",
)
def test_populates_own_articles(student, classifier, probes, marking, rng):
    """populate_embedding works together with your own ArticlesEmbedding, if each is right by itself"""
    if set(marking.failed_earlier) - HARMLESS:  # that fault has been charged
        expect_embedded(populate(student, classifier, probes, [READY] * 2))
        return
    words, matrix = sorted(PLAIN), invent_vectors(rng, len(PLAIN))
    probes.load_gloves(words, matrix)
    warm_up(student, probes.load_lemmatiser, marking.setting("lemmatiser_seconds"))
    kind, testing = (
        student.module("articles_embedding").ArticlesEmbedding,
        student.module("news_articles").DataType.TESTING,
    )
    texts = [pick(rng, words, SIZE) for _ in range(2)]
    articles = [kind("A title", f"The {', and the '.join(text)}.", testing, "-1") for text in texts]
    populate_these(student, classifier, articles)
    for article, text in zip(articles, texts, strict=True):
        expect_array(article.news_embedding, matrix[[words.index(word) for word in text]], "news_embedding")
