"""Running one of the four programs on a training file and a test file, and reading what it prints."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

from fairmark import check, expect_text, fail

from .hints import FORMAT, QUOTES

TOPICS = ("business", "entertainment", "politics", "sport", "tech")
TRAINING = 800  # of the 1,000 articles
ANSWER = re.compile(rf"^[ \t]*(\d+)[ \t]+({'|'.join(TOPICS)})[ \t\r]*$", re.MULTILINE)


def each_model(*tasks, requires=("runs",), **options):
    """Parametrise a test by `task`, with a check for each of `tasks`: by default, all three standard models.

    `requires` names checks of the same program, so "runs" stands for dt_runs, bnb_runs or mnb_runs.
    """
    cases = [
        pytest.param(task, marks=check(task, requires=[f"{task.lower()}_{n}" for n in requires], **options))
        for task in tasks or ("DT", "BNB", "MNB")
    ]
    return pytest.mark.parametrize("task", cases)


class Output(NamedTuple):
    printed: str  # less its last newline, which a program may leave out
    tidy: str  # its answers and nothing else
    topics: list[str]

    def expect_tidy(self):
        expect_text(self.printed, self.tidy, hint=FORMAT)


@cache
def read_rows(path):
    """The (text, topic) pairs of one of the course's own files."""
    return [tuple(line.split("\t")[1:]) for line in path.read_text(encoding="utf-8").splitlines()]


def classify(student, task, training, texts, rng, in_order=True):
    """Train on (text, topic) pairs, and get a topic for each of `texts`.

    Stray lines and spaces are passed over here, so that they cost only the checks of the format.
    """
    numbers = [str(n) for n in 10_000 + np.cumsum(rng.integers(1, 10, len(training) + len(texts)))]
    if not in_order:
        rng.shuffle(numbers)
    test = [(text, TOPICS[n]) for text, n in zip(texts, rng.integers(5, size=len(texts)), strict=True)]
    lines = [f"{n}\t{text}\t{topic}\n" for n, (text, topic) in zip(numbers, [*training, *test], strict=True)]
    files = [f"{name}_{rng.integers(100, 1000)}.tsv" for name in ("known", "new")]
    student.write(files[0], "".join(lines[: len(training)]))
    student.write(files[1], "".join(lines[len(training) :]))
    printed = student.run(f"{task}_classifier.py", *files).stdout

    numbers = numbers[len(training) :]
    answers = ANSWER.findall(printed)
    if not printed.strip():
        fail("The program printed nothing.", "Print the answers to standard output; do not write a file.")
    if not answers:
        first = printed.strip().splitlines()[0][:80]
        fail(f"No line is an answer such as '{numbers[0]} sport'. The first is {first!r}.", FORMAT)
    if len(answers) != len(texts):
        fail(f"The test file has {len(texts)} articles, but {len(answers)} answers were printed.", QUOTES)
    for place, (number, (given, _)) in enumerate(zip(numbers, answers, strict=True), 1):
        if given != number:
            fail(
                f"Line {place} of the test file has the number {number}, but its answer has {given}.",
                "Print each article's own number, from the first field, in the order of the test file.",
            )
    tidy = "\n".join(map(" ".join, answers))
    return Output(printed.replace("\r\n", "\n").removesuffix("\n"), tidy, [topic for _, topic in answers])


def closest(topics, readings):
    """Where `topics` differs from the reading that it is nearest, and that reading.

    A reading lists the topics that are right for each test article: more than one where the model is tied.
    """
    misses = [[n for n, topic in enumerate(topics) if topic not in reading[n]] for reading in readings]
    return min(zip(misses, readings, strict=True), key=lambda pair: len(pair[0]))
