"""Real data, from the publishers' downloads or a user's own files. Each source is read at most once."""

import re
import shutil
from collections import Counter
from functools import cached_property
from pathlib import Path

import numpy as np

from fairmark.data import MissingSource
from fairmark.data.shelf import ARCHIVE, COMPRESSED, Download, Shelf, members, reading
from fairmark.errors import UserError

from . import readers
from .records import Article, Review

__all__ = ["Article", "Review", "Sources"]

NLTK = "https://raw.githubusercontent.com/nltk/nltk_data/550b6625bcef1f2abff2ff770a5a0d272c9c6b2a/packages"
DOWNLOADS = {
    "glove": Download(
        "https://downloads.cs.stanford.edu/nlp/data/glove.6B.zip",
        "617afb2fe6cbd085c235baf7a465b96f4112bd7f7ccb2b2cbd649fed9cbcf2fb",
    ),
    "reviews": Download(
        "https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz",
        "c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe",
    ),
    "stopwords": Download(
        f"{NLTK}/corpora/stopwords.zip", "48c0e52d8b52546e827f53761fb30300c0ab94f70660d28bd65ba0a86270946b"
    ),
    "punkt_tab": Download(
        f"{NLTK}/tokenizers/punkt_tab.zip", "e57f64187974277726a3417ca6f181ec5403676c717672eef6a748a7b20e0106"
    ),
}
NLTK_PACKAGES = {"stopwords": "corpora", "punkt_tab": "tokenizers"}
GLOVE_FILE = r"glove.*\.(\d+)d(?: ?\(\d+\))?\.txt"


class Sources(Shelf):
    """Every method raises MissingSource if its data is not there, and UserError if it is malformed."""

    def __init__(self, folder: Path | None, download: bool = False) -> None:
        super().__init__(folder, download)
        self._glove: dict[int, tuple[list[str], np.ndarray]] = {}

    def glove_widths(self) -> list[int]:
        return sorted(self._glove_files)

    def glove(self, width: int = 50) -> tuple[list[str], np.ndarray]:
        """The words, in the file's order, and their float32 vectors."""
        if width not in self._glove_files:
            widths = ", ".join(map(str, self.glove_widths()))
            raise MissingSource(f"no GloVe vectors of width {width}, only of {widths}")
        if width not in self._glove:
            path, member = self._glove_files[width]
            self._glove[width] = readers.read_glove(path, member, width)
            self.found.append(f"{path}: {len(self._glove[width][0]):,} word vectors of width {width}")
        return self._glove[width]

    def articles(self) -> list[Article]:
        """In the file's order, with repeats left out."""
        return list(self._articles)

    def reviews(self) -> list[Review]:
        """By id. Some texts occur twice, and a converter must keep those on one side of its split."""
        return list(self._reviews)

    def names(self) -> list[str]:
        """Distinct names that the name generator's alphabet can spell, in the file's order."""
        return list(self._names)

    def write_nltk_data(self, out: Path) -> None:
        """Copies the packages that are at hand before it asks for the others."""
        found = {}
        for package in NLTK_PACKAGES:
            paths = self.look_for(f"(nltk_data|{package}){ARCHIVE}?")
            found[package] = next((path for path in paths if _copy_english(path, package, out)), None)
        for package, path in found.items():
            if path is None:
                what = f"nltk_data with {package}, which students' code may load"
                _copy_english(path := self.fetch(what, DOWNLOADS[package]), package, out)
            self.found.append(f"{path}: NLTK's English {package}")

    @cached_property
    def _glove_files(self) -> dict[int, tuple[Path, str]]:
        """For each width, the file or archive that has it, and its name in there."""
        paths = self.look_for(rf"glove.*(\.txt{COMPRESSED}?|{ARCHIVE})")
        paths = [path for path in paths if path.is_file()] or [self.fetch("glove.6B.zip", DOWNLOADS["glove"])]
        paths = [path for path in paths if ".6b" in path.name.lower()] or paths  # the handouts' set
        files: dict[int, tuple[Path, str]] = {}
        # Further down there may be a skeleton, whose GloVe files are cut down or synthetic.
        for path in (path for path in paths if path.parent == paths[0].parent):
            with reading(path):
                for member, _ in members(path):
                    if match := re.fullmatch(GLOVE_FILE, member.rpartition("/")[2], re.IGNORECASE):
                        files.setdefault(int(match[1]), (path, member))
        if not files:
            raise UserError(f"{paths[0]}: a GloVe file's name must give its width, as glove.6B.50d.txt does")
        return files

    @cached_property
    def _articles(self) -> list[Article]:
        own = self.look_for(rf"articles(\.(jsonl|ndjson|json)({COMPRESSED}|\.zip)?|\.csv|\.tsv)")
        bbc = self.look_for(rf"bbc(-fulltext)?{ARCHIVE}?")[:1]  # a second is the first, unpacked
        path = self._only(own + bbc, "articles.jsonl, articles.csv or bbc-fulltext.zip")
        given = readers.read_bbc(path) if bbc else readers.read_articles(path)
        articles = readers.without_repeats(given)
        topics = sorted(Counter(article.topic for article in articles).items())
        summary = f"{len(articles):,} articles ({', '.join(f'{topic} {n:,}' for topic, n in topics)})"
        self._note(path, summary, len(given) - len(articles), "repeated")
        return articles

    @cached_property
    def _reviews(self) -> list[Review]:
        paths = self.look_for(rf"aclImdb(_v1)?{ARCHIVE}?")
        path = paths[0] if paths else self.fetch("aclImdb_v1.tar.gz", DOWNLOADS["reviews"])
        reviews = readers.read_reviews(path)
        unlabelled = sum(review.label == "unsup" for review in reviews)
        self.found.append(
            f"{path}: {len(reviews) - unlabelled:,} labelled and {unlabelled:,} unlabelled reviews"
        )
        return reviews

    @cached_property
    def _names(self) -> list[str]:
        paths = self.look_for(rf"names(\.(json|txt)({COMPRESSED}|\.zip)?|\.csv|\.tsv)")
        path = self._only(paths, "names.json, names.txt or names.csv")
        given = readers.read_names(path)
        names = readers.spellable(given)
        if not names:
            raise UserError(
                f"{path} has no name that is short enough and in letters, digits and spaces alone"
            )
        self._note(path, f"{len(names):,} names", len(given) - len(names), "repeated, too long or punctuated")
        return names

    def _only(self, paths: list[Path], what: str) -> Path:
        if len(paths) > 1:
            raise UserError(f"both {paths[0]} and {paths[1]} could be meant; move one away")
        return paths[0] if paths else self.fetch(what)

    def _note(self, path: Path, summary: str, left_out: int, why: str) -> None:
        self.found.append(f"{path}: {summary}" + (f"; left out {left_out:,} as {why}" if left_out else ""))


def _copy_english(path: Path, package: str, out: Path) -> bool:
    """Copy the English part of an NLTK package, if `path` has it."""
    out /= NLTK_PACKAGES[package]
    with reading(path):
        for member, file in members(path):
            if match := re.search(rf"(?:^|/)({package}/(README|english(/\w+\.\w+)?))$", member):
                target = out / match[1]
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as copy:
                    shutil.copyfileobj(file, copy)
    return (out / package / "english").exists()
