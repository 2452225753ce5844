"""Tasks 6.1 to 6.3. Scripted articles stand in for Task 5."""

from itertools import groupby

from fairmark import check, expect_array, expect_equal, fail

from .english import STOP_WORDS
from .tools import (
    GLOVE,
    NEWS,
    TESTING,
    TRAINING,
    expect_line,
    expect_list,
    invent_titles,
    invent_vectors,
    invent_words,
    pick,
    shuffled,
)

LINE = "***Generate unexPected resulT***"
PAIR = "Pair each word of Toolkit.list_vocabulary with a Vector of its numbers in Toolkit.list_vectors."
NO_STOPS = "Leave out the words in Toolkit.STOPWORDS, together with their vectors."
MEDIAN = "Sort the lengths. The handout counts positions from 1, and Python from 0."
COUNT = "Call get_news_content, and count its words that are in Toolkit.list_glove, repeats included."
RETRY = "After mending the cause of an exception, call get_embedding again."
BOTH = f"{RETRY} An article can raise one exception and then the other."
MEASURING = [*GLOVE, *NEWS]


def new_classifier(student):
    return student.module("advanced_news_classifier").AdvancedNewsClassifier()


def expect_glove_list(student, classifier, words, matrix, kept):
    """Of the loaded `words`, those in `kept` come back with their own vectors."""
    student.probes().load_words(words, matrix)
    list_glove = expect_list(classifier.create_glove_list(), "what create_glove_list returns")
    pairs = student.probes().describe_glove(list_glove)
    expect_equal([word for word, _ in pairs], kept, f"the words of the GloVe list made from {words!r:.200}")
    for word, elements in pairs:
        if isinstance(elements, str):
            fail(
                f"Expected the Glove of {word!r} to hold a Vector, but it holds a {elements}.",
                "Wrap the numbers in Vector(...).",
            )
        expect_array(elements, matrix[words.index(word)], f"the vector of {word!r}")


def try_glove_list(student, rng, kept, stops):
    words = sorted(kept + stops)
    expect_glove_list(student, new_classifier(student), words, invent_vectors(rng, len(words)), sorted(kept))


class Corpus:
    """Measures articles of chosen lengths against one GloVe list."""

    def __init__(self, student, rng):
        self.classifier, self.probes, self.rng = new_classifier(student), student.probes(), rng
        self.words = sorted(invent_words(rng, 80))
        self.probes.load_gloves(self.words, invent_vectors(rng, len(self.words)))

    def text(self, length):
        return " ".join(pick(self.rng, self.words, length))

    def articles(self, texts):
        types = [TRAINING, TESTING] * len(texts)
        scripts = [{"text": text, "processed": False, "data_type": types[n]} for n, text in enumerate(texts)]
        return self.probes.scripted_articles(scripts)

    def size_of(self, texts):
        articles = self.classifier.list_embedding = self.articles(texts)
        return self.classifier.calculate_embedding_size(articles)

    def expect_median(self, lengths, median):
        size = self.size_of([self.text(length) for length in lengths])
        expect_equal(size, median, f"the size for articles of {lengths} words")
        return size


def populate(student, rng, states):
    """Run populate_embedding on an article for each (has a size, has processed text).

    Gives the articles with their scripts, the classifier's size, and what was printed.
    """
    classifier, size = new_classifier(student), int(rng.integers(4, 9))
    student.patch(
        "advanced_news_classifier.AdvancedNewsClassifier.calculate_embedding_size", student.stub(size)
    )
    scripts = [
        {
            "text": title.lower(),
            "title": title,
            "data_type": [TRAINING, TESTING][number % 2],
            "processed": processed,
            "size": size if sized is True else sized or -1,
            "embedding": invent_vectors(rng, size),
        }
        for number, (title, (sized, processed)) in enumerate(
            zip(invent_titles(rng, len(states)), states, strict=True)
        )
    ]
    articles = classifier.list_embedding = student.probes().scripted_articles(scripts)
    classifier.embedding_size = size
    student.printed()
    classifier.populate_embedding()
    return list(zip(articles, scripts, strict=True)), size, student.printed()


