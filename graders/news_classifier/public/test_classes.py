"""Tasks 1 and 2: constructors, getters and setters."""

from fairmark import check

from .accessors import expect_constructor, expect_getter, expect_setter, glove_fields, news_fields


@check("1.1")
def test_glove_constructor(student):
    """Glove's constructor keeps the word and the vector"""
    expect_constructor(student, student.module("glove").Glove, glove_fields(student))


@check("1.2", requires=["glove_constructor"])
def test_get_vocabulary(student):
    """get_vocabulary returns the word"""
    expect_getter(student, student.module("glove").Glove, glove_fields(student), "vocabulary")


@check("1.3", requires=["glove_constructor"])
def test_get_vector(student):
    """get_vector returns the vector"""
    expect_getter(student, student.module("glove").Glove, glove_fields(student), "vector")


@check("1.4", requires=["glove_constructor"])
def test_set_vocabulary(student):
    """set_vocabulary replaces the word"""
    expect_setter(student, student.module("glove").Glove, glove_fields(student), "vocabulary")


@check("1.5", requires=["glove_constructor"])
def test_set_vector(student):
    """set_vector replaces the vector"""
    expect_setter(student, student.module("glove").Glove, glove_fields(student), "vector")


@check("2.1")
def test_news_constructor(student):
    """NewsArticles' constructor keeps its four values"""
    expect_constructor(student, student.module("news_articles").NewsArticles, news_fields(student))


@check("2.2", requires=["news_constructor"])
def test_get_news_label(student):
    """get_news_label returns the label"""
    expect_getter(student, student.module("news_articles").NewsArticles, news_fields(student), "news_label")


@check("2.3", requires=["news_constructor"])
def test_get_news_type(student):
    """get_news_type returns the type"""
    expect_getter(student, student.module("news_articles").NewsArticles, news_fields(student), "news_type")


@check("2.4", requires=["news_constructor"])
def test_get_news_title(student):
    """get_news_title returns the title"""
    expect_getter(student, student.module("news_articles").NewsArticles, news_fields(student), "news_title")


@check("2.5", requires=["news_constructor"])
def test_get_news_content(student):
    """get_news_content returns the content"""
    expect_getter(student, student.module("news_articles").NewsArticles, news_fields(student), "news_content")


@check("2.6", requires=["news_constructor"])
def test_set_news_label(student):
    """set_news_label replaces the label"""
    expect_setter(student, student.module("news_articles").NewsArticles, news_fields(student), "news_label")


@check("2.7", requires=["news_constructor"])
def test_set_news_type(student):
    """set_news_type replaces the type"""
    expect_setter(student, student.module("news_articles").NewsArticles, news_fields(student), "news_type")
