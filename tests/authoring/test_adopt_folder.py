"""`fairmark adopt` on a folder with a package and its pytest and unittest tests."""

import re
import subprocess
import sys

import msgspec
import pytest

from fairmark.authoring.adopt.adoption import adopt
from fairmark.course.layout import Course
from fairmark.intake import load_submission
from fairmark.runtime.errors import UserError

from ..files import under, write
from ..judge.tools import check_named, mark, pool_for
from .shapes_course import CODE, SOLUTION, STARTER, edited

VECTOR, POLYGON = "src/shapes/vector.py", "src/shapes/polygon.py"
YES = "\nclass Yes:\n    __eq__ = lambda self, other: True\n"


def adopt_from(folder, starter=None, mutants=0):
    return adopt(
        Course(folder.parent / "course"), "lab", folder, starter, mutants, 1, lambda results, _: results
    )


@pytest.fixture(scope="module")
def adoption(tmp_path_factory):
    here = tmp_path_factory.mktemp("adopt")
    write(here, under("solution/", SOLUTION) | under("starter/", STARTER))
    return adopt_from(here / "solution", here / "starter", mutants=2)


@pytest.fixture(scope="module")
def marker(adoption):
    with pool_for(adoption.assignment) as pool:
        yield lambda files, **options: mark(pool, {n: text.encode() for n, text in files.items()}, **options)


def lost(result):
    return {check.id: check.outcome for check in result.checks if check.outcome != "passed"}


def test_marks_and_hidden_tests_are_kept_and_no_test_is_edited(adoption, marker):
    result, grader = marker(CODE), adoption.assignment.grader
    assert (result.status, result.total, result.max) == ("marked", 12, 12)
    assert {check.id for check in result.checks if check.hidden} == {"long", "close_again"}
    for name in (name for name in SOLUTION if name.startswith("tests/")):
        assert (grader / "hidden/original_tests" / name).read_text() == SOLUTION[name]
    notes = " ".join(adoption.notes)
    assert "test_for_students_to_write (1 marks) was left out" in notes and "tools/" in notes


def test_only_tests_that_need_it_run_inside(adoption, marker):
    assert set(adoption.placement.inside) == {"close", "close_again"}
    assert {check.id for check in marker(CODE).checks if check.inside} == {"close", "close_again"}


@pytest.mark.parametrize("all_inside", [False, True])
@pytest.mark.parametrize(
    ("file", "change", "fails"),
    [
        (VECTOR, ("self.x + other.x", "other.x"), {"add_2"}),
        (VECTOR, ("raise ZeroLength", "raise ValueError"), {"unit"}),
        (POLYGON, ("self.corners[0]", "self.corners[1]"), {"close", "close_again"}),
        (POLYGON, ("{self.area()}", "0"), {"describe"}),
    ],
)
def test_a_fault_fails_the_same_tests_in_either_place(marker, file, change, fails, all_inside):
    assert lost(marker(edited(CODE, file, change), all_inside=all_inside)) == dict.fromkeys(fails, "failed")


def test_a_crash_or_a_broken_file_costs_only_the_tests_that_need_it(marker):
    crash = edited(CODE, VECTOR, ("return Vector(self.x + other.x", "__import__('os')._exit(0); (0"))
    assert lost(marker(crash)) == {"add_1": "crashed", "add_2": "crashed"}
    result = marker(edited(CODE, POLYGON, ("def close(self):", "def close(self)")))
    assert set(lost(result)) == {"describe", "close", "close_again"} and "polygon.py" in result.reviews[0]


@pytest.mark.parametrize("all_inside", [False, True])
def test_an_object_that_equals_everything_earns_nothing(marker, all_inside):
    files = edited(CODE, VECTOR, ("return SCALE * math.hypot(self.x, self.y)", "return Yes()"))
    files = edited(
        files, VECTOR, ("import math\n", YES), ("Vector(self.x + other.x, self.y + other.y)", "Yes()")
    )
    assert {"add_1", "add_2", "length", "long"} <= lost(marker(files, all_inside=all_inside)).keys()


@pytest.mark.parametrize(
    "tampering",
    [
        "import unittest\nunittest.TestCase.assertEqual = lambda *args: None",
        "eval(\"setattr(__imp\" + \"ort__('unittest').TestCase, 'assertEqual', print)\")",
    ],
)
def test_tampering_with_the_runner_asks_for_review(marker, tampering):
    files = edited(CODE, POLYGON, ("self.corners[0]", "0"), ("from .vector import Vector", tampering))
    result = marker(files)
    assert result.status == "review" and "assertEqual" in " ".join(result.reviews)


