"""Running one of the four programs on a training file and a test file, and reading what it prints."""

import contextlib
import re
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

from fairmark import check, expect_text, fail

TOPICS = ("business", "entertainment", "politics", "sport", "tech")
TRAINING = 800  # of the 1,000 articles
FILES = ("training.tsv", "test.tsv")
ANSWER = re.compile(rf"\W*(?:([\d.]+)\W+)?({'|'.join(TOPICS)})\W*", re.IGNORECASE)


def each_model(*tasks, requires=("runs",), after=(), **options):
    """Parametrise a test by `task`, with a check for each of `tasks`: by default, all three standard models.

    `requires` and `after` name checks of the same program: "runs" stands for dt_runs, bnb_runs or mnb_runs.
    """
    cases = []
    for task in tasks or ("DT", "BNB", "MNB"):
        required, earlier = ([f"{task.lower()}_{name}" for name in names] for names in (requires, after))
        cases.append(pytest.param(task, marks=check(task, requires=required, after=earlier, **options)))
    return pytest.mark.parametrize("task", cases)


class Output(NamedTuple):
    printed: str
    numbers: list[str]  # of the test articles
    topics: list[str]  # that the program gave them
    skips_first_line: bool

    def expect_tidy(self):
        if not self.printed.strip():
            fail("The program printed nothing.", "Print the answers to standard output, not to a file.")
        tidy = "\n".join(f"{number} {topic}" for number, topic in zip(self.numbers, self.topics, strict=True))
        expect_text(self.printed.replace("\r\n", "\n").removesuffix("\n"), tidy)

    def expect_first_line_read(self):
        if self.skips_first_line:
            fail("The first test article got no answer.", "The files have no header line.")


@cache
def read_rows(path):
    """The (text, topic) pairs of one of the course's own files."""
    return [tuple(line.split("\t")[1:]) for line in path.read_text(encoding="utf-8").splitlines()]


def classify(student, task, training, texts, rng, *, files=FILES, in_order=True, test_topics=TOPICS):
    """Train on (text, topic) pairs, and get a topic for each of `texts`.

    The layout of the answers, and a first line taken for a header, have checks of their own. They are
    passed over here, so that they cost nothing more.
    """
    numbers = [str(n) for n in 10_000 + np.cumsum(rng.integers(1, 10, len(training) + len(texts)))]
    if not in_order:
        rng.shuffle(numbers)
    test = zip(texts, rng.choice(test_topics, len(texts)), strict=True)
    lines = [f"{n}\t{text}\t{topic}\n" for n, (text, topic) in zip(numbers, [*training, *test], strict=True)]
    contents, numbers = (lines[: len(training)], lines[len(training) :]), numbers[len(training) :]

    printed, answers = _run(student, task, files, contents)
    skips_first_line = len(answers) == len(texts) - 1 and all(number != numbers[0] for number, _ in answers)
    if skips_first_line:
        printed, answers = _run(student, task, files, [part[:1] + part for part in contents])
    if not answers:
        fail(f"No line of the output is an answer such as '{numbers[0]} sport': {printed[:80]!r}.")
    if len(answers) != len(texts):
        fail(f"The test file has {len(texts)} articles, but {len(answers)} answers were printed.")
    return Output(printed, numbers, [topic.lower() for _, topic in answers], skips_first_line)


def _run(student, task, files, contents):
    """What the program prints, and its (number, topic) answers, even if it writes them to output.txt."""
    for name, lines in zip(files, contents, strict=True):
        student.write(name, "".join(lines))
    printed = student.run(f"{task}_classifier.py", *files).stdout
    answers = _answers_in(printed)
    if not answers and "output.txt" in student.listdir():
        answers = _answers_in(student.read("output.txt").decode(errors="replace"))
        student.remove("output.txt")
    return printed, answers


def _answers_in(text):
    return [found.groups() for line in text.splitlines() if (found := ANSWER.fullmatch(line[:200]))]


@contextlib.contextmanager
def review_of_timeout(marking):
    """A model of the student's own may be right and still run out of time, so a person should look."""
    try:
        yield
    except BaseException as error:
        if getattr(error, "outcome", "") == "timeout":
            marking.review("my_classifier.py ran out of time. It may be a slow model, or an endless loop.")
        raise


def closest(topics, readings):
    """Where `topics` differs from the reading that it is nearest, and that reading.

    A reading lists the topics that are right for each test article: more than one where the model is tied.
    """
    misses = [[n for n, topic in enumerate(topics) if topic not in reading[n]] for reading in readings]
    return min(zip(misses, readings, strict=True), key=lambda pair: len(pair[0]))
