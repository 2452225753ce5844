import os
import shutil
import subprocess
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from fairmark.authoring.release import release
from fairmark.course.requirements import RUNTIME_LIBRARIES
from fairmark.data.sets import open_data
from fairmark.runtime.code import read_code
from fairmark.runtime.errors import UserError
from fairmark.runtime.job import Job

PUBLIC = "graders/tally/public/test_examples.py"
GENERATOR = """
def sample(out, seed):
    rows = [f"{n}\\tthe text of the item whose number is {n}\\tlabel\\n" for n in range(200)]
    for name, part in {"public/train.tsv": rows[:100], "hidden/test.tsv": rows[100:]}.items():
        (out / name).parent.mkdir(exist_ok=True)
        (out / name).write_text("".join(part))
"""
USES_DATA = '''
@check("1")
def test_stored(student, data, expected):
    """count_words counts the training text"""
    text = (data.public / "train.tsv").read_text()
    assert student.read("train.tsv") == text.encode()
    expect_equal(len(student.module("counts").count_words(text)), expected("distinct"))
'''
EXPECTED = "def distinct(data):\n    return len(set((data.public / 'train.tsv').read_text().split()))\n"


@pytest.fixture
def write(own_tally, tmp_path):
    def run(solved=False):
        release(own_tally, open_data(own_tally, None, 1), 1, tmp_path / "out", solved=solved)
        return tmp_path / "out"

    return run


@pytest.fixture
def with_data(edit):
    edit("resources/__init__.py", new="")
    edit("resources/tally.py", new=GENERATOR)
    edit("graders/tally/expected.py", new=EXPECTED)
    edit(PUBLIC, new=USES_DATA)


@pytest.fixture
def students_python(tmp_path):
    """An environment with the smallest skeleton's requirements, and no fairmark."""
    venv.create(tmp_path / "venv", symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": tmp_path / "venv"}))
    wanted = list(RUNTIME_LIBRARIES)
    for name in wanted:
        found = metadata.distribution(name)
        needs = [Requirement(line) for line in found.requires or []]
        wanted += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
        for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"} - set(os.listdir(site)):
            (site / top).symlink_to(found.locate_file(top))
    return tmp_path / "venv" / "bin" / "python"


@pytest.mark.parametrize("unix", [True, False])
def test_a_student_needs_no_fairmark(with_data, write, solved, students_python, unix):
    out = write()
    if not unix:
        site = sysconfig.get_path("purelib", "venv", {"base": students_python.parents[1]})
        shutil.copy(Path(__file__).with_name("without_unix.py"), Path(site, "sitecustomize.py"))

    def python(*arguments):
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith(("PY", "FAIR"))
        }
        return subprocess.run(
            [students_python, *arguments], cwd=out, env=environment, capture_output=True, text=True
        )

    assert "No module named 'fairmark'" in python("-c", "import fairmark").stderr
    assert (python("-c", "from os import fork").returncode == 0) == unix
    blank = python("-m", "pytest")
    assert blank.returncode == 1 and "5 failed" in blank.stdout, blank.stdout + blank.stderr
    assert "Not run: hidden checks" in blank.stdout
    for name, source in solved.items():
        (out / name).write_bytes(source)
    done = python("-m", "pytest")
    assert done.returncode == 0 and "5 passed" in done.stdout, done.stdout + done.stderr


def test_only_listed_and_public_things_are_released(edit, write):
    edit("assignments/tally/notes.py", new="private = 1")
    edit("graders/tally/public/.notes", new="private")
    edit(
        "graders/tally/rubric.toml",
        new="# private\n[checks.top_unseen]\nweight = 3\n[checks.top_example]\nweight = 1\n",
    )
    out = write()
    tops = "README.md checks counts.py longest.py pytest.ini requirements.txt scaling.py words.py"
    assert sorted(os.listdir(out)) == tops.split()
    text = "".join(
        path.read_text() for path in out.rglob("*") if path.is_file() and "runtime" not in path.parts
    )
    for secret in ("private", "unseen", "Full marks for saying", "keepdims", "SOLUTION", "{{", "libcst"):
        assert secret not in text
    assert "checks.top_example" in text
    assert (out / "counts.py").read_text().startswith("# fairmark skeleton: tally, data sample ")


def test_the_solved_skeleton_is_a_full_marks_submission(write, pool, tally):
    (result,) = pool.mark([Job(student="solved", files=read_code(write(solved=True), tally.rubric))])
    assert (result.status, result.total) == ("marked", 10)


def test_work_is_never_overwritten(write, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "counts.py").write_text("my work")
    with pytest.raises(UserError, match="new or empty folder"):
        write(solved=True)
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["my work"]


@pytest.mark.parametrize(
    ("name", "old", "new", "complaint"),
    [
        (
            "assignments/tally/scaling.py",
            "# ",
            "# no marker at the ",
            "skeleton: 3 / 10, but should get none",
        ),
        ("assignments/tally/scaling.py", "axis=1", "axis=0", "reference: 7 / 10, but should get full"),
        (
            "spec/tally.md",
            None,
            "`return rows/rows.sum(axis=1,\nkeepdims=True)`",
            "README.md holds code from",
        ),
        ("graders/tally/public/old.txt", None, "def test_top_unseen(): ...", "holds the hidden check"),
        (
            PUBLIC,
            None,
            "def f():\n    from assignments.tally import counts",
            "imports what students must not",
        ),
        (PUBLIC, None, "def f():\n    from ..hidden import test_unseen", "imports what students must not"),
        ("resources/tally.py", "rows[:100]", "rows[:110]", "10 of the 100 items of the held-out test.tsv"),
        (
            "resources/tally.py",
            '"hidden/test.tsv": rows[100:]',
            '"hidden/y": "1", "public/y": "1"',
            "y is a copy",
        ),
        (
            "graders/tally/expected.py",
            "public / 'train",
            "hidden / 'test",
            r"expected\.py:2: FileNotFoundError",
        ),
    ],
)
def test_refusals(with_data, edit, write, tmp_path, name, old, new, complaint):
    edit(name, old, new=new)
    with pytest.raises(UserError, match=complaint):
        write()
    assert not (tmp_path / "out").exists()


def test_an_unmarked_answer_cannot_hide_behind_a_prerequisite(edit, write):
    edit("assignments/tally/scaling.py", "# ", new="# no marker at the ")
    edit(PUBLIC, '@check("3")', new='@check("3", requires=["counts_example"])')
    with pytest.raises(UserError, match="blank-3"):
        write()
