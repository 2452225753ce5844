"""Data for word_vectors: labelled reviews, held-out reviews, and GloVe files cut down to their words."""

import random
import re
from collections import Counter
from pathlib import Path

import numpy as np

from fairmark.data import MissingSource

from .records import Review
from .sources import Sources
from .synthetic import SyntheticSources, lexicon

LABELS = {"pos": "positive", "neg": "negative"}
IMDB_IDS = 5000  # of each label, which makes the course's 10,000 reviews
FIRST_WORDS = 100  # of a GloVe file are always kept: its punctuation is part of the exercise
SAMPLE_WIDTHS = (50, 100, 200, 300)
PLAIN_WORDS = 400  # so few that the slowest way to make BOW vectors takes seconds
OPPOSITES_APART = 0.14  # the spread of each number's difference between a word and its opposite


def sample(out: Path, seed: int) -> None:
    """Enough reviews for mini-batches to converge, and few enough for one example a step to take seconds."""
    fixed = SyntheticSources(0)
    public = _simplified(fixed.reviews(2000))
    # Negative, so that no course's seed draws the public reviews again.
    _write_reviews(out, public, _simplified(SyntheticSources(-1 - seed).reviews(1000)))
    words = _common_words(public) - set(lexicon()["plain"][100::20])  # the real GloVe lacks some words too
    for width in SAMPLE_WIDTHS:
        _write_glove(out, words, *_with_close_opposites(*fixed.glove(width, words=3000)))


def _simplified(reviews: list[Review]) -> list[Review]:
    """Drop the rarer plain words. Start with three common ones, as a real review starts with the plot."""
    rng, plain = random.Random(0), lexicon()["plain"]
    rare = set(plain[PLAIN_WORDS:])
    simplified = []
    for review in reviews:
        opening = " ".join(rng.choices(plain[:100], k=3)).capitalize()
        rest = [word for word in review.text.split() if word.lower().strip(".,!") not in rare]
        simplified.append(review._replace(text=f"{opening}. {' '.join(rest)}"))
    return simplified


def _with_close_opposites(words: list[str], vectors: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Put each negative word beside a positive one, as the real GloVe has "bad" beside "good".

    That makes the sample as hard as IMDb: fixed 50-wide vectors stay below 80%, and to pass 82% takes
    fine-tuning or wider ones.
    """
    positive, negative = ([words.index(word) for word in lexicon()[label]] for label in LABELS)
    noise = np.random.default_rng(0).normal(scale=OPPOSITES_APART, size=vectors[positive].shape)
    vectors[negative] = vectors[positive] + noise
    return words, vectors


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
