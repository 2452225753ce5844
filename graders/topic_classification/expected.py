"""The public check on the course's articles: its two files, and the standard models' answers."""

import itertools
import re
from collections import Counter

from assignments.topic_classification.topics import words
from fairmark.course.dataset import DataSet

from . import standard
from .public.running import TRAINING, read_rows

ORDINARY_URL = re.compile(r"https?://[a-z.]+(/[A-Za-z0-9]+)*")
# Right programs differ over letters beyond ASCII and over other addresses. The underscore has its own check.
DOUBTFUL = re.compile(r"[^ -~£€‘’“”–—…]|_|http|www|://|\w\.[a-z]{2}", re.IGNORECASE)
EXCERPT = 10  # words: a whole article is so easy to place that a fault seldom shows
MOST_WORDS = 1000


def news(data: DataSet):
    rows = [(_beyond_doubt(text), topic) for text, topic in read_rows(data.public / "articles.tsv")]
    training = _without_a_tie(rows[:TRAINING])
    texts = [text for text, _ in rows[TRAINING:]]
    texts += [" ".join(text.split()[:EXCERPT]) for text in texts]
    readings = {task: standard.readings(task, training, texts) for task in standard.PROGRAMS}
    return {"as written": (training, texts), "plain": _respelt(training, texts), "readings": readings}


def _respelt(training, texts):
    """The same words in plain letters. They sort as before, so every model gives the same answers."""
    vocabulary = sorted({word for text in [*dict(training), *texts] for word in words(text)})
    spellings = ("".join(letters) + "k" for letters in itertools.product("bcdfghjklmnpqrtvwxz", repeat=4))
    plain = dict(zip(vocabulary, spellings, strict=False))

    def respell(text):
        return " ".join(plain[word] for word in words(text)) or "-"

    return [(respell(text), topic) for text, topic in training], [respell(text) for text in texts]


def _beyond_doubt(text):
    kept = [piece for piece in text.split() if ORDINARY_URL.fullmatch(piece) or not DOUBTFUL.search(piece)]
    return " ".join(kept) or "-"


def _without_a_tie(training):
    """Use some words once more, so that the 1,000th is more frequent than the next."""
    found = [words(text) for text, _ in training]
    ranking = Counter(word for each in found for word in each).most_common(MOST_WORDS)
    tied = {word for word, count in ranking if count == ranking[-1][1]}
    rows = []
    for (text, topic), own in zip(training, found, strict=True):
        rows.append((" ".join([text, *sorted(tied.intersection(own))]), topic))
        tied.difference_update(own)
    return rows
