"""Tasks 5.1 to 5.3: the article and its processed text."""

from fairmark import check, expect_equal, fail

from .accessors import news_case, two_objects
from .english import NAMES, PLAIN, PLURALS, STOP_WORDS, VERBS
from .tools import NEWS, answer_of_a_timed_call, expect_line, pick, shuffled

LINE = "***Getnewscontent Process Task***"
BASIC = ["keeps_plain_words"]
INHERIT = "Pass the four arguments on to super().__init__, in the same order."
SET_SIZE = "Assign the argument to self.size."
CLEAN = "Pass the original content through text_cleaning first."
LEMMATISE = "Replace each word by its lemma, verbs as well as nouns. A stem is not a lemma."
REMOVE = "Drop each whole word that is in Toolkit.STOPWORDS, and keep the others."
LOWER = "A lemmatiser can bring capitals back. Lower-case the lemmas, and only then look for stop words."
ONCE = "If self.processed_text is already there, return it as it is, before any other work."


def article_of(student, content):
    student.module("articles_embedding")
    return student.probes().new_article(content)


def expect_words(student, content, words):
    """The right words. The spaces between them have a check of their own."""
    text = article_of(student, content).get_news_content()
    if not isinstance(text, str):
        fail(f"For the content {content!r:.200}, expected a string, but got {text!r:.200}.")
    expect_equal(" ".join(text.split()), " ".join(words), f"the processed text of {content!r:.200}")


def mixed_text(rng, count):
    """Content that needs cleaning and loses its stop words, and the words that are left."""
    words = [PLAIN[index] for index in rng.integers(len(PLAIN), size=count)]
    stops = [STOP_WORDS[index] for index in rng.integers(len(STOP_WORDS), size=count)]
    return " ".join(f"{stop} {word.title()}," for stop, word in zip(stops, words, strict=True)), words


@check("5.1", weight=4, hint=INHERIT, requires=NEWS)
def test_embedding_constructor(student, rng):
    """ArticlesEmbedding's constructor sets up what NewsArticles' does"""
    kind, fields = news_case(student, rng, student.module("articles_embedding").ArticlesEmbedding)
    attributes = student.probes().attributes
    for article, values in two_objects(kind, fields):
        wanted = attributes(student.module("news_articles").NewsArticles(*values.values()))
        inherited = {name: value for name, value in attributes(article).items() if name in wanted}
        expect_equal(inherited, wanted, "the attributes that the article inherits")


@check("5.1", weight=2, hint="The constructor leaves size at -1 and processed_text empty.", requires=NEWS)
def test_starting_state(student, rng):
    """A new ArticlesEmbedding has no size and no processed text"""
    article, _ = two_objects(
        *news_case(student, rng, student.module("articles_embedding").ArticlesEmbedding)
    )[0]
    expect_equal(article.size, -1, "the size of a new article")
    expect_equal(article.processed_text, "", "the processed_text of a new article")


@check("5.2", hint=SET_SIZE, requires=NEWS)
def test_sets_size(student, rng):
    """set_embedding_size sets the size"""
    article = article_of(student, "Some text.")
    for size in rng.choice(range(2, 1000), 2, replace=False).tolist():
        article.set_embedding_size(size)
        expect_equal(article.size, size, f"size, after set_embedding_size({size})")


@check(
    "5.3",
    weight=5,
    hint="Get the original content from super().get_news_content(), and return the words as one string.",
    requires=[*NEWS, "get_news_content"],
)
def test_keeps_plain_words(student, rng):
    """get_news_content keeps words that need no change"""
    words = pick(rng, PLAIN, 3)
    expect_words(student, " ".join(words), words)


@check("5.3", weight=6, hint=CLEAN, requires=BASIC)
def test_cleans_text(student, rng):
    """get_news_content cleans the text"""
    a, b, c = pick(rng, PLAIN, 3)
    year = str(rng.integers(1900, 2100))
    expect_words(student, f'"{a.title()}," {b.upper()} ({year}); {c[:2]}-{c[2:]}!', [a, b, year, c])


