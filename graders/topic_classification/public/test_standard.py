"""The three standard models. Each program gets the same checks."""

from fairmark import fail

from . import cues
from .each import for_each
from .running import classify, closest

TREE = "Use entropy, random_state=0, the 1% rule, and the columns of CountVectorizer(max_features=1000)."
BAYES = "Use {} with its default settings, on the counts of all the training file's words."


@for_each(weight=0, needs_run=False)
def runs(task, student, rng):
    """prints a topic for each test article"""
    words = cues.invented_words(rng)
    training = [(f"{next(words)} {topic}", topic) for topic in cues.TOPICS * 40]
    classify(student, task, training, [text for text, _ in training[:7]], rng)


@for_each()
def output(task, student, rng):
    """reads every line, and prints only its answers"""
    cues.try_cues(student, task, rng, cues.quotes).expect_tidy()


@for_each(hint="")
def words(task, student, rng):
    """finds words as the handout defines them"""
    cues.try_cues(student, task, rng, cues.case, cues.urls, cues.junk, cues.symbols, cues.every_word)


@for_each("DT", weight=3, hint=TREE, needs_run=False)
@for_each("BNB", weight=3, hint=BAYES.format("BernoulliNB"), needs_run=False)
@for_each("MNB", weight=3, hint=BAYES.format("MultinomialNB"), needs_run=False)
def articles(task, student, rng, expected):
    """agrees with the standard model on articles.tsv"""
    news = expected("news")
    topics = classify(student, task, news["training"], news["texts"], rng).topics
    misses, reading = closest(topics, news["readings"][task])
    if misses:
        first = misses[0]
        fail(
            "The program was trained on the first 800 articles, and tested on the rest and on their "
            f"openings. {len(misses)} of {len(topics)} answers differ from the standard model's. For the "
            f"text that starts {news['texts'][first][:60]!r}, the model says {' or '.join(reading[first])} "
            f"and the program said {topics[first]}. If the check of words fails too, put that right first."
        )
