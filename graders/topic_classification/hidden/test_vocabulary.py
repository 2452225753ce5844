"""Which words are features. The texts are plain words, so the rules about words play no part."""

from itertools import islice

from fairmark import expect_equal

from ..public.cues import invented_words
from ..public.each import for_each
from ..public.running import TOPICS, classify

MOST_FREQUENT = (
    "Keep the 1,000 words that occur most often in the training file, counting every use. Give max_features "
    "to CountVectorizer: the tree's own max_features picks words at random."
)
ALL_WORDS = "Naive Bayes uses every word of every training article, even a word that occurs once."


@for_each("DT", weight=2)
def most_frequent(task, student, rng):
    """uses the 1,000 most frequent words"""
    words = invented_words(rng)
    commonest, *others = (TOPICS[n] for n in rng.permutation(5))
    opening, inside, outside = next(words), list(islice(words, 4)), list(islice(words, 4))
    # After the opening word come 995 with 14 uses each, in few articles. Four with 13 complete the thousand.
    training = [(" ".join([opening, *list(islice(words, 995)) * 2]), commonest)] * 7
    for cues, uses in (inside, 13), (outside, 12):
        training += [(f"{opening} {cue}", topic) for cue, topic in zip(cues, others, strict=True)] * uses
    training += [(opening, commonest)] * (300 - len(training))
    training = [training[n] for n in rng.permutation(300)]
    # Were the test file counted too, the next four would overtake them.
    texts = [f"{opening} {cue}" for cue in inside + outside * 3]
    topics = classify(student, task, training, texts, rng).topics
    expect_equal(topics, others + [commonest] * 12, "the topics", hint=MOST_FREQUENT)


@for_each("BNB", "MNB", weight=2)
def all_words(task, student, rng):
    """uses the whole vocabulary"""
    words = invented_words(rng)
    # Each word occurs once, and the topics are alike in all else, so any one word gives its article's topic.
    training = [(" ".join(islice(words, 55)), TOPICS[n % 5]) for n in rng.permutation(200)]
    test = [training[n] for n in rng.permutation(200)]
    texts = [text.split()[rng.integers(55)] for text, _ in test]
    topics = classify(student, task, training, texts, rng).topics
    expect_equal(topics, [topic for _, topic in test], "the topics", hint=ALL_WORDS)
