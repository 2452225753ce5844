"""Made-up data sets in which one rule of the handout decides each answer, whatever the model.

Every text starts with the same word. A *cue* follows it in many training articles of one topic, and the
commonest topic has no cue. So a test article gets the cue's topic if it shares a word with the cue, and the
commonest topic if not.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from fairmark import fail

from .running import TOPICS, classify

OPENING = "today"
REPEATS = 25  # training articles for each cue: enough for a tree whose leaves are too large


class Cue(NamedTuple):
    text: str
    matches: Sequence[str] = ()  # texts that share a word with it
    differs: Sequence[str] = ()  # texts that share none
    hint: str = ""


def expect_cues(student, task, rng, cues):
    """Run a program, and fail at the first test article with the wrong topic."""
    commonest, *others = (TOPICS[n] for n in rng.permutation(5))
    labelled = list(zip(cues, itertools.cycle(others)))
    training = [(f"{OPENING} {cue.text}", topic) for cue, topic in labelled] * REPEATS
    size = 100 * max(4, math.ceil(1.5 * len(training) / 100))
    training += [(OPENING, commonest)] * (size - len(training))
    training = [training[n] for n in rng.permutation(size)]
    cases = []
    for cue, topic in labelled:
        cases += [(text, topic, cue, topic) for text in cue.matches]
        cases += [(text, commonest, cue, topic) for text in cue.differs]
    texts = [f"{OPENING} {text}" for text, *_ in cases]
    order = rng.permutation(len(cases))
    topics = classify(student, task, training, [texts[n] for n in order], rng).topics
    answers = [topics[place] for place in order.argsort()]
    for (text, right, cue, topic), given in zip(cases, answers, strict=True):
        if given != right:
            shares = "shares a word with it" if right == topic else "shares no word with it"
            fail(
                f"In training, {cue.text!r} was only in {topic} articles, and most others were {commonest}. "
                f"The test text {text!r} {shares}, so its topic is {right}, but the program said {given}.",
                cue.hint,
            )
