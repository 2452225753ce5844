"""Readers for each kind of real data file. A malformed file gives a UserError that names the place."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from fairmark.data.shelf import members, reading, text_lines
from fairmark.errors import UserError
from fairmark.sheets import read_sheet

from .records import LONGEST_NAME, Article, Review

ARTICLE_FIELDS = {
    "title": ("title", "headline"),
    "topic": ("topic", "category", "label"),
    "text": ("text", "content", "body"),
    "summary": ("summary",),
}
OPENING_WORDS = (15, 150)  # the least and most of an article that stand in for its summary
GLOVE_BATCH = 10_000


def read_glove(path: Path, member: str, width: int) -> tuple[list[str], np.ndarray]:
    words: list[str] = []
    batches: list[np.ndarray] = []
    pending: dict[int, str] = {}  # the numbers of each line that is not yet parsed
    with reading(path):
        files = members(path)
        for number, line in enumerate(text_lines(next(file for name, file in files if name == member)), 1):
            word, _, numbers = line.replace("\t", " ").strip(" \n").partition(" ")
            word2vec_header = not words and word.isdecimal() and numbers == str(width)
            if word and not word2vec_header:
                words.append(word)
                pending[number] = numbers
            if len(pending) == GLOVE_BATCH:
                batches.append(_parse_vectors(pending, width, path))
                pending = {}
    if not words:
        raise UserError(f"{path} has no word vectors")
    return words, np.concatenate(batches + ([_parse_vectors(pending, width, path)] if pending else []))


def _parse_vectors(lines: dict[int, str], width: int, path: Path) -> np.ndarray:
    try:
        vectors = np.loadtxt([line or "?" for line in lines.values()], np.float32, comments=None, ndmin=2)
        if vectors.shape == (len(lines), width) and np.isfinite(vectors).all():
            return vectors
    except ValueError:
        pass
    if len(lines) == 1:
        raise UserError(f"{path}:{min(lines)}: expected a word and {width} numbers")
    return np.concatenate([_parse_vectors({n: line}, width, path) for n, line in lines.items()])


def read_reviews(path: Path) -> list[Review]:
    pattern = re.compile(r"(?:^|/)(train|test)/(pos|neg|unsup)/(\d+)_\d+\.txt$")
    with reading(path):
        reviews = [
            Review(int(match[3]), match[1], match[2], file.read().decode("utf-8-sig"))
            for name, file in members(path)
            if (match := pattern.search(name))
        ]
    if not reviews:
        raise UserError(f"{path} has no reviews, which are files such as train/pos/0_9.txt")
    return sorted(reviews)


def read_bbc(path: Path) -> list[Article]:
    """`<topic>/NNN.txt`, with the title on the first line."""
    articles = {}
    with reading(path):
        for name, file in members(path):
            if match := re.search(r"([^/]+)/\d+\.txt$", name):
                # The publisher's archive has one byte that is not UTF-8.
                title, _, text = _tidy(file.read().decode("utf-8-sig", "replace")).partition("\n")
                row = {"title": title, "topic": match[1], "text": text}
                articles[match[0]] = _article(row, f"{path}: {name}")
    if not articles:
        raise UserError(f"{path} has no articles, which are files such as bbc/sport/001.txt")
    return [articles[name] for name in sorted(articles)]


def read_articles(path: Path) -> list[Article]:
    articles = [_article(row, place) for place, row in _records(path, ARTICLE_FIELDS, optional="summary")]
    if not articles:
        raise UserError(f"{path} has no articles")
    return articles


def without_repeats(articles: list[Article]) -> list[Article]:
    """Keep the first copy of each text, so that none is in both a training set and a test set."""
    first: dict[str, Article] = {}
    for article in articles:
        first.setdefault(" ".join(article.text.casefold().split()), article)
    return list(first.values())


def _article(row: Any, place: str) -> Article:
    fields = _fields(row, ARTICLE_FIELDS, place, optional="summary")
    title, topic, summary = (" ".join(fields[name].split()) for name in ("title", "topic", "summary"))
    return Article(title, topic.lower(), fields["text"], summary or _opening(fields["text"]))


def _opening(text: str) -> str:
    least, most = OPENING_WORDS
    words: list[str] = []
    for paragraph in text.split("\n"):
        words += paragraph.split()
        if len(words) >= least:
            break
    return " ".join(words[:most])


def read_names(path: Path) -> list[str]:
    if ".txt" in path.name.lower():
        return [line for line in _text_of(path).split("\n") if line.strip()]
    fields = {"name": ("name", "names", "full name")}
    return [
        row if isinstance(row, str) else _fields(row, fields, place)["name"]
        for place, row in _records(path, fields)
    ]


def spellable(names: list[str]) -> list[str]:
    """The distinct names that, without their accents, fit the name generator's alphabet and length."""
    decomposed = (unicodedata.normalize("NFKD", " ".join(name.split())) for name in names)
    plain = ("".join(char for char in name if not unicodedata.combining(char)) for name in decomposed)
    return [name for name in dict.fromkeys(plain) if re.fullmatch(f"[A-Za-z0-9 ]{{1,{LONGEST_NAME}}}", name)]


def _records(
    path: Path, fields: Mapping[str, tuple[str, ...]], optional: str = ""
) -> Iterator[tuple[str, Any]]:
    """The rows of a sheet, the items of a JSON list or the values of JSON Lines, each with its place."""
    if path.suffix.lower() in (".csv", ".tsv"):
        sheet = read_sheet(path, *(names for field, names in fields.items() if field != optional))
        for row in sheet.rows:
            yield f"{path}, row {row.number}", {field: row[names] for field, names in fields.items()}
        return
    text = _text_of(path)
    try:
        if text.lstrip().startswith("["):
            before = 0
            yield from ((f"{path}: item {n}", item) for n, item in enumerate(json.loads(text), 1))
        else:
            for before, line in enumerate(text.split("\n")):
                if line.strip():
                    yield f"{path}:{before + 1}", json.loads(line)
    except json.JSONDecodeError as error:
        problem = f"expected a JSON list, or one JSON value a line ({error.msg})"
        raise UserError(f"{path}:{before + error.lineno}: {problem}") from None


def _fields(
    row: Any, fields: Mapping[str, tuple[str, ...]], place: str, optional: str = ""
) -> dict[str, str]:
    """The text of each field, under the first of its names that the row has, in any letter case."""
    given = {key.strip().lower(): value for key, value in row.items()} if isinstance(row, dict) else {}
    texts = {}
    for field, names in fields.items():
        value = next((given[name] for name in names if given.get(name) is not None), "")
        if isinstance(value, list | dict):
            raise UserError(f"{place}: the {field} is not text")
        texts[field] = _tidy(str(value))
        if not texts[field] and field != optional:
            raise UserError(f"{place}: there is no {field}")
    return texts


def _text_of(path: Path) -> str:
    with reading(path):
        return "\n".join(text_lines(file).read() for _, file in members(path))


def _tidy(text: str) -> str:
    """One kind of line end, and no half of a surrogate pair, which JSON can spell but UTF-8 cannot."""
    return text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace").decode().strip()
