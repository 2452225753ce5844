"""A student's own commands, in a skeleton, with nothing that Windows lacks."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from fairmark.authoring.release import release
from fairmark.data.sets import open_data
from fairmark.intake import load_submission


@pytest.fixture(scope="module")
def skeleton(tally, tmp_path_factory):
    release(tally, open_data(tally, None, 1), 1, out := tmp_path_factory.mktemp("skeleton"), solved=True)
    rubric = out / "checks/rubric.toml"  # a new interpreter starts slowly on a busy machine
    rubric.write_text(re.sub(r"idle_seconds = .*", "idle_seconds = 60", rubric.read_text()))
    return out


@pytest.fixture
def folder(skeleton, tmp_path):
    return Path(shutil.copytree(skeleton, tmp_path / "my work"))


@pytest.fixture
def python(folder, tmp_path):
    (tmp_path / "site").mkdir()
    shutil.copy(Path(__file__).parents[1] / "authoring/without_unix.py", tmp_path / "site/sitecustomize.py")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PY", "FAIR"))}
    environment |= {"PYTHONPATH": str(tmp_path / "site"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    def run(*arguments):
        done = subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True)
        return done.returncode, (done.stdout + done.stderr).decode()

    return run


def test_the_zip_holds_what_marking_takes(tally, folder, python):
    for name in ("report.pdf", "helpers/own.py", "notes.txt", ".venv/lib/other.py", "tally.zip"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("# own")
    status, printed = python("checks/hand_in.py")
    assert status == 0 and "neither marked nor seen: notes.txt." in printed, printed
    names = ["counts.py", "helpers/own.py", "longest.py", "report.pdf", "scaling.py", "words.py"]
    assert zipfile.ZipFile(folder / "tally.zip").namelist() == names
    taken = load_submission(folder / "tally.zip", tally.rubric)
    assert (sorted([*taken.files, taken.report[0]]), taken.reviews) == (names, [])
    assert re.search(r"Total +4 / 4", printed) and "Hand in tally.zip" in printed


def test_what_is_missing_or_replaced_is_named(folder, python):
    (folder / "scaling.py").rename(folder / "scaling.txt")
    (folder / "counts.py").write_text((folder / "counts.py").read_text().replace("text.lower()", "text"))
    (folder / "words.py").write_text("def split_words(text):\n    return text.lower().split()\n")
    (folder / "checks/test_examples.py").write_text((folder / "checks/test_examples.py").read_text() + "#")
    status, printed = python("checks/hand_in.py", "mine.zip")
    assert status == 1 and (folder / "mine.zip").is_file(), printed
    for text in ("Missing: scaling.py, your report", "seen: scaling.txt", "used: checks/test_examples.py"):
        assert text in printed
    assert "words.py differs from the provided" in printed and "short text (task 1): failed" in printed


def test_pytest_uses_the_provided_file_and_says_so(folder, python):
    (folder / "words.py").write_text("raise SystemExit")
    status, printed = python("-m", "pytest", "-p", "pytest_timeout", "-k", "counts")
    assert status == 0 and "Note: Your words.py differs from the provided file" in printed, printed


def test_no_other_file_is_written_over(folder, python):
    before = (folder / "counts.py").read_bytes()
    status, printed = python("checks/hand_in.py", "counts.py")
    assert (status, (folder / "counts.py").read_bytes()) == (2, before) and "must end in .zip" in printed
