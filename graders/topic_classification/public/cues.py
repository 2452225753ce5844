"""Made-up data sets in which one rule of the handout decides each answer, whatever the model.

Every text starts with the same word. A *cue* follows it in many training articles of one topic, and the
commonest topic has no cue. So a test article gets the cue's topic if it shares a word with the cue, and the
commonest topic if not.
"""

import itertools
import string
from typing import NamedTuple

from fairmark import fail

from .running import LOST_ROWS, TOPICS, classify

ARTICLES = 400
WITH_A_CUE = 288
JUNK = [mark for mark in string.punctuation if mark not in "#@_$%"] + list("£’“—")


class Cue(NamedTuple):
    text: str
    alike: list[str]  # texts that share a word with it
    unlike: list[str]  # texts that share none
    hint: str


def invented_words(rng):
    """Distinct words, which no stop list holds and no stemmer changes."""
    parts = ["bdgkmnptvz", "aeiou", "bdgkmnptvz", "aeiou", "bdgkmnptvz", "aou", "kpz"]
    for number in rng.choice(10 * 5 * 10 * 5 * 10 * 3 * 3, 13_000, replace=False).tolist():
        word = ""
        for letters in parts:
            number, place = divmod(number, len(letters))
            word += letters[place]
        yield word


def plain(words):
    hint = "Train on the first file, and classify the text of the second. Its topic field means nothing."
    return [Cue(word, [word], [next(words)], hint) for word in itertools.islice(words, 8)]


def quotes(words):
    return [cue._replace(hint=f"{cue.hint} {LOST_ROWS}") for cue in plain(words)]


def case(words):
    hint = "Keep the case of letters. CountVectorizer makes them lower case unless you pass lowercase=False."
    small, title, large = next(words), next(words).title(), next(words).upper()
    return [
        Cue(word, [word], [word.swapcase(), word[0].swapcase() + word[1:]], hint)
        for word in (small, title, large)
    ]


def urls(words):
    hint = (
        "Replace the whole of every URL, http or https, wherever it stands, and nothing beyond it. "
        "Do so before you delete junk."
    )
    host, path, before, after, between = itertools.islice(words, 5)
    short, long = f"http://www.{next(words)}.com", f"https://{host}.org/{next(words)}/{path}"
    first, second = (f"http://{next(words)}.com/{next(words)}.html" for _ in range(2))
    return [
        Cue(short, [], [short], hint),
        Cue(long, [], [long, host, path], hint),
        Cue(f"{first} {second}", [], [second, f"{second} {first}"], hint),
        Cue(f"{before} {short}", [before, f"{before} {long}", f"{before}:{long}"], [], hint),
        Cue(f"{long} {after}", [after, f"{short} {after}"], [], hint),
        Cue(between, [f"{first} {between} {second}"], [], hint),
    ]


def junk(words):
    hint = (
        "Delete every character but spaces, letters, digits and # @ _ $ %, in both files, and put nothing in "
        "its place. In a pattern, A-z is not A-Z: it takes in some junk."
    )
    word, left, right = itertools.islice(words, 3)
    # A full stop between letters could be taken for a web address, so it goes between digits.
    spellings = [word[:3] + mark + word[3:] for mark in JUNK if mark != "."]
    return [
        Cue(word, [*spellings, f"({word}).", f"{word[:2]}--{word[2:5]}'{word[5:]}"], [], hint),
        Cue(f"{left}-{right},", [left + right], [left, right], hint),
        Cue("27.50", ["2750", "2,750"], ["27", "50"], hint),
    ]


def symbols(words):
    hint = (
        "Digits and # @ $ % belong to a word, at either end or inside. CountVectorizer's own token_pattern "
        "drops the symbols, and so does \\b."
    )
    cues = [Cue("4096", ["4096"], ["4097"], hint)]
    for symbol in "#@$%":
        first, last = next(words), next(words)
        spellings = {symbol + first: [first], last + symbol: [last], f"8{symbol}": []}
        spellings[f"{first[:3]}{symbol}{last[3:]}"] = [first[:3], first[:3] + last[3:]]
        cues += [Cue(word, [word], unlike, hint) for word, unlike in spellings.items()]
    return cues


def underscore(words):
    hint = "The underscore is one of the five symbols that belong to a word."
    left, right = next(words), next(words)
    return [Cue(f"{left}_{right}", [f"{left}_{right}"], [left + right, left, right], hint)]


def every_word(words):
    length = "A word has two or more characters, counted after the junk is deleted."
    as_written = "The standard models neither stem words nor drop stop words."
    word = next(words)
    return [
        Cue("q 7 $ x.", [], ["q", "7", "$", "x."], length),
        Cue(word[:2], [word[:2]], [], length),
        Cue("the", ["the"], [], as_written),
        Cue("walking", ["walking"], ["walked", "walk"], as_written),
    ]


def try_cues(student, task, rng, *rules, in_order=True):
    """Fails at the first test article with the wrong topic. Gives the program's output."""
    words = invented_words(rng)
    opening = next(words)
    commonest, *others = (TOPICS[n] for n in rng.permutation(5))
    cues = list(zip([cue for rule in rules for cue in rule(words)], itertools.cycle(others)))
    repeats = WITH_A_CUE // 4 // -(-len(cues) // 4)  # no topic comes near the commonest
    training = [(f"{opening} {cue.text}", topic) for cue, topic in cues for _ in range(repeats)]
    training += [(opening, commonest)] * (ARTICLES - len(training))
    training = [training[n] for n in rng.permutation(ARTICLES)]
    probes = [(text, topic, cue, topic) for cue, topic in cues for text in cue.alike]
    probes += [(text, commonest, cue, topic) for cue, topic in cues for text in cue.unlike]
    probes = [probes[n] for n in rng.permutation(len(probes))]
    texts = [f"{opening} {text}" for text, *_ in probes]
    if quotes in rules:
        # A reader that honours quotes takes all that lies between two of them for one text.
        quoted = [row for row in training if row[1] == others[0]]
        rest = [row for row in training if row[1] != others[0]][2:]
        training = [rest[0], (f'"{opening}', commonest), *quoted, (f'{opening}"', commonest), *rest[1:]]
        texts[1], texts[-2] = '"' + texts[1], texts[-2] + '"'

    output = classify(student, task, training, texts, rng, in_order)
    for (text, right, cue, topic), given in zip(probes, output.topics, strict=True):
        if given != right:
            shares = "shares a word with it" if right == topic else "shares no word with it"
            fail(
                f"In training, {cue.text!r} was only in {topic} articles, and most others were {commonest}. "
                f"The test text {text!r} {shares}, so its topic is {right}, but the program said {given}.",
                cue.hint,
            )
    return output
