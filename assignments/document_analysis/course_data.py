"""Read the assignment's data files. Provided: the marker uses its own copy."""

import csv
import io
import json
import re
import sys
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

Document = list[list[str]]  # the tokens of each sentence

LABELS = {"neg": 0, "pos": 1}


class DataError(Exception):
    """Data that cannot be used. The message names the file and, if there is one, the line."""


def split_sentences(text: str) -> list[str]:
    """Cut a review after each `.`, `!` or `?` that ends a word, and at IMDb's `<br />` tags."""
    return [sentence for sentence in re.split(r"(?<=[.!?])\s+|<br\s*/?>", text) if sentence.strip()]


def read_reviews(filename: str | Path) -> list[str]:
    """The `text` column of a CSV file."""
    return [text for _, (text,) in _read_columns(filename, ["text"])]


def read_labelled_reviews(filename: str | Path) -> tuple[list[str], list[int]]:
    """The `text` column of a CSV file, and its `label` column as 1 for `pos` and 0 for `neg`."""
    texts, labels = [], []
    for line, (text, label) in _read_columns(filename, ["text", "label"]):
        if label.lower() not in LABELS:
            raise DataError(f"{filename}:{line}: expected the label 'pos' or 'neg', not {label[:40]!r}")
        texts.append(text)
        labels.append(LABELS[label.lower()])
    return texts, labels


def read_names(filename: str | Path, alphabet: Collection[str]) -> list[str]:
    """The names in a JSON list, which must be spelt in `alphabet`. Blank ones are left out."""
    try:
        names = json.loads(_read_text(filename))
    except json.JSONDecodeError as error:
        raise DataError(f"{filename}:{error.lineno}: not JSON ({error.msg})") from None
    if not isinstance(names, list):
        raise DataError(f'{filename}: expected a list of names, such as ["Bec", "Siqi"]')
    for number, name in enumerate(names, 1):
        if not isinstance(name, str) or any(char not in alphabet for char in name):
            problem = f"expected a name in the vocabulary's characters, not {name!r:.40}"
            raise DataError(f"{filename}: item {number}: {problem}")
    return [name.strip() for name in names if name.strip()]


def run(main: Callable[[], None]) -> None:
    """Call a program's `main`, and report bad data in one line."""
    try:
        main()
    except DataError as error:
        sys.exit(f"{Path(sys.argv[0]).name}: {error}")


def _read_text(filename: str | Path) -> str:
    try:
        return Path(filename).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise DataError(f"cannot read {filename}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DataError(f"{filename}:{line}: not UTF-8 text; save the file as UTF-8") from None


def _read_columns(filename: str | Path, wanted: list[str]) -> list[tuple[int, list[str]]]:
    """The wanted cells of each row, with the line that the row starts on."""
    lines = io.StringIO(_read_text(filename)).readlines()  # splitlines() would also break at U+0085
    start, separator, header = _find_header(filename, lines, wanted)
    columns, rows = [header.index(name) for name in wanted], []
    for line, cells in _rows(filename, lines, start, separator):
        if any(cells[len(header) :]):
            raise DataError(
                f"{filename}:{line}: too many cells; put a text that holds {separator!r} in quotes"
            )
        cells += [""] * len(header)
        if empty := [header[column] for column in columns if not cells[column]]:
            raise DataError(f"{filename}:{line}: there is no {empty[0]}")
        rows.append((line, [cells[column] for column in columns]))
    if not rows:
        raise DataError(f"{filename} has no reviews")
    return rows


def _find_header(filename: str | Path, lines: list[str], wanted: list[str]) -> tuple[int, str, list[str]]:
    """The number of the first line that names the wanted columns, its separator, and all of its names."""
    for number, line in enumerate(lines[:20], 1):
        for separator in ",;\t":
            names = [name.strip('" \n').lower() for name in line.split(separator)]
            if set(wanted) <= set(names):
                return number, separator, names
    raise DataError(f"{filename}:1: expected a header row with {' and '.join(map(repr, wanted))}")


def _rows(
    filename: str | Path, lines: list[str], start: int, separator: str
) -> Iterator[tuple[int, list[str]]]:
    """The rows after line `start` that are not blank."""
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"{filename}:{line}: not CSV ({error}); look for an unmatched quote") from None
