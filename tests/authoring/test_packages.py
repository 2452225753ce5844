"""An assignment whose reference is a package, with ordinary checks."""

from fairmark.authoring.mutants import mutants_of
from fairmark.course.layout import Course
from fairmark.course.sources import flat_sources

from ..files import under, write
from ..judge.tools import mark, pool_for

REFERENCE = {
    "constants.py": "STEP = 1\n",
    "grid/__init__.py": "",
    "grid/size.py": "WIDTH = 5\n",
    "grid/env/__init__.py": "",
    "grid/env/walk.py": """
from grid.size import WIDTH
from .. import size

def step(x):
    # BEGIN SOLUTION 1
    return (x + 1) % WIDTH
    # END SOLUTION

def twice(x):
    return step(step(x)) % size.WIDTH
""",
    "grid/far.py": "from ..constants import STEP\nfrom .size import WIDTH\n",
}
RUBRIC = """
title = "Grid"
files = ["grid/env/walk.py"]
provided = ["constants.py", "grid/__init__.py", "grid/size.py", "grid/far.py", "grid/env/__init__.py"]
tasks = [{id = "1", title = "Walk", marks = 1}]
"""
CHECK = """
from fairmark import check, expect_equal
from grid.env.walk import step

@check("1")
def test_step(student):
    "A step wraps round"
    expect_equal(student.module("grid.env.walk").step(4), step(4))
    student.patch("grid.env.walk.step", lambda x: x + 2)
    expect_equal(student.module("grid.env.walk").twice(0), 4 * student.module("grid.far").STEP)
"""


def test_a_package_is_flattened_mutated_and_marked(tmp_path):
    grader = {"__init__.py": "", "rubric.toml": RUBRIC, "hidden/__init__.py": "", "hidden/test_a.py": CHECK}
    write(tmp_path, under("assignments/lab/", REFERENCE) | under("graders/lab/", grader))
    lab = Course(write(tmp_path, {"graders/__init__.py": ""})).assignment("lab")
    solved = flat_sources(lab, solved=True)
    assert solved["grid/far.py"] == b"from constants import STEP\nfrom .size import WIDTH\n"
    mutant = next(each for each in mutants_of(lab) if "x - 1" in each.new)
    with pool_for(lab) as pool:
        wrong = solved | {mutant.file: mutant.source.encode()}
        assert [mark(pool, files).total for files in (solved, wrong, {})] == [1, 0, 0]
