"""document_analysis with NLTK's stop words and tokenisers, used in the slow way that is common."""

import os
import zipfile
from pathlib import Path

import pytest

from fairmark.authoring.variants import Edit, apply_edits
from fairmark.course.layout import Course
from fairmark.course.sources import flat_sources
from fairmark.data.sets import open_data
from fairmark.pool.local import LocalPool
from fairmark.runtime.job import Job

from ..conftest import SEED

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

ARCHIVE = Path(os.environ.get("FAIRMARK_REAL_DATA", "absent"), "nltk_data.zip")
IMPORTS = """
import nltk
from nltk.corpus import stopwords

nltk.download("stopwords")
nltk.download("punkt_tab")
"""
TOKENISE = """
def tokenise_text(text):
    words = nltk.word_tokenize(text.lower())
    return [nltk.PorterStemmer().stem(word) for word in words if word not in stopwords.words("english")]
"""


def marked():
    assignment = Course.bundled().assignment("document_analysis")
    edits = [
        Edit(file="features.py", old="import re\n", new=IMPORTS),
        Edit(file="features.py", function="tokenise_text", code=TOKENISE),
        Edit(file="clustering.py", old="import argparse\n", new="import argparse\nimport nltk\n"),
        Edit(file="clustering.py", old="in split_sentences(review)", new="in nltk.sent_tokenize(review)"),
    ]
    files = apply_edits(dict(flat_sources(assignment, solved=True)), edits)
    job = Job(student="sample", files=files, tasks=("get_features_tfidf", "cluster_reviews_w2v"), reveal=True)
    with LocalPool(assignment, open_data(assignment, None, SEED), SEED, jobs=1) as pool:
        [result] = pool.mark([job])
    return result


@pytest.mark.skipif(not ARCHIVE.is_file(), reason="needs FAIRMARK_REAL_DATA")
def test_it_earns_full_marks_where_the_data_is_installed(tmp_path, monkeypatch):
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(tmp_path)
    monkeypatch.setenv("NLTK_DATA", str(next(tmp_path.rglob("corpora")).parent))
    result = marked()
    assert [(check.id, check.message) for check in result.checks if check.outcome != "passed"] == []
    assert (result.status, result.total, result.reviews) == ("marked", 11, [])


def test_it_is_for_a_person_where_the_data_is_missing(monkeypatch):
    monkeypatch.setattr("fairmark.pool.suite.folders_for", lambda rubric, data: {})
    result = marked()
    assert result.status == "review" and "punkt_tab" in result.reviews[0]
