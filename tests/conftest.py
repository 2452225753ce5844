"""Fixtures on the tiny course in tests/course, whose one assignment, `tally`, is worth 10 marks."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fairmark.course.layout import Course
from fairmark.course.sources import flat_sources
from fairmark.data.sets import open_data
from fairmark.pool.local import LocalPool

collect_ignore = ["course"]

COURSE = Path(__file__).parent / "course"
SEED = 1
os.environ.setdefault("FAIRMARK_SEED", str(SEED))
# Tests install libraries from the package index, and download nothing else unless they say so.
os.environ |= {"FAIRMARK_NO_DATA_DOWNLOADS": "1", "UV_PYTHON_DOWNLOADS": "never"}


@pytest.fixture(scope="session")
def tally():
    return Course(COURSE).assignment("tally")


@pytest.fixture
def own_tally(tmp_path):
    """The assignment in a copy of the course, which a test may edit."""
    shutil.copytree(COURSE, tmp_path / "course", ignore=shutil.ignore_patterns("__pycache__"))
    return Course(tmp_path / "course").assignment("tally")


@pytest.fixture
def solved(tally):
    """A full-marks submission, as bytes by file name."""
    return dict(flat_sources(tally, solved=True))


@pytest.fixture(scope="session")
def pool(tally):
    with LocalPool(tally, open_data(tally, None, SEED), SEED, jobs=1) as running:
        yield running


@pytest.fixture(scope="session")
def fairmark():
    """Runs the command line as a user would, and gives the finished process."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "fairmark", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run
