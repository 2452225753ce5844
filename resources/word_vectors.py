"""Data for word_vectors: labelled reviews, held-out reviews, and GloVe files cut down to their words."""

import random
import re
from collections import Counter
from pathlib import Path

import numpy as np

from fairmark.data import MissingSource

from .records import Review
from .sources import Sources
from .synthetic import SyntheticSources

LABELS = {"pos": "positive", "neg": "negative"}
IMDB_IDS = 5000  # of each label, which makes the course's 10,000 reviews
FIRST_WORDS = 100  # of a GloVe file are always kept: its punctuation is part of the exercise
SAMPLE_WIDTHS = (50, 100, 200, 300)


def sample(out: Path, seed: int) -> None:
    """Enough reviews for mini-batches to converge, and few enough for one example a step to take seconds."""
    fixed = SyntheticSources(0)
    public = fixed.reviews(2000)
    # Negative, so that no course's seed draws the public reviews again.
    _write_reviews(out, public, SyntheticSources(-1 - seed).reviews(1000))
    words = _common_words(public)
    for width in SAMPLE_WIDTHS:
        _write_glove(out, words, *fixed.glove(width, words=3000))


def prepare(sources: Sources, out: Path) -> None:
    """A fifth of each label is held out, and never a text that occurs twice."""
    widths = sources.glove_widths()
    if 50 not in widths:
        raise MissingSource("no 50-d GloVe vectors, which run.py uses by default")
    reviews = [r for r in sources.reviews() if r.half == "train" and r.label in LABELS and r.id < IMDB_IDS]
    random.Random(0).shuffle(reviews)
    copies = Counter(_one_line(review.text) for review in reviews)
    held_out = []
    for label in LABELS:
        of_label = [review for review in reviews if review.label == label]
        if len(of_label) < 5:
            raise MissingSource(f"too few {LABELS[label]} training reviews with ids below {IMDB_IDS}")
        held_out += [r for r in of_label if copies[_one_line(r.text)] == 1][: len(of_label) // 5]
    taken = set(held_out)
    public = [review for review in reviews if review not in taken]
    _write_reviews(out, public, held_out)
    words = _common_words(public)
    for width in widths:
        _write_glove(out, words, *sources.glove(width))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _common_words(reviews: list[Review]) -> set[str]:
    """Every word that could be in run.py's vocabulary, whatever its stop words and its cap."""
    counts = Counter(word for review in reviews for word in re.findall(r"[^\W_]+", review.text.lower()))
    return {word for word, count in counts.items() if count > 2}


def _write_reviews(out: Path, public: list[Review], held_out: list[Review]) -> None:
    for folder, reviews in [(out / "public" / "data", public), (out / "hidden", held_out)]:
        _write_lines(folder / "reviews.txt", [_one_line(review.text) for review in reviews])
        _write_lines(folder / "labels.txt", [LABELS[review.label] for review in reviews])


def _write_glove(out: Path, wanted: set[str], words: list[str], vectors: np.ndarray) -> None:
    width = vectors.shape[1]
    rows = [row for row, word in enumerate(words) if row < FIRST_WORDS or word in wanted]
    lines = [words[row] + " %.5g" * width % tuple(vectors[row].tolist()) for row in rows]
    _write_lines(out / "public" / "glove" / f"glove.6B.{width}d.txt", lines)


def _write_lines(path: Path, lines: list[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8", newline="\n")
