"""The constructors of Tasks 1 and 2, on values that a constructor might be tempted to tidy."""

from fairmark import check

from ..public.accessors import expect_constructor, glove_fields, news_fields
from ..public.tools import invent_titles

AS_GIVEN = "A text must be kept just as it is given, with its capitals and spaces."


def untidy_texts(rng):
    return [f" {title}\tX " for title in invent_titles(rng, 2)]


@check("1.1", hint=AS_GIVEN, requires=["glove_constructor"])
def test_glove_constructor_unseen(student, rng):
    """Glove's constructor does not change the word"""
    fields = glove_fields(student) | {"vocabulary": untidy_texts(rng)}
    expect_constructor(student, student.module("glove").Glove, fields)


@check("2.1", hint=AS_GIVEN, requires=["news_constructor"])
def test_news_constructor_unseen(student, rng):
    """NewsArticles' constructor does not change its texts"""
    texts = {name: untidy_texts(rng) for name in ("news_title", "news_content", "news_label")}
    expect_constructor(student, student.module("news_articles").NewsArticles, news_fields(student) | texts)