@check("5.3", weight=8, hint=LEMMATISE, requires=BASIC)
def test_lemmatises(student, rng):
    """get_news_content replaces words by their lemmas"""
    subject, thing = pick(rng, list(PLURALS), 2)
    verb = pick(rng, list(VERBS), 1)[0]
    expect_words(student, f"{subject} {verb} {thing}", [PLURALS[subject], VERBS[verb], PLURALS[thing]])


@check("5.3", weight=6, hint=REMOVE, requires=BASIC)
def test_removes_stop_words(student, rng):
    """get_news_content removes stop words"""
    words = pick(rng, PLAIN, 3)
    expect_words(student, "the {} of the {} and {}".format(*words), words)


@check("5.3", weight=5, hint=LOWER, requires=BASIC)
def test_lower_case_lemmas(student, rng):
    """get_news_content gives lower case, whatever the lemmatiser does"""
    words = shuffled(rng, pick(rng, NAMES, 3) + pick(rng, PLAIN, 1))
    expect_words(student, " ".join(words), [word.lower() for word in words])


@check(
    "5.3",
    weight=5,
    hint='Join the words with " ".join, and store that in self.processed_text.',
    requires=BASIC,
)
def test_stores_text(student, rng):
    """The processed text has single spaces, and is kept in processed_text"""
    content = "the {}  of\n{} - {} and ".format(*pick(rng, PLAIN, 3))
    article = article_of(student, content)
    text = article.get_news_content()
    expect_equal(text, " ".join(str(text).split()), f"the processed text of {content!r}")
    expect_equal(article.processed_text, text, "processed_text, after get_news_content")


@check("5.3", weight=5, hint=ONCE, requires=BASIC)
def test_processes_once(student, rng):
    """get_news_content does its work once, and gives the same text again"""
    cleaning = student.probes().Counting(student.module("articles_embedding").text_cleaning)
    student.patch("articles_embedding.text_cleaning", cleaning)
    article = article_of(student, mixed_text(rng, 5)[0])
    first = article.get_news_content()
    calls, kept = cleaning.calls, student.attribute(article, "processed_text")
    for _ in range(2):
        expect_equal(article.get_news_content(), first, "what a later call of get_news_content returns")
        if cleaning.calls != calls or student.attribute(article, "processed_text") != kept:
            fail("A later call of get_news_content on the same article processed its text again.")


@check("5.3", weight=3, hint="Print the line, to the letter, when the text is cleaned.", requires=BASIC)
def test_process_line(student):
    """get_news_content prints its *** line"""
    article = article_of(student, "A river.")
    student.printed()
    article.get_news_content()
    expect_line(student.printed(), LINE, 1, "on the first call")
    article.get_news_content()
    expect_line(student.printed(), LINE, 0, "on the second call")


@check(
    "5.3",
    weight=10,
    hint=f"Load the lemmatiser once, for all articles. {ONCE}",
    requires=["cleans_text", "lemmatises", "removes_stop_words"],
)
def test_text_speed(student, rng, marking):
    """Repeated calls of get_news_content are within the time limit"""
    article_of(student, "The rivers rose.").get_news_content()  # loading the lemmatiser is not timed
    repeat, calls = student.probes().repeat, marking.setting("repeated_calls")
    answers = []

    def trials():
        for _ in range(2):
            content, words = mixed_text(rng, 100)
            method = article_of(student, content).get_news_content
            yield lambda method=method, words=words: answers.append((repeat(method, calls), words))

    student.trying(f"get_news_content(), {calls} times on an article of 200 words")
    student.expect_speed(
        "A call of get_news_content", marking.setting("get_news_content_ms"), trials(), calls
    )
    text, words = answers[-1]
    with answer_of_a_timed_call():
        expect_equal(str(text).split(), words, "the words of the timed article")
