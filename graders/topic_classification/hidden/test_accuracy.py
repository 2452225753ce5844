"""The marks for the student's own model: accuracy on held-out articles, whose topics stay in the judge."""

from functools import cache

import numpy as np

from fairmark import check

from .. import standard
from ..public.running import TRAINING, classify, read_rows, review_of_timeout


@cache
def split(data, seed):
    """The training rows, the held-out texts in a secret order, their topics, and standard MNB's accuracy."""
    training = read_rows(data.public / "articles.tsv")[:TRAINING]
    unseen = read_rows(data.hidden / "unseen.tsv")
    texts, topics = zip(
        *(unseen[n] for n in np.random.default_rng(seed).permutation(len(unseen))), strict=True
    )
    return training, texts, np.array(topics), standard.models("MNB", training)[0].score(texts, topics)


@check("my", requires=["my_runs"], after=["my_output"])
def test_my_accuracy(student, data, marking, rng, seed):
    """Your model is about as accurate as standard MNB on unseen articles, or better"""
    training, texts, topics, baseline = split(data, seed)
    if marking.failed_earlier:  # in case it was for quotation marks, which must not cost its accuracy too
        training = [(text.replace('"', ""), topic) for text, topic in training]
        texts = [text.replace('"', "") for text in texts]
    with review_of_timeout(marking):
        output = classify(student, "my", training, texts, rng)
    accuracy = np.mean(topics == output.topics)
    tiers = [[baseline + lead, share] for lead, share in marking.setting("my_accuracy")]
    hint = (
        f"The accuracy was {accuracy:.1%}, and standard MNB's was {baseline:.1%}. "
        "Compare your model with it on articles that neither was trained on."
    )
    marking.threshold("The accuracy", accuracy, tiers, hint=hint)
    if marking.failed_earlier:
        reason = "This earns part marks at most until the check of the program's files and output passes."
        marking.award(marking.setting("my_untidy_share"), reason, reason)
