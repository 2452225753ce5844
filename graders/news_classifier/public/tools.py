"""Inputs and comparisons that several checks share."""

import numpy as np

from fairmark import check, fail

WIDTH = 50
TRAINING, TESTING = "TRAINING", "TESTING"

# For each task, the checks of the constructors, getters and setters that it uses.
GLOVE = ["glove_constructor", "get_vocabulary", "get_vector"]
ARTICLE = ["news_constructor", "makes_article"]
USES = {
    "4.2": ["news_constructor", "get_news_title", "get_news_content", "get_news_type", "get_news_label"],
    "5.2": ARTICLE,
    "5.3": [*ARTICLE, "get_news_content"],
    "5.4": [*ARTICLE, *GLOVE],
    "6.1": GLOVE,
    "6.2": [*ARTICLE, *GLOVE],
    "6.3": ARTICLE,
    "6.4": [*ARTICLE, "get_news_type", "get_news_label"],
    "6.5": [*ARTICLE, "get_news_type", "get_news_label", "set_news_label"],
    "6.6": [*ARTICLE, "get_news_type", "get_news_label", "get_news_title"],
}


def task_check(task, *, requires=(), after=(), **options):
    """As `check`, for a task that uses the classes of Tasks 1 and 2.

    It is blocked while their constructors fail. The `probes` fixture stands in for anything else that does.
    """
    constructors = [name for name in USES[task] if name.endswith("_constructor")]
    others = [name for name in USES[task] if name not in constructors]
    return check(task, requires=[*constructors, *requires], after=[*others, *after], **options)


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
    if not isinstance(value, list | tuple | np.ndarray):
        fail(f"Expected {what} to be a list, but got {value!r:.200}.")
    return list(value)


def expect_new_list(student, function, *args):
    first, second = student.hold(function, *args), student.hold(function, *args)
    if student.type_name(first) != "list":
        fail(f"Expected a list, but got a {student.type_name(first)}.", "The result must be a list.")
    if first == second:
        fail("Two calls returned the very same list, so the second changes what the first gave.")


def expect_line(printed, line, times, when):
    """One of the three *** lines, to the letter, whatever else is printed around it."""
    count = printed.splitlines().count(line)
    if count != times:
        wanted = {0: "not to be printed", 1: "once"}.get(times, f"{times} times")
        fail(f"Expected the line {line} {wanted} {when}, but found it {count} times in {printed!r:.300}.")
