"""Tasks 6.1 to 6.3. Scripted articles stand in for Task 5."""

from itertools import groupby

from fairmark import expect_array, expect_equal, fail

from .tools import TESTING, TRAINING, expect_line, expect_list, invent_vectors, task_check

LINE = "***Generate unexPected resulT***"
SIZE = 6  # the classifier's embedding_size
# The states in which an article can reach populate_embedding: its size, and whether its text is processed.
READY, NO_SIZE, NO_TEXT, NEW = (SIZE, True), (-1, True), (SIZE, False), (-1, False)
MENDING = ["populate_sets_size", "populate_processes_text"]


def glove_list(classifier, probes):
    """For each Glove: its word, its numbers, and whether those are in a Vector."""
    return probes.describe_glove(
        expect_list(classifier.create_glove_list(), "what create_glove_list returns")
    )


@task_check("6.1", weight=20)
def test_makes_glove_list(classifier, probes, rng):
    """create_glove_list makes a Glove of each word and its numbers"""
    matrix = invent_vectors(rng, 3)
    probes.load_words(["bridge", "castle", "river"], matrix)
    gloves = glove_list(classifier, probes)
    expect_equal([word for word, *_ in gloves], ["bridge", "castle", "river"], "the words of the list")
    expect_array([numbers for _, numbers, _ in gloves], matrix, "the vectors of the list", types=(list,))


@task_check("6.1", weight=15, requires=["makes_glove_list"])
def test_glove_list_holds_vectors(classifier, probes, rng):
    """Each Glove holds a Vector, whether its numbers were an array or a list"""
    matrix = invent_vectors(rng, 2)
    for vectors in (matrix, matrix.tolist()):
        probes.load_words(["bridge", "castle"], vectors)
        if not all(is_vector for *_, is_vector in glove_list(classifier, probes)):
            fail("A Glove of the list holds its numbers as they are.", "Wrap the numbers in Vector(...).")


@task_check("6.1", weight=18)
def test_glove_list_skips_stop_words(classifier, probes, rng):
    """create_glove_list leaves out stop words"""
    probes.load_words(["and", "bridge", "castle", "the", "window"], invent_vectors(rng, 5))
    words = [word for word, *_ in glove_list(classifier, probes)]
    expect_equal(words, ["bridge", "castle", "window"], "the words kept of: and, bridge, castle, the, window")


def size_for(classifier, probes, texts, **details):
    scripts = [{"text": text, "data_type": TRAINING, **details} for text in texts]
    articles = classifier.list_embedding = probes.scripted_articles(scripts)
    return classifier.calculate_embedding_size(articles)


@task_check("6.2", weight=10)
def test_odd_median(classifier, probes, texts_of):
    """calculate_embedding_size gives the median of an odd number of lengths"""
    size = size_for(classifier, probes, texts_of(9, 2, 20, 5, 3))
    expect_equal(size, 5, "the size for articles of 9, 2, 20, 5 and 3 words")


@task_check("6.2", weight=10)
def test_even_median(classifier, probes, texts_of):
    """calculate_embedding_size gives the median of an even number of lengths"""
    size = size_for(classifier, probes, texts_of(8, 30, 1, 4))
    expect_equal(size, 6, "the size for articles of 8, 30, 1 and 4 words")


@task_check("6.2", weight=14)
def test_counts_known_words(classifier, probes, texts_of):
    """A length counts only the words that are in GloVe"""
    text = f"unheard {texts_of(2)[0]} unseen"
    size = size_for(classifier, probes, [text] * 5)
    expect_equal(size, 2, f"the size for five articles of {text!r}, two of whose words are in GloVe")


@task_check("6.2", weight=10)
def test_measures_processed_text(classifier, probes, texts_of):
    """calculate_embedding_size measures articles whose text is not processed yet"""
    size = size_for(classifier, probes, texts_of(7) * 5, processed=False)
    expect_equal(size, 7, "the size for five articles for which get_news_content gives 7 words")


def populate(student, classifier, probes, states):
    """Run populate_embedding on an article in each state, and return the articles."""
    scripts = [
        {"text": "river", "title": str(number), "size": size, "processed": processed, "scripted": True}
        | {"data_type": [TESTING, TRAINING][number % 2]}
        for number, (size, processed) in enumerate(states, 1)
    ]
    articles = probes.scripted_articles(scripts)
    populate_these(student, classifier, articles)
    return articles


def populate_these(student, classifier, articles):
    name = "advanced_news_classifier.AdvancedNewsClassifier.calculate_embedding_size"
    student.patch(name, student.stub(SIZE))
    classifier.list_embedding, classifier.embedding_size = articles, SIZE
    classifier.populate_embedding()


def expect_embedded(articles):
    for number, article in enumerate(articles, 1):
        if article.news_embedding is None or not len(article.news_embedding):
            fail(
                f"After populate_embedding, article {number} of {len(articles)} still has no news_embedding."
            )


def mendable(marking):
    """The faulty states, less one that the student's code has already lost marks for not mending."""
    states = zip([NO_SIZE, NO_TEXT], MENDING, strict=True)
    return [state for state, name in states if name not in marking.failed_earlier] or [NO_SIZE, NO_TEXT]


@task_check("6.3", weight=10)
def test_populates_ready_articles(student, classifier, probes):
    """populate_embedding embeds articles that are ready"""
    expect_embedded(populate(student, classifier, probes, [READY] * 3))


@task_check("6.3", weight=13)
def test_populate_sets_size(student, classifier, probes):
    """populate_embedding gives self.embedding_size to an article that has no size"""
    (article,) = populate(student, classifier, probes, [NO_SIZE])
    expect_equal(article.size, SIZE, "the article's size")


@task_check("6.3", weight=13)
def test_populate_processes_text(student, classifier, probes):
    """populate_embedding has an article's text processed, if it is not yet"""
    (article,) = populate(student, classifier, probes, [NO_TEXT])
    expect_equal(article.processed_text, "river", "the article's processed_text")


@task_check("6.3", weight=20, after=MENDING)
def test_populate_retries(student, classifier, probes, marking):
    """populate_embedding embeds an article after mending it"""
    expect_embedded(populate(student, classifier, probes, mendable(marking) * 2))


@task_check("6.3", weight=4)
def test_unexpected_line(student, classifier, probes):
    """populate_embedding prints its *** line"""
    student.printed()
    populate(student, classifier, probes, [NO_TEXT, READY, NO_TEXT])
    expect_line(student.printed(), LINE, 2, "for three articles, two of them with no processed text")


@task_check("6.3", weight=8, after=MENDING)
def test_populates_in_one_pass(student, classifier, probes, marking):
    """populate_embedding goes through the list once"""
    populate(student, classifier, probes, mendable(marking) * 2)
    turns = [title for title, _ in groupby(probes.visits)]
    assert turns, "get_embedding was never called."
    assert len(turns) == len(set(turns)), (
        f"The articles got their calls of get_embedding in the turns {turns}."
    )
