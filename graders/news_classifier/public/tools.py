"""Inputs and comparisons that several checks share."""

import contextlib

import numpy as np

from fairmark import fail

WIDTH = 50
TRAINING, TESTING = "TRAINING", "TESTING"

UNTIMED = "The time is within the limit, but the answer is wrong. Put the task's other checks right first."

# The constructors and getters that later checks cannot do without.
GLOVE = ["glove_constructor", "get_vocabulary", "get_vector"]
NEWS = ["news_constructor"]
TYPE_AND_LABEL = [*NEWS, "get_news_type", "get_news_label"]


def invent_words(rng, count):
    """Distinct words that are neither English nor stop words, in no order."""
    syllables = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aeiou"]
    numbers = rng.choice(len(syllables) ** 2, count, replace=False)
    return [f"{syllables[n // len(syllables)]}{syllables[n % len(syllables)]}k" for n in numbers]


def invent_titles(rng, count):
    words = invent_words(rng, 2 * count)
    return [f"{first.title()} meets {second}" for first, second in zip(words[::2], words[1::2], strict=True)]


def invent_vectors(rng, count, width=WIDTH):
    return rng.normal(scale=0.7, size=(count, width)).round(5)


def pick(rng, items, count):
    """`count` different items, in any order."""
    return [items[index] for index in rng.permutation(len(items))[:count]]


def shuffled(rng, items):
    return pick(rng, items, len(items))


def shown(data_type):
    """A DataType as `probes.plain` gives it."""
    return f"<DataType.{data_type}>"


def expect_list(value, what):
    if not isinstance(value, list):
        fail(f"Expected {what} to be a list, but got {value!r:.200}.")
    return value


def expect_new_list(student, function, *args):
    if student.hold(function, *args) == student.hold(function, *args):
        fail("Two calls returned the very same list, so the second changes what the first gave.")


@contextlib.contextmanager
def answer_of_a_timed_call():
    """The check's own hint is about speed, and would mislead."""
    try:
        yield
    except AssertionError as failure:
        fail(str(failure), UNTIMED)


def expect_line(printed, line, times, when):
    """One of the three *** lines, to the letter, whatever else is printed around it."""
    count = printed.splitlines().count(line)
    if count != times:
        wanted = {0: "not to be printed", 1: "once"}.get(times, f"{times} times")
        fail(f"Expected the line {line} {wanted} {when}, but found it {count} times in {printed!r:.300}.")


def padded(rows, size):
    return np.pad(rows, [(0, size - len(rows)), (0, 0)])
