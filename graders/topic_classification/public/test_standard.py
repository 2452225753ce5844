"""The three standard models. Each program gets the same checks."""

import pytest

from fairmark import check

from . import hints
from .cues import Cue, expect_cues
from .running import TOPICS, classify, closest, each_model

TREE = "Use entropy, random_state=0, the 1% rule, and the columns of CountVectorizer(max_features=1000)."
BAYES = "Use {} with its default settings, on the counts of all the training file's words."


@each_model(weight=0, hint=hints.RUNS, requires=[])
def test_runs(student, task, rng):
    """{task} prints a topic for each test article"""
    training = [(f"story{n} about {topic}", topic) for n, topic in enumerate(TOPICS * 40)]
    classify(student, task, training, [text for text, _ in training[:7]], rng)


@each_model(hint=f"{hints.LEARN} {hints.QUOTES}")
def test_output(student, task, rng):
    """{task} reads every line, and prints only its answers"""
    cues = [Cue(word, [word], ["river"]) for word in ("market", "film", "ballot", "goal", "laptop")]
    expect_cues(student, task, rng, cues, quoted=True).expect_tidy()


@each_model()
def test_words(student, task, rng):
    """{task} finds words as the handout defines them"""
    url = "https://harbour.org/news/lantern"
    cues = [
        Cue("market", ["market"], ["Market", "MARKET"], hints.CASE),
        Cue("Paris", ["Paris"], ["paris"], hints.CASE),
        Cue("http://www.example.com", [], ["http://www.example.com"], hints.URLS),
        Cue(url, [], [url, "harbour", "lantern"], hints.URLS),
        Cue("castle", [f"castle {url}", f"castle:{url}", f"{url} castle {url}"], [], hints.URLS),
        Cue("garden", ["(garden).", "gar^den", "gar[den", "gar’den", "£garden"], [], hints.JUNK),
        Cue("well-known,", ["wellknown"], ["well", "known"], hints.JUNK),
        Cue("27.50", ["2750", "2,750"], ["27", "50"], hints.JUNK),
        Cue("#winter", ["#winter"], ["winter"], hints.SYMBOLS),
        Cue("name@home", ["name@home"], ["name", "namehome"], hints.SYMBOLS),
        Cue("$40", ["$40"], ["40"], hints.SYMBOLS),
        Cue("8%", ["8%"], [], hints.SYMBOLS),
        Cue("q 7 $ x.", [], ["q", "7", "$", "x."], hints.LENGTH),
        Cue("ox", ["ox"], [], hints.LENGTH),
        Cue("the", ["the"], [], hints.AS_WRITTEN),
        Cue("walking", ["walking"], ["walked", "walk"], hints.AS_WRITTEN),
    ]
    expect_cues(student, task, rng, cues)


@pytest.mark.parametrize(
    "task",
    [
        pytest.param("DT", marks=check("DT", weight=3, hint=TREE)),
        pytest.param("BNB", marks=check("BNB", weight=3, hint=BAYES.format("BernoulliNB"))),
        pytest.param("MNB", marks=check("MNB", weight=3, hint=BAYES.format("MultinomialNB"))),
    ],
)
def test_articles(student, task, rng, expected):
    """{task} agrees with the standard model on articles.tsv"""
    news = expected("news")
    topics = classify(student, task, news["training"], news["texts"], rng).topics
    misses, reading = closest(topics, news["readings"][task])
    assert not misses, (
        "The program was trained on the first 800 articles, and tested on the rest and on their openings. "
        f"{len(misses)} of {len(topics)} answers differ from the standard model's. For the text that starts "
        f"{news['texts'][misses[0]][:60]!r}, the model says {' or '.join(reading[misses[0]])} and the "
        f"program said {topics[misses[0]]}."
    )
