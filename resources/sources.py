"""Real data, from the publishers' downloads or a user's own files."""

import json
import lzma
import re
import tarfile
import zipfile
from functools import cache
from pathlib import Path

import numpy as np

from fairmark.data import MissingSource

from .records import Article, Review

__all__ = ["Article", "Review", "Sources"]


class Sources:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.glove = cache(self.glove)
        self.articles = cache(self.articles)
        self.reviews = cache(self.reviews)

    def _find(self, pattern: str) -> Path:
        for path in self.folder.glob(pattern):
            return path
        raise MissingSource(f"no {pattern} in {self.folder}")

    def glove_widths(self) -> list[int]:
        with zipfile.ZipFile(self._find("glove.6B.zip")) as archive:
            return sorted(int(name.split(".")[2][:-1]) for name in archive.namelist())

    def glove(self, width: int = 50) -> tuple[list[str], np.ndarray]:
        with zipfile.ZipFile(self._find("glove.6B.zip")) as archive:
            lines = archive.read(f"glove.6B.{width}d.txt").decode().strip().split("\n")
        words, numbers = zip(*(line.split(" ", 1) for line in lines), strict=True)
        return list(words), np.loadtxt(numbers, dtype=np.float32)

    def articles(self) -> list[Article]:
        with lzma.open(self._find("articles.jsonl.xz")) as file:
            rows = {row["text"]: row for row in map(json.loads, file)}
        return [Article(r["title"], r["topic"], text, text.split("\n")[0]) for text, r in rows.items()]

    def reviews(self) -> list[Review]:
        reviews = []
        with tarfile.open(self._find("aclImdb_v1.tar.*")) as archive:
            for member in archive:
                match = re.search(r"(train|test)/(pos|neg|unsup)/(\d+)_\d+\.txt$", member.name)
                if match and (file := archive.extractfile(member)):
                    reviews.append(Review(int(match[3]), match[1], match[2], file.read().decode()))
        return sorted(reviews)

    def names(self) -> list[str]:
        return json.loads(self._find("names.json").read_bytes())
