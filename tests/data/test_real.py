"""The real files, in the folder that FAIRMARK_REAL_DATA names."""

import os
from collections import Counter
from pathlib import Path

import pytest

from fairmark.course.layout import Course
from fairmark.data.sets import open_data
from resources.sources import Sources

FOLDER = os.environ.get("FAIRMARK_REAL_DATA")
pytestmark = pytest.mark.skipif(not FOLDER, reason="FAIRMARK_REAL_DATA is not set")


def test_gloves_awkward_words_keep_their_vectors():
    words, vectors = Sources(Path(FOLDER)).glove()
    assert vectors.shape == (len(set(words)), 50)
    assert {",", '"', "1,000", "nan", "null", "#"} <= set(words)
    assert vectors[words.index("the"), :2].tolist() == pytest.approx([0.418, 0.24968])


def test_every_review_is_read_whole():
    reviews = Sources(Path(FOLDER)).reviews()
    assert Counter(review.label for review in reviews) == {"pos": 25_000, "neg": 25_000, "unsup": 50_000}
    assert all(any(trap in review.text for review in reviews) for trap in ("\x85", "\t", "<br />"))


def test_every_bundled_assignment_is_served_and_holds_out_what_students_lack(fairmark, tmp_path):
    course = Course.bundled()
    run = fairmark("data", "prepare", "--course", course.root, "--from", FOLDER, "--out", tmp_path)
    assert f"serves {', '.join(course.names())}." in run.stdout, run.stdout + run.stderr
    for name in course.names():
        data = open_data(course.assignment(name), tmp_path, 0)
        public, hidden = (long_fields(folder) for folder in (data.public, data.hidden))
        assert public and bool(hidden) == (name != "document_analysis")  # whose checks draw their own inputs
        assert len(public & hidden) == 0, name
    assert "the" in (data.root / "nltk_data/corpora/stopwords/english").read_text().split()
    assert (data.root / "nltk_data/tokenizers/punkt_tab/english/abbrev_types.txt").stat().st_size


def long_fields(folder):
    """The texts in a folder's lines and tab-separated fields."""
    contents = (path.read_bytes() for path in folder.rglob("*") if path.is_file())
    return {
        field for content in contents for field in content.replace(b"\t", b"\n").split(b"\n") if field[200:]
    }
