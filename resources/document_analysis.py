"""Data for document_analysis: labelled reviews, unlabelled reviews and names.

Students get all of it. The hidden checks draw their own reviews and names from the course's seed.
"""

import csv
import json
import random
from pathlib import Path

from fairmark.data import MissingSource

from .records import Review
from .sources import Sources
from .synthetic import SyntheticSources


def sample(out: Path, seed: int) -> None:
    """Small enough for each of the handout's commands to take under a minute."""
    fixed = SyntheticSources(0)
    reviews = fixed.reviews(3000)
    _write(out, reviews[:2000], reviews[2000:], fixed.names(5000))


def prepare(sources: Sources, out: Path) -> None:
    reviews, names = sources.reviews(), sources.names()
    random.Random(0).shuffle(reviews)  # so that the start of a file is a fair sample of it
    labelled = [review for review in reviews if review.label != "unsup"]
    unlabelled = [review for review in reviews if review.label == "unsup"]
    if {review.label for review in labelled} != {"pos", "neg"}:
        raise MissingSource("the reviews need both labels, pos and neg")
    if not unlabelled:
        raise MissingSource("no unlabelled reviews, which are files such as train/unsup/0_0.txt")
    _write(out, labelled, unlabelled, names)


def _write(out: Path, labelled: list[Review], unlabelled: list[Review], names: list[str]) -> None:
    folder = out / "public" / "data"
    folder.mkdir(parents=True)
    for kind, reviews, columns in [
        ("labelled", labelled, ["text", "label"]),
        ("unlabelled", unlabelled, ["text"]),
    ]:
        with (folder / f"movie_reviews_{kind}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
            writer.writeheader()
            writer.writerows(
                {"text": " ".join(review.text.split()), "label": review.label}
                for review in reviews
                if review.text.strip()
            )
    (folder / "names_small.json").write_text(json.dumps(names, indent=0) + "\n", "utf-8", newline="\n")
