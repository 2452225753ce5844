"""Which words are features. The texts are plain words, so the rules about words play no part."""

from fairmark import check, expect_equal

from ..public.running import TOPICS, classify, each_model

MOST_FREQUENT = (
    "The tree must see the 1,000 words that occur most often in the training file, counting every use, "
    "and no others. CountVectorizer's max_features does that; the tree's own does not."
)
ALL_WORDS = "A word that occurs just once in the training file must count as evidence too."


@check("DT", weight=4, hint=MOST_FREQUENT, requires=["dt_runs"])
def test_dt_most_frequent(student, rng, words):
    """DT uses the 1,000 most frequent words"""
    commonest, *others = (TOPICS[n] for n in rng.permutation(5))
    (opening,), inside, outside = words(1), words(4), words(4)
    # After the opening word come 995 with 28 uses each, in few articles. Four with 27 complete the thousand.
    training = [(" ".join([opening, *words(995) * 2]), commonest)] * 14
    for cues, uses in (inside, 27), (outside, 26):
        training += [(f"{opening} {cue}", topic) for cue, topic in zip(cues, others, strict=True)] * uses
    training += [(opening, commonest)] * (400 - len(training))
    training = [training[n] for n in rng.permutation(400)]
    # Were the test file counted too, the next four would overtake them.
    texts = [f"{opening} {cue}" for cue in inside + outside * 3]
    topics = classify(student, "DT", training, texts, rng).topics
    expect_equal(topics, others + [commonest] * 12, "the topics")


@each_model("BNB", "MNB", weight=4, hint=ALL_WORDS)
def test_all_words(student, task, rng, words):
    """{task} uses the whole vocabulary"""
    # Each word occurs once, and the topics are alike in all else, so any one word gives its article's topic.
    training = [(" ".join(words(55)), TOPICS[n % 5]) for n in rng.permutation(200)]
    test = [training[n] for n in rng.permutation(200)]
    texts = [text.split()[rng.integers(55)] for text, _ in test]
    topics = classify(student, task, training, texts, rng).topics
    expect_equal(topics, [topic for _, topic in test], "the topics")
