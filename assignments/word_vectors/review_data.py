"""Read the reviews, tokenise them and build the vocabulary. Provided: the marker uses its own copy."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

Vocab = dict[str, list[int]]  # word: [id, count]

CLASSES = ("positive", "negative")  # class 0 and class 1
MIN_COUNT = 3
MAX_WORDS = 10_000  # keeps a dense vector for every review within a laptop's memory
# Negations ("no", "not", "nor") are kept: they carry sentiment.
STOP_WORDS = frozenset(
    """a about after again all am an and any are as at be because been before being between both but by can
    d did do does doing down during each for from had has have having he her here hers herself him himself
    his how i if in into is it its itself ll m me my myself of on once or other our ours out over own re s
    she so some such t than that the their theirs them themselves then there these they this those through
    to under until up ve was we were what when where which while who whom why will with would you your
    yours yourself""".split()  # noqa: SIM905
)


class DataError(Exception):
    """A data file that cannot be used. The message names the file and, if there is one, the line."""


def tokenise(text: str) -> list[str]:
    """The lower-case words of a review, without stop words or IMDb's `<br />` tags."""
    words = re.findall(r"[^\W_]+", re.sub(r"<br\s*/?>", " ", text.lower()))
    return [word for word in words if word not in STOP_WORDS]


def build_vocab(sentences: Iterable[list[str]]) -> Vocab:
    """The commonest words, with ids from 0 in the order of the dictionary."""
    counts = Counter(word for sentence in sentences for word in sentence)
    common = [(word, count) for word, count in counts.most_common(MAX_WORDS) if count >= MIN_COUNT]
    return {word: [word_id, count] for word_id, (word, count) in enumerate(common)}


def read_lines(path: str | Path) -> list[tuple[int, str]]:
    """The lines of a file that are not blank, each with its number."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DataError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None
    # Not splitlines(), which also breaks at characters that reviews contain, such as U+0085.
    return [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def read_labels(path: str | Path) -> list[int]:
    """The class that each line names."""
    labels = []
    for number, line in read_lines(path):
        name = line.strip("\"' ").lower()
        if name not in CLASSES:
            raise DataError(f"{path}:{number}: expected 'positive' or 'negative', not {line[:40]!r}")
        labels.append(CLASSES.index(name))
    return labels


def read_reviews(review_file: str | Path, label_file: str | Path) -> list[tuple[list[str], int]]:
    """The tokens and the class of each review."""
    reviews, labels = read_lines(review_file), read_labels(label_file)
    if len(reviews) != len(labels):
        raise DataError(
            f"{review_file} has {len(reviews)} reviews but {label_file} has {len(labels)} labels; "
            "each needs one line for each review"
        )
    for label, name in enumerate(CLASSES):
        if label not in labels:
            raise DataError(f"{label_file} has no {name} review")
    return [(tokenise(text), label) for (_, text), label in zip(reviews, labels, strict=True)]
