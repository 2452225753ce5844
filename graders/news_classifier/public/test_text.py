"""Tasks 5.1 to 5.3: the article and its processed text."""

from fairmark import check, expect_equal, fail

from .accessors import news_fields, two_objects
from .tools import expect_line, task_check

LINE = "***Getnewscontent Process Task***"
BASIC = ["keeps_plain_words"]


def new_articles(student):
    return two_objects(student.module("articles_embedding").ArticlesEmbedding, news_fields(student))


def words_of(article):
    """The words of the processed text. How it is spaced, stored and returned has a check of its own."""
    text = article.get_news_content() or article.processed_text
    if isinstance(text, list):
        text = " ".join(map(str, text))
    if not isinstance(text, str):
        fail(f"Expected get_news_content to return a string, but got {text!r:.200}.")
    return text.split()


def expect_words(article_of, content, words):
    """The right words, in any case: capitals have a check of their own."""
    got = " ".join(words_of(article_of(content))).lower()
    expect_equal(got, words, f"the processed text of {content!r:.200}")


@check("5.1", weight=0, requires=["news_constructor"])
def test_makes_article(student):
    """ArticlesEmbedding's constructor runs"""
    new_articles(student)


@check("5.1", weight=7, requires=["makes_article"])
def test_embedding_constructor(student):
    """ArticlesEmbedding's constructor sets up what NewsArticles' does"""
    attributes = student.probes().attributes
    for article, values in new_articles(student):
        wanted = attributes(student.module("news_articles").NewsArticles(*values.values()))
        inherited = {name: value for name, value in attributes(article).items() if name in wanted}
        expect_equal(inherited, wanted, "the attributes that the article inherits")


@check("5.1", weight=3, requires=["makes_article"])
def test_starting_state(student):
    """A new ArticlesEmbedding has no size and no processed text"""
    article, _ = new_articles(student)[0]
    expect_equal(article.size, -1, "the size of a new article")
    expect_equal(article.processed_text, "", "the processed_text of a new article")


@task_check("5.2")
def test_sets_size(student, probes):
    """set_embedding_size sets the size"""
    student.module("articles_embedding")
    article = probes.new_article("Some text.")
    for size in (120, 7):
        article.set_embedding_size(size)
        expect_equal(article.size, size, f"size, after set_embedding_size({size})")


@task_check("5.3", weight=4)
def test_keeps_plain_words(article_of):
    """get_news_content keeps words that need no change"""
    expect_words(article_of, "river castle window", "river castle window")


@task_check("5.3", weight=7, requires=BASIC)
def test_cleans_text(article_of):
    """get_news_content cleans the text"""
    expect_words(article_of, '"River," CASTLE (1987); win-dow!', "river castle 1987 window")


@task_check("5.3", weight=8, requires=BASIC)
def test_lemmatises(article_of):
    """get_news_content replaces words by their lemmas"""
    expect_words(article_of, "children took cars", "child take car")


@task_check("5.3", weight=7, requires=BASIC)
def test_removes_stop_words(article_of):
    """get_news_content removes stop words"""
    expect_words(article_of, "the river of the castle and window", "river castle window")


@task_check(
    "5.3",
    weight=7,
    requires=BASIC,
    hint="The text is in lower case, even where the lemmatiser gives a capital.",
)
def test_lower_case_lemmas(article_of):
    """get_news_content gives lower case, whatever the lemmatiser does"""
    words = words_of(article_of("Monday river January Friday"))
    expect_equal(words, ["monday", "river", "january", "friday"], "the words of the processed text")


@task_check("5.3", weight=7, requires=BASIC)
def test_stores_text(article_of):
    """Every call returns the same text, with single spaces, and it is kept in processed_text"""
    content = "the river  of\ncastle - window and "
    article = article_of(content)
    text = article.get_news_content()
    expect_equal(text, " ".join(str(text).split()), f"the processed text of {content!r}")
    expect_equal(article.processed_text, text, "processed_text, after get_news_content")
    expect_equal(article.get_news_content(), text, "what a second call of get_news_content returns")


@task_check("5.3", weight=10, requires=BASIC)
def test_processes_once(student, probes, article_of):
    """get_news_content does its work only once"""
    cleaning = probes.Counting(student.module("articles_embedding").text_cleaning)
    student.patch("articles_embedding.text_cleaning", cleaning)
    article = article_of("The River, and the Castle.")
    article.get_news_content()
    calls, kept = cleaning.calls, student.attribute(article, "processed_text")
    article.get_news_content()
    if cleaning.calls != calls or student.attribute(article, "processed_text") != kept:
        fail("A second call of get_news_content on the same article processed its text again.")


@task_check("5.3", weight=3, requires=BASIC, after=["processes_once"])
def test_process_line(student, marking, article_of):
    """get_news_content prints its *** line"""
    article = article_of("A river.")
    student.printed()
    article.get_news_content()
    expect_line(student.printed(), LINE, 1, "on the first call")
    if "processes_once" not in marking.failed_earlier:
        article.get_news_content()
        expect_line(student.printed(), LINE, 0, "on the second call")


@task_check("5.3", weight=8, requires=["cleans_text", "lemmatises", "removes_stop_words"])
def test_text_speed(student, probes, marking, article_of):
    """Repeated calls of get_news_content are within the time limit"""
    method = article_of("The river, and the castle of the window by night. " * 20).get_news_content
    calls, limit_ms = marking.setting("repeated_calls"), marking.setting("get_news_content_ms")
    student.trying(f"get_news_content(), {calls} times on an article of 200 words")
    student.expect_speed(
        "A call of get_news_content", limit_ms, [lambda: probes.repeat(method, calls)], calls
    )
