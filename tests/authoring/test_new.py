import subprocess
import sys

import pytest

from fairmark.authoring.scaffold import start_assignment
from fairmark.course.layout import Course
from fairmark.runtime.errors import UserError


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def run_pytest(folder, *arguments):
    command = [sys.executable, "-P", "-m", "pytest", "graders/", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_the_starter_verifies_and_runs_under_pytest(fairmark, tmp_path):
    assert fairmark("new", "lab", cwd=tmp_path).returncode == 0
    assert fairmark("new", "lab_2", "--from", "lab", cwd=tmp_path / "graders").returncode == 0
    assert Course(tmp_path).names() == ["lab", "lab_2"]
    assert "torch" not in (tmp_path / "requirements.txt").read_text()
    assert fairmark("verify", "lab", cwd=tmp_path).stdout.endswith("lab: verified\n")
    assert "8 passed" in run_pytest(tmp_path).stdout


@pytest.mark.parametrize("name", ["lab-1", "1st", "class", "../lab", "", "tally"])
def test_a_bad_or_taken_name_changes_nothing(own_tally, name):
    before = contents(own_tally.course.root)
    with pytest.raises(UserError):
        start_assignment(own_tally.course, name, None)
    assert contents(own_tally.course.root) == before


def test_a_copy_renames_its_imports_and_nothing_else(own_tally, edit, tmp_path):
    lines = {
        "from assignments.tally import counts": "from assignments.mine import counts",
        "from resources import shared, tally": "from resources import shared, mine as tally",
        "from resources import tally as made": "from resources import mine as made",
        "from .tally_words import WORDS": "from .mine_words import WORDS",
        'tally = student.module("tally")': 'tally = student.module("tally")',
    }
    edit("resources/tally.py", new="\n".join(lines))
    edit("resources/tally_words.py", new="")
    edit("resources/shared.py", new="")
    start_assignment(Course(tmp_path / "new"), "mine", own_tally)
    resources = tmp_path / "new" / "resources"
    assert sorted(path.name for path in resources.iterdir()) == ["mine.py", "mine_words.py", "shared.py"]
    assert (resources / "mine.py").read_text().splitlines() == list(lines.values())


def test_a_copy_adds_its_libraries_and_keeps_the_courses_own(own_tally, tmp_path):
    own_tally.course.requirements.write_text("numpy==2.6.0\ntorch==2.16.0\n")
    start_assignment(course := Course(tmp_path / "new"), "lab", None)
    course.requirements.write_text("# Ours\nNumPy==2.0\n")
    start_assignment(course, "copy", own_tally)
    assert course.requirements.read_text() == "# Ours\nNumPy==2.0\ntorch==2.16.0\n"


@pytest.mark.slow
@pytest.mark.parametrize("name", Course.bundled().names())
def test_a_bundled_assignment_works_under_another_name(fairmark, tmp_path, name):
    assert fairmark("new", "mine", "--from", name, cwd=tmp_path).returncode == 0
    run = fairmark("skeleton", "mine", "--out", "out", cwd=tmp_path)
    assert run.returncode == 0, run.stderr
