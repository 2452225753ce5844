import pytest

from fairmark import warm_up

from .tools import invent_vectors, invent_words


@pytest.fixture
def probes(student, marking):
    """probes.py in your process, with a stand-in for each getter or setter that has failed its own check."""
    probes = student.probes()
    if marking.failed_earlier:
        probes.stand_in_for(marking.failed_earlier)
    return probes


@pytest.fixture
def toolkit(student):
    return student.module("toolkit").Toolkit()


@pytest.fixture
def classifier(student, probes):
    return student.module("advanced_news_classifier").AdvancedNewsClassifier()


@pytest.fixture
def article_of(student, probes, marking):
    """Makes an ArticlesEmbedding from its content. Your lemmatiser has been loaded by then."""
    student.module("articles_embedding")
    student.trying("get_news_content(), on an article whose content is 'The rivers rose.'")
    try:
        warm_up(student, probes.load_lemmatiser, marking.setting("lemmatiser_seconds"))
    except BaseException as error:
        if getattr(error, "outcome", "") == "timeout" and "stanza" in student.source("articles_embedding.py"):
            marking.review("get_news_content ran out of time, perhaps only because Stanza is slow to load.")
        raise
    student.trying("")
    return probes.new_article


@pytest.fixture
def texts_of(classifier, probes, rng):
    """Loads a GloVe list, and makes texts of its words: one for each length that it is given."""
    words = sorted(invent_words(rng, 80))
    probes.load_gloves(words, invent_vectors(rng, 80, width=3))
    return lambda *lengths: [" ".join(words[:length]) for length in lengths]
