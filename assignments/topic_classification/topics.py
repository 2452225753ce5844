"""What the four programs share: reading articles, finding their words, and the command line."""

import re
import sys
from pathlib import Path
from typing import NamedTuple

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import Pipeline

TOPICS = ("business", "entertainment", "politics", "sport", "tech")


class Articles(NamedTuple):
    numbers: list[str]
    texts: list[str]
    topics: list[str]


def read_articles(path: str | Path, labelled: bool = True) -> Articles:
    """Read a .tsv file. Unless `labelled`, the topic field may hold anything, or be left out."""
    articles = Articles([], [], [])
    # Quotes mean nothing in this format, so we split at tabs ourselves: a CSV reader would take a text
    # that opens with a quote to run on into the next articles. A byte that is not UTF-8 is only more junk.
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        for line_number, line in enumerate(file, 1):
            if not line.strip():
                continue
            number, *fields = (field.strip() for field in line.split("\t"))
            place = f"{path}, line {line_number}"
            if not fields or any(fields[2:]):
                found = len(fields) + 1
                raise ValueError(
                    f"{place}: expected 3 tab-separated fields (number, text, topic), not {found}"
                )
            if not number.isdecimal():
                raise ValueError(
                    f"{place}: {number[:40]!r} is not an instance number (the format has no header)"
                )
            topic = fields[1].lower() if len(fields) > 1 else ""
            if labelled and topic not in TOPICS:
                raise ValueError(f"{place}: the topic {topic[:40]!r} is none of {', '.join(TOPICS)}")
            articles.numbers.append(number)
            articles.texts.append(fields[0])
            articles.topics.append(topic)
    if labelled and not articles.numbers:
        raise ValueError(f"{path} has no articles")
    return articles


# BEGIN SOLUTION DT BNB MNB
URL = re.compile(r"https?://\S+")
JUNK = re.compile(r"[^A-Za-z0-9#@_$%\s]+")


def words(text: str) -> list[str]:
    """URLs go first: once their punctuation is deleted, they look like any other word."""
    text = JUNK.sub("", URL.sub(" ", text))
    return [word for word in text.split() if len(word) >= 2]


def word_counter(most_words: int | None = None) -> CountVectorizer:
    """Turns texts into a sparse (articles, vocabulary) matrix of counts."""
    return CountVectorizer(tokenizer=words, token_pattern=None, lowercase=False, max_features=most_words)


def classify(model: Pipeline, training_file: str, test_file: str) -> None:
    training = read_articles(training_file)
    test = read_articles(test_file, labelled=False)
    model.fit(training.texts, training.topics)
    if test.texts:  # scikit-learn refuses to predict for no articles
        for number, topic in zip(test.numbers, model.predict(test.texts), strict=True):
            print(number, topic)


# END SOLUTION


def run(model: Pipeline) -> None:
    """Train on the first file of the command line, and print a topic for each article of the second."""
    if len(sys.argv) != 3:
        sys.exit(f"usage: python3 {Path(sys.argv[0]).name} TRAINING.tsv TEST.tsv")
    try:
        classify(model, sys.argv[1], sys.argv[2])
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
