"""Task 5.3, on other text."""

from ..public.test_text import BASIC, expect_words, words_of
from ..public.tools import pick, shuffled, task_check
from .english import NEAR_STOP_WORDS, PLAIN, PLURALS, STOP_FORMS, STOP_WORDS, VERBS


@task_check(
    "5.3",
    weight=8,
    requires=BASIC,
    hint="Every sentence and paragraph of the content must be cleaned and kept. Any white space parts words.",
)
def test_cleans_other_text(article_of, rng):
    """get_news_content cleans a text of several paragraphs"""
    words = shuffled(rng, PLAIN)
    content = ("  {}.\n{}\t“{}” — {}…\r\n\r\n{}? " * 4).format(*(word.title() for word in words))
    expect_words(article_of, content, " ".join(words))


@task_check(
    "5.3",
    weight=9,
    requires=BASIC,
    hint="Verbs need their lemmas as well as nouns, and so do irregular forms. A stem is not a lemma.",
)
def test_lemmatises_other_text(article_of, rng):
    """get_news_content finds the lemmas of other words"""
    nouns, verbs, lemmas = shuffled(rng, list(PLURALS)), pick(rng, list(VERBS), 7), PLURALS | VERBS
    words = [word for sentence in zip(nouns[:7], verbs, nouns[7:], strict=True) for word in sentence]
    expect_words(article_of, " ".join(words), " ".join(lemmas[word] for word in words))


@task_check(
    "5.3",
    weight=8,
    requires=BASIC,
    hint="Each whole word in Toolkit.STOPWORDS must go, even next to another. All others stay, repeats too.",
)
def test_removes_other_stop_words(article_of, rng):
    """get_news_content removes all stop words, and nothing else"""
    kept = shuffled(rng, NEAR_STOP_WORDS + pick(rng, PLAIN, 1) * 2)
    stops = shuffled(rng, STOP_WORDS)
    content = " ".join(f"{a} {b} {word}" for a, b, word in zip(stops[::2], stops[1::2], kept, strict=True))
    expect_words(article_of, f"{content} {stops[0]}", " ".join(kept))


@task_check(
    "5.3",
    weight=4,
    requires=["lemmatises", "removes_stop_words"],
    hint="Some words are not stop words, though their lemmas are. Those must go too.",
)
def test_stop_words_after_lemmas(article_of, rng):
    """get_news_content removes words whose lemmas are stop words"""
    words = pick(rng, PLAIN, len(STOP_FORMS))
    pairs = zip(words, shuffled(rng, STOP_FORMS), strict=True)
    expect_words(article_of, " ".join(f"{word} was {form} the" for word, form in pairs), " ".join(words))


@task_check(
    "5.3",
    weight=6,
    requires=["removes_stop_words"],
    hint="A lemmatiser can give a stop word back with a capital. It must go all the same.",
)
def test_stop_words_after_lower_case(article_of, rng):
    """get_news_content removes stop words whose lemmas have capitals"""
    first, second = pick(rng, PLAIN, 2)
    expect_words(article_of, f"I have the {first} and I have the {second}", f"{first} {second}")


@task_check("5.3", weight=4, requires=BASIC, hint="One article's text must not carry over to the next.")
def test_processes_each_article(article_of, rng):
    """Each article has a processed text of its own"""
    first, second = pick(rng, PLAIN, 2)
    assert first in words_of(article_of(first))
    assert words_of(article_of(second)) == [second]
