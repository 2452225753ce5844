import csv

import pytest

from fairmark.course.layout import Course
from fairmark.files import files_under
from fairmark.runtime.sandbox.isolation import isolation_problem

from .conftest import CHECKOUT

needs_isolation = pytest.mark.skipif(bool(isolation_problem("sandbox")), reason="this machine cannot isolate")

# Added to a right solution, it spoils it if any of the installed course can be read.
SPY = """
for _path in {paths!r}:
    try:
        open(_path, "rb").close()
    except OSError:
        continue
    raise RuntimeError("could read " + _path)
"""


def marks_in(out):
    with (out / "marks.csv").open(encoding="utf-8-sig", newline="") as sheet:
        return {row["student"]: row for row in csv.DictReader(sheet)}


def hand_in_a_spy(install, name, file, folder):
    install.run("fairmark", "skeleton", name, "--solved", "--out", "class/spy", cwd=folder)
    paths = [str(path) for path in (install.site / "fairmark" / "bundled").rglob("*.*")]
    assert any(path.endswith(".pyc") for path in paths)
    with (folder / "class" / "spy" / file).open("a") as source:
        source.write(SPY.format(paths=paths))


def test_it_adds_one_package_and_nothing_else(install, tmp_path):
    added = {
        path.name for path in install.site.iterdir() if path.suffix not in (".pth", ".dist-info", ".lock")
    }
    assert added == {"fairmark"}
    program = (
        "import fairmark, importlib.util as u; "
        "print(fairmark.__file__, *map(u.find_spec, ['assignments', 'graders', 'resources']))"
    )
    found = install.run("python", "-c", program, cwd=tmp_path)
    assert found == f"{install.site / 'fairmark' / '__init__.py'} None None None\n"


def test_every_file_of_the_package_and_the_course_is_there(install):
    wanted = files_under(CHECKOUT / "src" / "fairmark")
    for part in ("spec", "assignments", "graders", "resources"):
        wanted |= files_under(CHECKOUT / part, f"bundled/{part}/")
    assert files_under(install.site / "fairmark").keys() == {*wanted, "bundled/requirements.txt"}


@needs_isolation
def test_the_demo(install, tmp_path):
    install.run("fairmark", "demo", "--out", "demo", cwd=tmp_path)
    (sheet,) = tmp_path.rglob("marks.csv")
    shares = {float(row["total"]) / float(row["max"]) for row in marks_in(sheet.parent).values()}
    assert {0, 1} < shares
    assert (sheet.parent / "report.html").is_file()


@needs_isolation
def test_a_submission_to_another_course_cannot_read_the_installed_one(install, tmp_path):
    install.run("fairmark", "new", "lab", cwd=tmp_path)
    hand_in_a_spy(install, "lab", "exercises.py", tmp_path)
    install.run("fairmark", "mark", "lab", "class", "--out", "confined", cwd=tmp_path)
    install.run("fairmark", "mark", "lab", "class", "--out", "free", "--no-isolation", cwd=tmp_path)
    assert [float(marks_in(tmp_path / out)["spy"]["total"]) for out in ("confined", "free")] == [10, 0]


@pytest.mark.slow
@needs_isolation
@pytest.mark.parametrize("name", Course.bundled().names())
def test_a_bundled_assignment_is_released_and_marked(install, tmp_path, name):
    install.run("fairmark", "skeleton", name, "--out", "class/blank", cwd=tmp_path)
    hand_in_a_spy(install, name, Course.bundled().assignment(name).rubric.student_files[0], tmp_path)
    install.run("fairmark", "mark", name, "class", "--out", "out", "--jobs", "1", cwd=tmp_path)
    marks = marks_in(tmp_path / "out")
    assert (float(marks["blank"]["total"]), marks["spy"]["total"]) == (0, marks["spy"]["max"])
