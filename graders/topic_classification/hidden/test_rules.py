"""One check for each rule about files and words, so that a fault costs only its own."""

import string

from fairmark import expect_equal

from ..public import hints
from ..public.cues import Cue, expect_cues
from ..public.running import TOPICS, classify, each_model

JUNK = [mark for mark in string.punctuation + "£’“—" if mark not in "#@_$%"]


@each_model(
    weight=3,
    hint="The two files may have any names and lengths, and the test file's topic field may hold anything.",
)
def test_files(student, task, rng, words):
    """{task} takes any two files from the command line, and ignores the test file's topics"""
    texts = [f"today {word}" for word in words(5)]
    topics = [TOPICS[n] for n in rng.permutation(5)]
    # All but one of the topics come only after line 1,000.
    training = [(texts[0], topics[0])] * 1000 + list(zip(texts, topics, strict=True))[1:] * 50
    files = [f"{name}.tsv" for name in words(2)]
    expect_equal(classify(student, task, training, texts, rng, files=files, test_topics=["?"]).topics, topics)


@each_model(weight=3, hint=hints.CASE)
def test_case(student, task, rng, words):
    """{task} tells upper case from lower case"""
    a, b, c = words(3)
    cues = [
        Cue(a, [a], [a.title(), a.upper()]),
        Cue(b.title(), [b.title()], [b, b.upper()]),
        Cue(c.upper(), [c.upper()], [c, c.title()]),
    ]
    expect_cues(student, task, rng, cues)


@each_model(weight=3)
def test_urls(student, task, rng, words):
    """{task} treats a URL as a space"""
    site, host, folder, page, before, after, between = words(7)
    short, long = f"http://www.{site}.com", f"https://{host}.org/{folder}/{page}"
    first, second = ("http://{}.com/{}.html".format(*words(2)) for _ in range(2))
    cues = [
        Cue(short, [], [short], hints.WHOLE_URL),
        Cue(long, [], [long, host, page], hints.WHOLE_URL),
        Cue(f"{first} {second}", [], [second, f"{second} {first}"], hints.WHOLE_URL),
        Cue(f"{before} {short}", [before, f"{before} {long}", f"{before}:{long}"], [], hints.BESIDE_URL),
        Cue(f"{long} {after}", [after, f"{short} {after}"], [], hints.BESIDE_URL),
        Cue(between, [f"{first} {between} {second}"], [], hints.BESIDE_URL),
    ]
    expect_cues(student, task, rng, cues)


@each_model(weight=3, hint=hints.JUNK)
def test_junk(student, task, rng, words):
    """{task} deletes junk characters"""
    word, left, right = words(3)
    # A full stop between letters could be taken for a web address, so it goes between digits.
    spellings = [word[:3] + mark + word[3:] for mark in JUNK if mark != "."]
    cues = [
        Cue(word, [*spellings, f"({word}).", f"{word[:2]}--{word[2:5]}'{word[5:]}"]),
        Cue(f"{left}-{right},", [left + right], [left, right]),
        Cue("61.25", ["6125", "6,125"], ["61", "25"]),
    ]
    expect_cues(student, task, rng, cues)


@each_model(weight=3, hint=hints.SYMBOLS)
def test_symbols(student, task, rng, words):
    """{task} counts every word of two or more letters, digits or symbols"""
    short = words(1)[0][:2]
    cues = [
        Cue("4096", ["4096"], ["4097"]),
        Cue("k 3 % z.", [], ["k", "3", "%", "z."], hints.LENGTH),
        Cue(short, [short], [], hints.LENGTH),
        Cue("and", ["and"], [], hints.AS_WRITTEN),
        Cue("playing", ["playing"], ["played", "play"], hints.AS_WRITTEN),
    ]
    for symbol in "#@$%":
        a, b, left, right = words(4)
        cues += [
            Cue(symbol + a, [symbol + a], [a]),
            Cue(b + symbol, [b + symbol], [b]),
            Cue(f"8{symbol}", [f"8{symbol}"]),
            Cue(left + symbol + right, [left + symbol + right], [left, left + right]),
        ]
    expect_cues(student, task, rng, cues)


@each_model(hint="The underscore is one of the five symbols that belong to a word.")
def test_underscore(student, task, rng, words):
    """{task} keeps underscores"""
    left, right = words(2)
    word = f"{left}_{right}"
    expect_cues(student, task, rng, [Cue(word, [word], [left + right, left, right])])