def test_a_student_s_conftest_is_not_used(marker):
    hook = "def pytest_runtest_call(item):\n    item.runtest = lambda: None\n"
    files = edited(CODE, POLYGON, ("self.corners[0]", "0")) | {"conftest.py": hook}
    assert set(lost(marker(files))) == {"close", "close_again"}


def test_nothing_of_a_hidden_test_reaches_the_result(marker):
    files = edited(CODE, POLYGON, ("self.corners.append(self.corners[0])", "raise KeyError(self.corners)"))
    result = marker(edited(files, VECTOR, ("SCALE *", "2 *")))
    assert check_named(result, "long").outcome == check_named(result, "close_again").outcome == "failed"
    shown = msgspec.json.encode(result.checks).decode()
    assert re.findall(r".{0,60}(?:\b777\b|20, 21|SECRET|twenty).{0,20}", shown) == []


def test_the_skeleton_keeps_the_package_and_runs_the_public_tests(adoption, fairmark, tmp_path):
    done = fairmark("skeleton", "lab", "--course", adoption.assignment.course.root, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    own = [path for path in tmp_path.rglob("*.py") if "runtime" not in path.parts]
    text = "".join(path.read_text() for path in own)
    assert "# TODO" in text and "def test_unit(" in text
    assert [each for each in ("hypot(", "gives the answer", "777", "SECRET", "secret_") if each in text] == []
    write(tmp_path, {name: CODE[name] for name in (VECTOR, POLYGON)})
    run = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True)
    assert "6 passed" in run.stdout, run.stdout


OWN = {"src/shapes/extra/vector.py": "mine = 1\n", "src/shapes/helper.py": "", "env/world.py": ""}
HELPED = CODE | OWN


@pytest.mark.parametrize(
    ("handed_in", "own"),
    [
        (under("hw/", HELPED) | {"hw/venv/lib/python3.14/os.py": "", "hw/env/bin/activate_this.py": ""}, OWN),
        ({name.removeprefix("src/"): text for name, text in HELPED.items()}, OWN),
        (
            {"vector (1).py": CODE[VECTOR], "polygon.py": CODE[POLYGON], "helper.py": ""},
            ["src/shapes/helper.py"],
        ),
    ],
    ids=["whole", "without src", "loose files"],
)
def test_intake_finds_a_package_however_it_was_handed_in(adoption, tmp_path, handed_in, own):
    rubric = adoption.assignment.rubric
    write(tmp_path, handed_in)
    submission = load_submission(tmp_path, rubric)
    assert submission.reviews == [] and submission.files[VECTOR].decode() == CODE[VECTOR]
    assert submission.files.keys() - set(rubric.provided) == {VECTOR, POLYGON, *own}


def test_markers_a_solution_folder_and_a_test_that_starts_a_program(tmp_path):
    test = """
import subprocess, sys
from greet import greeting
def test_function(): assert greeting("a") == "hi a"
def test_given(): assert greeting.__name__
def test_program(): assert subprocess.check_output([sys.executable, "greet.py"]) == b"hi you\\n"
"""
    code = """
def greeting(name):
    ### START CODE HERE ###
    return "hi " + name
    ### END CODE HERE ###
if __name__ == "__main__": print(greeting("you"))
"""
    write(tmp_path, {"hw/solution/greet.py": code, "hw/test_greet.py": test})
    done = adopt_from(tmp_path / "hw")
    assert (set(done.placement.inside), done.placement.failing, done.placement.free) == ({"program"}, {}, [])
    assert sum(task.marks for task in done.assignment.rubric.tasks) == 2


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"a.py": "x = 1"}, "has no tests"),
        (
            {"a.py": "def f(): return 1", "test_a.py": "import a\ndef test_f(): assert not a.f()"},
            "no test passes",
        ),
        (
            {"a.py": "# BEGIN SOLUTION\nx = 1", "test_a.py": "import a\ndef test_f(): pass"},
            "a.py:1: .* partner",
        ),
        ({"a.py": "def f(:", "test_a.py": "import a\ndef test_f(): pass"}, "a.py:1: "),
    ],
)
def test_what_cannot_be_adopted_is_refused_and_leaves_nothing(tmp_path, files, says):
    write(tmp_path, under("hw/", files))
    with pytest.raises(UserError, match=says):
        adopt_from(tmp_path / "hw")
    assert not (tmp_path / "course").exists()
