"""Tasks 1 and 2: constructors, getters and setters."""

from fairmark import check

from .accessors import glove_case, news_case, try_constructor, try_getter, try_setter

STORE = "Store each argument on self, unchanged, under its own name."
RETURN = "Return the attribute that the constructor stored, unchanged."
REPLACE = (
    "Assign the argument to the attribute that the constructor stored, on self, and change nothing else."
)


@check("1.1", hint=STORE)
def test_glove_constructor(student, rng):
    """Glove's constructor keeps the word and the vector"""
    try_constructor(student, glove_case(student, rng))


@check("1.2", hint=RETURN, requires=["glove_constructor"])
def test_get_vocabulary(student, rng):
    """get_vocabulary returns the word"""
    try_getter(student, glove_case(student, rng), "vocabulary")


@check("1.3", hint=RETURN, requires=["glove_constructor"])
def test_get_vector(student, rng):
    """get_vector returns the vector"""
    try_getter(student, glove_case(student, rng), "vector")


@check("1.4", hint=REPLACE, requires=["glove_constructor"])
def test_set_vocabulary(student, rng):
    """set_vocabulary replaces the word"""
    try_setter(student, glove_case(student, rng), "vocabulary")


@check("1.5", hint=REPLACE, requires=["glove_constructor"])
def test_set_vector(student, rng):
    """set_vector replaces the vector"""
    try_setter(student, glove_case(student, rng), "vector")


@check("2.1", hint=STORE)
def test_news_constructor(student, rng):
    """NewsArticles' constructor keeps its four values"""
    try_constructor(student, news_case(student, rng))


@check("2.2", hint=RETURN, requires=["news_constructor"])
def test_get_news_label(student, rng):
    """get_news_label returns the label"""
    try_getter(student, news_case(student, rng), "news_label")


@check("2.3", hint=RETURN, requires=["news_constructor"])
def test_get_news_type(student, rng):
    """get_news_type returns the type"""
    try_getter(student, news_case(student, rng), "news_type")


@check("2.4", hint=RETURN, requires=["news_constructor"])
def test_get_news_title(student, rng):
    """get_news_title returns the title"""
    try_getter(student, news_case(student, rng), "news_title")


@check("2.5", hint=RETURN, requires=["news_constructor"])
def test_get_news_content(student, rng):
    """get_news_content returns the content"""
    try_getter(student, news_case(student, rng), "news_content")


@check("2.6", hint=REPLACE, requires=["news_constructor"])
def test_set_news_label(student, rng):
    """set_news_label replaces the label"""
    try_setter(student, news_case(student, rng), "news_label")


@check("2.7", hint=REPLACE, requires=["news_constructor"])
def test_set_news_type(student, rng):
    """set_news_type replaces the type"""
    try_setter(student, news_case(student, rng), "news_type")