def try_populate(student, rng, states):
    pairs, size, _ = populate(student, rng, states)
    for number, (article, script) in enumerate(pairs, 1):
        sized, processed = "no" if script["size"] == -1 else "a", "its" if script["processed"] else "no"
        about = f"article {number}, which began with {sized} size and {processed} processed text"
        if article.news_embedding is None:
            fail(f"After populate_embedding, news_embedding is still None for {about}.")
        expect_array(article.news_embedding, script["embedding"], f"the news_embedding of {about}")
        expect_equal(article.size, size, f"the size of {about}", "Give such an article self.embedding_size.")


@check("6.1", weight=25, hint=PAIR, requires=GLOVE)
def test_makes_glove_list(student, rng):
    """create_glove_list makes a Glove of each word"""
    try_glove_list(student, rng, invent_words(rng, 3), [])


@check("6.1", weight=20, hint=NO_STOPS, requires=GLOVE)
def test_glove_list_skips_stop_words(student, rng):
    """create_glove_list leaves out stop words"""
    try_glove_list(student, rng, invent_words(rng, 3), pick(rng, STOP_WORDS, 2))


@check("6.2", weight=15, hint=f"{COUNT} {MEDIAN}", requires=MEASURING)
def test_odd_median(student, rng):
    """calculate_embedding_size gives the median of an odd number of lengths"""
    Corpus(student, rng).expect_median([9, 2, 20, 5, 3], 5)


@check("6.2", weight=15, hint=f"Average the two middle lengths. {MEDIAN}", requires=MEASURING)
def test_even_median(student, rng):
    """calculate_embedding_size gives the median of an even number of lengths"""
    Corpus(student, rng).expect_median([8, 30, 1, 4], 6)


@check("6.2", weight=5, hint=COUNT, requires=MEASURING)
def test_counts_known_words(student, rng):
    """A length counts only the words that are in GloVe"""
    corpus = Corpus(student, rng)
    text = f"unheard {corpus.text(2)} unseen"
    expect_equal(
        corpus.size_of([text] * 5),
        2,
        f"the size for five articles of {text!r}, two of whose words are in GloVe",
    )


@check("6.3", weight=8, hint="Call get_embedding on every article of self.list_embedding.", requires=NEWS)
def test_populates_ready_articles(student, rng):
    """populate_embedding embeds articles that are ready"""
    try_populate(student, rng, [(True, True)] * 3)


@check("6.3", weight=10, hint=RETRY, requires=NEWS)
def test_populates_without_size(student, rng):
    """populate_embedding embeds articles that have no size"""
    try_populate(student, rng, [(False, True)] * 2)


@check("6.3", weight=10, hint=RETRY, requires=NEWS)
def test_populates_without_text(student, rng):
    """populate_embedding embeds articles whose text is not processed"""
    try_populate(student, rng, [(True, False)] * 2)


@check("6.3", weight=14, hint=BOTH, requires=NEWS)
def test_populates_new_articles(student, rng):
    """populate_embedding embeds articles that have neither"""
    try_populate(student, rng, [(False, False)] * 2)


@check(
    "6.3",
    weight=4,
    hint="Print the line, to the letter, each time that you catch InvalidTextException.",
    requires=NEWS,
)
def test_unexpected_line(student, rng):
    """populate_embedding prints its *** line"""
    *_, printed = populate(student, rng, [(True, False), (False, True), (True, True), (True, False)])
    expect_line(printed, LINE, 2, "for four articles, two of them with no processed text")


@check(
    "6.3",
    weight=8,
    hint="Use one for loop over the list, and finish each article before the next.",
    requires=NEWS,
)
def test_populates_in_one_pass(student, rng):
    """populate_embedding goes through the list once"""
    pairs, *_ = populate(student, rng, shuffled(rng, [(False, False), (False, True), (True, False)]))
    numbers = {script["title"]: number for number, (_, script) in enumerate(pairs, 1)}
    visited = [
        numbers.get(str(title), 0) for title, _ in groupby(expect_list(student.probes().visits, "the calls"))
    ]
    if sorted(visited) != [1, 2, 3]:
        fail(f"Expected get_embedding on articles 1, 2 and 3 in turn, but the turns were {visited}.")
