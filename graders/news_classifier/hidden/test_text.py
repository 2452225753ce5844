"""Tasks 5.1 to 5.3, on other text."""

from assignments.news_classifier.articles_embedding import text_cleaning
from assignments.news_classifier.toolkit import Toolkit
from fairmark import check, expect_equal, fail

from ..public import test_text as public
from ..public.english import NEAR_STOP_WORDS, PLAIN, PLURALS, STOP_FORMS, STOP_WORDS, VERBS
from ..public.test_text import BASIC, CLEAN, INHERIT, LEMMATISE, LOWER, ONCE, REMOVE, SET_SIZE, expect_words
from ..public.tools import NEWS, pick, shuffled
from .stories import held_out


@check("5.1", weight=4, hint=INHERIT, requires=NEWS)
def test_embedding_constructor_unseen(student, rng):
    """ArticlesEmbedding's constructor sets up what NewsArticles' does, on other values"""
    public.test_embedding_constructor(student, rng)


@check("5.2", hint=SET_SIZE, requires=NEWS)
def test_sets_other_sizes(student, rng):
    """set_embedding_size sets other sizes"""
    public.test_sets_size(student, rng)


@check("5.3", weight=7, hint=f"{CLEAN} Any white space parts words.", requires=BASIC)
def test_cleans_other_text(student, rng):
    """get_news_content cleans other text"""
    public.test_cleans_text(student, rng)
    words = pick(rng, PLAIN, 5)
    expect_words(student, "  {}.\n{}\t“{}” — {}…\r\n\r\n{}? ".format(*words), words)


@check("5.3", weight=10, hint=f"{LEMMATISE} Clean the text before that.", requires=BASIC)
def test_lemmatises_other_text(student, rng):
    """get_news_content finds the lemmas of other words"""
    sentences = list(
        zip(
            shuffled(rng, list(PLURALS)),
            shuffled(rng, list(VERBS)),
            shuffled(rng, list(PLURALS)),
            strict=False,
        )
    )
    lemmas = PLURALS | VERBS
    content = " ".join(f"{subject} {verb} {thing}" for subject, verb, thing in sentences)
    expect_words(student, content, [lemmas[word] for word in content.split()])


@check("5.3", weight=8, hint=f"{REMOVE} Repeated words stay, in their places.", requires=BASIC)
def test_removes_other_stop_words(student, rng):
    """get_news_content removes all stop words, and nothing else"""
    kept = shuffled(rng, NEAR_STOP_WORDS + pick(rng, PLAIN, 1) * 2)
    stops = shuffled(rng, STOP_WORDS)
    content = " ".join(f"{a} {b} {word}" for a, b, word in zip(stops[::2], stops[1::2], kept, strict=True))
    expect_words(student, f"{content} {stops[0]}", kept)


@check("5.3", weight=4, hint="Look for stop words among the lemmas: lemmatise first.", requires=BASIC)
def test_stop_words_after_lemmas(student, rng):
    """get_news_content removes words whose lemmas are stop words"""
    words = pick(rng, PLAIN, len(STOP_FORMS))
    pairs = zip(words, shuffled(rng, STOP_FORMS), strict=True)
    expect_words(student, " ".join(f"{word} was {form} the" for word, form in pairs), words)


@check("5.3", weight=6, hint=LOWER, requires=BASIC)
def test_stop_words_after_lower_case(student, rng):
    """get_news_content removes stop words whose lemmas have capitals"""
    words = pick(rng, PLAIN, 2)
    expect_words(student, "I have the {} and I have the {}".format(*words), words)


@check("5.3", weight=7, hint=f"{ONCE} Each article has a text of its own.", requires=BASIC)
def test_processes_each_article_once(student, rng):
    """Each article's text is processed once, apart from the others"""
    for words in (pick(rng, PLAIN, 4), pick(rng, PLAIN, 5)):
        expect_words(student, " ".join(words), words)
    public.test_processes_once(student, rng)


@check("5.3", weight=5, hint=f"Process the whole of the content. {LOWER}", requires=BASIC)
def test_processes_a_story(student, data, rng):
    """get_news_content processes a whole news story"""
    ending = pick(rng, PLAIN, 3)
    story = pick(rng, held_out(data), 1)[0].text  # it may have no lemma that is a name or a stop word
    content = f"{story}\nOn Monday they said I have the {' '.join(ending)}."
    words = str(public.article_of(student, content).get_news_content()).split()
    # Lemmatisers differ on real text, so this asks only for what holds with all of them.
    expect_equal(
        [word for word in words if word != word.lower() or word in Toolkit.STOPWORDS], [], "the stray words"
    )
    expect_equal(words[-3:], ending, "the last words")
    others = [word for word in text_cleaning(content).split() if word not in Toolkit.STOPWORDS]
    if len(words) < 0.7 * len(others):
        fail(f"The story has {len(others)} words besides its stop words, but only {len(words)} are left.")
