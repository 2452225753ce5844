"""The three standard models. Each program gets the same checks."""

from fairmark import check, fail

from . import cues
from .running import RUNS, classify, closest

WORD_RULES = (cues.case, cues.urls, cues.junk, cues.symbols, cues.every_word)
TREE = "Use entropy, random_state=0, the 1% rule, and CountVectorizer's 1,000 most frequent words."
BAYES = "Use {} with its default settings, on the counts of all the training file's words."


def runs(student, task, rng):
    words = cues.invented_words(rng)
    training = [(f"{next(words)} {topic}", topic) for topic in cues.TOPICS * 40]
    classify(student, task, training, [text for text, _ in training[:7]], rng)


def output(student, task, rng):
    cues.try_cues(student, task, rng, cues.quotes).expect_tidy()


def articles(student, task, rng, expected):
    news = expected("news")
    topics = classify(student, task, news["training"], news["texts"], rng).topics
    misses, reading = closest(topics, news["readings"][task])
    if misses:
        first = misses[0]
        fail(
            f"After training on the first 800 articles, {len(misses)} of {len(topics)} answers differ from "
            f"the standard model's. For the text that starts {news['texts'][first][:60]!r}, the model says "
            f"{' or '.join(reading[first])} and the program said {topics[first]}. If the check of words "
            "fails too, put that right first."
        )


@check("DT", weight=0, hint=RUNS)
def test_dt_runs(student, rng):
    """DT_classifier.py prints a topic for each test article"""
    runs(student, "DT", rng)


@check("DT", hint=RUNS, requires=["dt_runs"])
def test_dt_output(student, rng):
    """DT reads every line, and prints only its answers"""
    output(student, "DT", rng)


@check("DT", requires=["dt_runs"])
def test_dt_words(student, rng):
    """DT finds words as the handout defines them"""
    cues.try_cues(student, "DT", rng, *WORD_RULES)


@check("DT", weight=3, hint=TREE)
def test_dt_articles(student, rng, expected):
    """DT agrees with the standard model on articles.tsv"""
    articles(student, "DT", rng, expected)


@check("BNB", weight=0, hint=RUNS)
def test_bnb_runs(student, rng):
    """BNB_classifier.py prints a topic for each test article"""
    runs(student, "BNB", rng)


@check("BNB", hint=RUNS, requires=["bnb_runs"])
def test_bnb_output(student, rng):
    """BNB reads every line, and prints only its answers"""
    output(student, "BNB", rng)


@check("BNB", requires=["bnb_runs"])
def test_bnb_words(student, rng):
    """BNB finds words as the handout defines them"""
    cues.try_cues(student, "BNB", rng, *WORD_RULES)


@check("BNB", weight=3, hint=BAYES.format("BernoulliNB"))
def test_bnb_articles(student, rng, expected):
    """BNB agrees with the standard model on articles.tsv"""
    articles(student, "BNB", rng, expected)


@check("MNB", weight=0, hint=RUNS)
def test_mnb_runs(student, rng):
    """MNB_classifier.py prints a topic for each test article"""
    runs(student, "MNB", rng)


@check("MNB", hint=RUNS, requires=["mnb_runs"])
def test_mnb_output(student, rng):
    """MNB reads every line, and prints only its answers"""
    output(student, "MNB", rng)


@check("MNB", requires=["mnb_runs"])
def test_mnb_words(student, rng):
    """MNB finds words as the handout defines them"""
    cues.try_cues(student, "MNB", rng, *WORD_RULES)


@check("MNB", weight=3, hint=BAYES.format("MultinomialNB"))
def test_mnb_articles(student, rng, expected):
    """MNB agrees with the standard model on articles.tsv"""
    articles(student, "MNB", rng, expected)
