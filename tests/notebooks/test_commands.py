"""The starter notebook goes through every command, and its skeleton runs in a real Jupyter kernel."""

import csv
import json
import sys
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient

from ..gradescope.conftest import root  # noqa: F401
from ..gradescope.container import Container
from .tools import Notebook, cell

OWN_WAY = """
def fahrenheit(celsius):
    converted = np.zeros(len(celsius))
    for day, degrees in enumerate(celsius):
        scaled = degrees * 1.8
        converted[day] = scaled + 32
    return converted
"""


@pytest.fixture(scope="module")
def course(fairmark, tmp_path_factory):
    """Runs a command in a course that has just been started, and whose skeleton is in handout/."""
    folder = tmp_path_factory.mktemp("lab")

    def run(*arguments):
        done = fairmark(*arguments, cwd=folder)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("new", "lab", "--notebook")
    run("skeleton", "lab", "--out", "handout")
    run.folder = folder
    return run


@pytest.fixture
def handed_out(course):
    return Notebook((course.folder / "handout/lab.ipynb").read_bytes())


def answered(notebook, first=OWN_WAY):
    return notebook.set("answer-1", first).set("answer-2", "warm_days = len(week[week > 20])")


def test_verify(course):
    report = course("verify", "lab", "--jobs", 1)
    assert "11 of 11 killed" in report and "FAIL" not in report


def test_the_skeleton_in_a_kernel(course, handed_out):
    nbformat.validate(nbformat.reads(handed_out.content, 4))
    handed_out.insert(
        "data", "check_task('1')", "def fahrenheit(c): raise NotImplementedError\ncheck_task(1)"
    )
    handed_out.set("answer-1", OWN_WAY).set("answer-2", "warm_days = 9")
    handed_out.cells.append(cell("import os, sys\nprint(os.path.basename(os.getcwd()), sys.executable)"))
    notebook = nbformat.reads(handed_out.content, 4)
    NotebookClient(notebook, resources={"metadata": {"path": course.folder / "handout"}}).execute()
    outputs = ("".join(output.text for output in each.get("outputs", ())) for each in notebook.cells)
    undefined, blank, right, wrong, afterwards = filter(None, outputs)
    assert undefined.startswith("Failed: 0 and 100") and blank.startswith("Not attempted: 0 and 100")
    assert right.startswith("Passed: 0 and 100") and "2 / 2" in right
    assert "warm_days should be a whole number from 0 to 7" in wrong
    assert afterwards.split() == ["handout", sys.executable]


def test_from_marking_to_export(course, handed_out):
    blank = handed_out.content
    answers = {
        "sample_a": answered(Notebook(blank)),
        "sample_b": answered(Notebook(blank), OWN_WAY.replace("converted", "out")),
        "sample_c": answered(Notebook(blank), "def fahrenheit(celsius):\n    return celsius / None"),
        "sample_d": answered(Notebook(blank), "fahrenheit = lambda c: 32 + 1.8 * c"),
        "sample_e": Notebook(blank),
    }
    for student, notebook in answers.items():
        (folder := course.folder / "class" / student).mkdir(parents=True)
        (folder / "lab.ipynb").write_bytes(notebook.content)
    course("mark", "lab", "class", "--out", "marked", "--jobs", 1)
    marked = course.folder / "marked"
    rows = csv.DictReader((marked / "marks.csv").read_text("utf-8-sig").splitlines())
    assert [(row["status"], float(row["total"])) for row in rows] == [("marked", n) for n in (8, 8, 4, 8, 0)]
    page = (marked / "feedback/sample_c.html").read_text()
    assert "lab.ipynb, cell 5, in fahrenheit" in page and '"stopped"><td class="number">2<' in page
    assert (
        json.loads((marked / "results/sample_e.json").read_text())["checks"][0]["outcome"] == "not_attempted"
    )

    course("similarity", "marked")
    first = next(csv.DictReader((marked / "similarity/pairs.csv").read_text("utf-8-sig").splitlines()))
    assert {first["student"], first["like"]} == {"sample_a", "sample_b"}
    assert "lab.ipynb, cell 5" in (marked / "similarity/1.html").read_text()

    course("export", "junit", "marked", "--out", "junit.xml")
    assert (course.folder / "junit.xml").read_text().count("<testcase ") == 20


def test_gradescope(course, handed_out, root):  # noqa: F811
    course("gradescope", "lab", "--out", "autograder.zip")
    with zipfile.ZipFile(autograder := course.folder / "autograder.zip") as zipped:
        assert any(b"ipython" in zipped.read(name) for name in zipped.namelist() if name.endswith(".txt"))
    results = Container(root / "lab", autograder).mark(
        {"Copy of lab.ipynb": answered(handed_out).content}, "sandbox"
    )
    assert results["score"] == 8
