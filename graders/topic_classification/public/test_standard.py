"""The three standard models. Each program gets the same checks."""

from fairmark import expect_equal

from . import hints
from .cues import Cue, expect_cues
from .running import classify, closest, each_model

EASY = [
    ("today market", "business"),
    ("today film", "entertainment"),
    ("today ballot", "politics"),
    ("today goal", "sport"),
    ("today laptop", "tech"),
]
TEXTS = ["today goal", "today film", "today laptop", "today goal", "today market", "today ballot"]
ANSWERS = ["sport", "entertainment", "tech", "sport", "business", "politics"]


@each_model(weight=0, requires=[])
def test_runs(student, task, rng):
    """{task} learns from the first file, and classifies the texts of the second"""
    topics = classify(student, task, EASY * 40, TEXTS, rng).topics
    expect_equal(topics, ANSWERS, f"the topics of {TEXTS}, each of which has one topic in training")


@each_model(weight=5)
def test_output(student, task, rng):
    """{task} prints each article's number and topic, in the order of the file, and nothing else"""
    classify(student, task, EASY * 40, TEXTS * 2, rng, in_order=False).expect_tidy()


@each_model(
    weight=5,
    hint="Every line is an article, and a quotation mark is an ordinary character. To read the files so with "
    "csv or pandas, pass quoting=csv.QUOTE_NONE.",
)
def test_reads(student, task, rng):
    """{task} reads every line of both files, whatever quotation marks they hold"""
    # A reader that honours quotes takes all that lies between two of them for one text.
    opening, closing = ('"so today market', "business"), ('today market so"', "business")
    training = [*EASY[:4] * 20, opening, *EASY[4:] * 38, closing, *EASY[:4] * 20]
    texts = ["today goal", '"so today film', "today laptop", 'today ballot so"', "today laptop"]
    output = classify(student, task, training, texts, rng)
    output.expect_first_line_read()
    expect_equal(output.topics, ["sport", "entertainment", "tech", "politics", "tech"], "the topics")


@each_model(weight=2)
def test_words(student, task, rng):
    """{task} finds words as the handout defines them"""
    url = "https://harbour.org/news/lantern"
    cues = [
        Cue("market", ["market"], ["Market", "MARKET"], hints.CASE),
        Cue("Paris", ["Paris"], ["paris"], hints.CASE),
        Cue("http://www.example.com", [], ["http://www.example.com"], hints.WHOLE_URL),
        Cue(url, [], [url, "harbour", "lantern"], hints.WHOLE_URL),
        Cue("castle", [f"castle {url}", f"castle:{url}", f"{url} castle {url}"], [], hints.BESIDE_URL),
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


@each_model(weight=4, after=["reads", "words"])
def test_articles(student, task, rng, marking, expected):
    """{task} agrees with the standard model on articles.tsv"""
    news = expected("news")
    # A program that has already lost marks for its reading or its words gets the same articles, with the
    # words found for it and spelt in plain letters.
    training, texts = news["plain" if marking.failed_earlier else "as written"]
    topics = classify(student, task, training, texts, rng).topics
    misses, reading = closest(topics, news["readings"][task])
    assert not misses, (
        "The program was trained on the first 800 articles, and tested on the rest and on their openings. "
        f"{len(misses)} of {len(topics)} answers differ from the standard model's. For the text that starts "
        f"{news['as written'][1][misses[0]][:60]!r}, the model says {' or '.join(reading[misses[0]])} and "
        f"the program said {topics[misses[0]]}. Compare your learner and features with the handout's table."
    )
