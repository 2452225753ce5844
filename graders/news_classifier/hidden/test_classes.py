"""Tasks 1 and 2, on values drawn from the instructor's seed."""

from fairmark import check

from ..public import test_classes as public
from ..public.accessors import glove_case, news_case, try_constructor, untidy
from ..public.test_classes import REPLACE, RETURN, STORE


@check("1.1", hint=STORE)
def test_glove_constructor_unseen(student, rng):
    """Glove's constructor keeps the word and the vector, on other values"""
    try_constructor(student, untidy(glove_case(student, rng)))


@check("1.2", hint=RETURN, requires=["glove_constructor"])
def test_get_vocabulary_unseen(student, rng):
    """get_vocabulary returns the word, on other values"""
    public.test_get_vocabulary(student, rng)


@check("1.3", hint=RETURN, requires=["glove_constructor"])
def test_get_vector_unseen(student, rng):
    """get_vector returns the vector, on other values"""
    public.test_get_vector(student, rng)


@check("1.4", hint=REPLACE, requires=["glove_constructor"])
def test_set_vocabulary_unseen(student, rng):
    """set_vocabulary replaces the word, on other values"""
    public.test_set_vocabulary(student, rng)


@check("1.5", hint=REPLACE, requires=["glove_constructor"])
def test_set_vector_unseen(student, rng):
    """set_vector replaces the vector, on other values"""
    public.test_set_vector(student, rng)


@check("2.1", hint=STORE)
def test_news_constructor_unseen(student, rng):
    """NewsArticles' constructor keeps its four values, on other values"""
    try_constructor(student, untidy(news_case(student, rng)))


@check("2.2", hint=RETURN, requires=["news_constructor"])
def test_get_news_label_unseen(student, rng):
    """get_news_label returns the label, on other values"""
    public.test_get_news_label(student, rng)


@check("2.3", hint=RETURN, requires=["news_constructor"])
def test_get_news_type_unseen(student, rng):
    """get_news_type returns the type, on other values"""
    public.test_get_news_type(student, rng)


@check("2.4", hint=RETURN, requires=["news_constructor"])
def test_get_news_title_unseen(student, rng):
    """get_news_title returns the title, on other values"""
    public.test_get_news_title(student, rng)


@check("2.5", hint=RETURN, requires=["news_constructor"])
def test_get_news_content_unseen(student, rng):
    """get_news_content returns the content, on other values"""
    public.test_get_news_content(student, rng)


@check("2.6", hint=REPLACE, requires=["news_constructor"])
def test_set_news_label_unseen(student, rng):
    """set_news_label replaces the label, on other values"""
    public.test_set_news_label(student, rng)


@check("2.7", hint=REPLACE, requires=["news_constructor"])
def test_set_news_type_unseen(student, rng):
    """set_news_type replaces the type, on other values"""
    public.test_set_news_type(student, rng)
