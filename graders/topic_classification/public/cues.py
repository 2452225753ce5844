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


def expect_cues(student, task, rng, cues, *, quoted=False, in_order=True):
    """Run a program, and fail at the first test article with the wrong topic. Returns the output.

    With `quoted`, some texts of both files begin or end with a quotation mark.
    """
    commonest, *others = (TOPICS[n] for n in rng.permutation(5))
    labelled = list(zip(cues, itertools.cycle(others)))
    training = [(f"{OPENING} {cue.text}", topic) for cue, topic in labelled] * REPEATS
    size = 100 * max(4, math.ceil(1.5 * len(training) / 100))
    training += [(OPENING, commonest)] * (size - len(training))
    training = [training[n] for n in rng.permutation(size)]
    cases = [(text, topic, cue, topic) for cue, topic in labelled for text in cue.matches]
    cases += [(text, commonest, cue, topic) for cue, topic in labelled for text in cue.differs]
    cases = [cases[n] for n in rng.permutation(len(cases))]
    texts = [f"{OPENING} {text}" for text, *_ in cases]
    if quoted:
        # A reader that honours quotes takes all that lies between two of them for one text.
        inside = [row for row in training if row[1] == others[0]]
        rest = [row for row in training if row[1] != others[0]][2:]
        training = [rest[0], (f'"{OPENING}', commonest), *inside, (f'{OPENING}"', commonest), *rest[1:]]
        texts[1], texts[-2] = '"' + texts[1], texts[-2] + '"'

    output = classify(student, task, training, texts, rng, in_order)
    for (text, right, cue, topic), given in zip(cases, output.topics, strict=True):
        if given != right:
            shares = "shares a word with it" if right == topic else "shares no word with it"
            fail(
                f"In training, {cue.text!r} was only in {topic} articles, and most others were {commonest}. "
                f"The test text {text!r} {shares}, so its topic is {right}, but the program said {given}.",
                cue.hint,
            )
    return output
