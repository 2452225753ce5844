import shutil
import tempfile
from pathlib import Path

import pytest

from fairmark.course.layout import Course
from fairmark.data.sets import open_data
from fairmark.exports.gradescope.package import write_zip
from fairmark.exports.gradescope.runner import AutograderSettings

from ..conftest import COURSE, SEED
from .container import can_contain

GENERATOR = """
def sample(out, seed):
    for part in ("public", "hidden"):
        (out / part).mkdir()
        (out / part / f"{part}.txt").write_text(part)
"""


@pytest.fixture(scope="session")
def autograder(tmp_path_factory):
    """The zip of `tally`, given a public and a hidden data file."""
    folder = tmp_path_factory.mktemp("autograder")
    shutil.copytree(COURSE, folder / "course")
    (folder / "course" / "resources").mkdir(exist_ok=True)
    (folder / "course" / "resources" / "__init__.py").touch()
    (folder / "course" / "resources" / "tally.py").write_text(GENERATOR)
    tally = Course(folder / "course").assignment("tally")
    settings = AutograderSettings("tally", SEED, "after_published")
    write_zip(tally, open_data(tally, None, SEED), settings, folder / "autograder.zip")
    return folder / "autograder.zip"


@pytest.fixture(scope="module")
def root():
    """A folder that any user can enter, as they can a container's root, and unlike pytest's own."""
    if not can_contain():
        pytest.skip("a stand-in for the container needs root and a mount namespace")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)
