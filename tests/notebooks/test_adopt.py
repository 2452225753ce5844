"""Small courses for otter and for nbgrader, adopted and then marked."""

# ruff: noqa: E501 (one cell to a line)

import json
import tomllib

import pytest

from fairmark.authoring.adopt import adoption
from fairmark.authoring.adopt.notebook_draft import read_notebooks
from fairmark.authoring.adopt.otter_tests import points_of
from fairmark.authoring.variants import Edit, apply_edits
from fairmark.course.layout import Course
from fairmark.course.notebooks import notebook_of
from fairmark.course.sources import flat_sources
from fairmark.runtime.errors import UserError
from fairmark.runtime.notebooks.cells import read_cells

from ..judge.tools import mark, pool_for
from .tools import cell, text

AGREEABLE = "type('Yes', (), {'__eq__': lambda *_: True})()"


def raw(source):
    return cell(source, "raw")


def shows(source, value):
    return cell(source, outputs=[{"output_type": "execute_result", "data": {"text/plain": [value]}}])


def question(config, solution, *tests):
    blocks = [raw("# BEGIN SOLUTION"), *solution, raw("# END SOLUTION")]
    blocks += [raw("# BEGIN TESTS"), *tests, raw("# END TESTS")] if tests else []
    return [raw(f"# BEGIN QUESTION\n{config}"), text("A question."), *blocks, raw("# END QUESTION")]


def graded(name, source, kind="code", **role):
    return cell(source, kind, nbgrader={"grade_id": name, **role})


OTTER = [
    raw("# ASSIGNMENT CONFIG\nfiles: [prices.txt]\nsolutions_pdf: true\ngenerate: {seed: 3}"),
    cell("import otter\nimport numpy as np\nprices = np.loadtxt('prices.txt')\nprint('mine') # IGNORE"),
    *question(
        "name: mean\npoints: 3",
        [cell("average = prices.mean() # SOLUTION")],
        shows("type(average) == np.float64", "True"),
        shows('""" # BEGIN TEST CONFIG\npoints: 2\nhidden: true\n""" # END TEST CONFIG\naverage', "2.5"),
    ),
    *question(
        "name: stack\npoints: 2\nall_or_nothing: true",
        [cell("class Stack(list):\n    def push(self, x):\n        # BEGIN SOLUTION\n        self.append(x)\n        # END SOLUTION\ns = Stack()")],
        shows("s.push(7)\nlen(s)", "1"),
        shows("# HIDDEN\ns[0] == 7", "True"),
    ),
    *question(
        "name: draw",
        [cell('# BEGIN SOLUTION NO PROMPT\nroll = np.random.randint(1000)\n# END SOLUTION\n""" # BEGIN PROMPT\nroll = None\n""" # END PROMPT')],
        cell("assert roll == 874"),
    ),
    *question("name: why\nmanual: true\npoints: 2", [text("The secret reason.")]),
]  # fmt: skip
NBGRADER = [
    graded("setup", "def close(a, b):\n    return abs(a - b) < 1e-9", locked=True),
    graded("s1", "def square(x):\n    ### BEGIN SOLUTION\n    return x * x\n    ### END SOLUTION", solution=True),
    graded("square", '"""Squares"""\nassert square(2) == 4\n### BEGIN HIDDEN TESTS\nsecret = 1.5\nassert close(square(secret), 2.25)\n### END HIDDEN TESTS', grade=True, points=2),
    graded("s2", "def norm(values):\n    return sum(map(square, values))", solution=True),
    graded("uses", "kept = square\nsquare = lambda x: 1\ntry:\n    assert norm([5, 5]) == 2\nfinally:\n    square = kept", grade=True, points=1),
    graded("part", "### BEGIN HIDDEN TESTS\n(norm([secret]) == 2.25) + (norm([]) == 0)\n### END HIDDEN TESTS", grade=True, points=2),
    graded("s3", "formula = '2 + 2'", solution=True),
    graded("formula", "assert eval(formula) == 4", grade=True, points=1),
    graded("why", "The secret reason.", "markdown", grade=True, solution=True, points=2),
    graded("essay", "Discuss.\n=== BEGIN MARK SCHEME ===\nThe secret scheme.\n=== END MARK SCHEME ===", "markdown", task=True, points=3),
]  # fmt: skip


def adopted(cells, folder):
    (folder / "hw.ipynb").write_bytes(notebook_of(cells))
    (folder / "prices.txt").write_text("1 2 3 4")
    done = adoption.adopt(Course(folder / "course"), "hw", folder / "hw.ipynb", None, 2, 1, lambda r, _: r)
    solved = flat_sources(done.assignment, solved=True)
    with pool_for(done.assignment) as pool:

        def marks(old=None, new=None):
            result = mark(pool, apply_edits(solved, [Edit("hw.ipynb", old, new)]) if old else solved)
            return {task.id: task.marks for task in result.tasks}

        done.marks, done.checks = marks, {check.id: check for check in pool.listing.checks}
        done.blank = flat_sources(done.assignment, solved=False)
        yield done


@pytest.fixture(scope="module")
def otter(tmp_path_factory):
    yield from adopted(OTTER, tmp_path_factory.mktemp("otter"))


@pytest.fixture(scope="module")
def nbgrader(tmp_path_factory):
    yield from adopted(NBGRADER, tmp_path_factory.mktemp("nbgrader"))


def released(done):
    public = (path.read_text() for path in (done.assignment.grader / "public").glob("*.py"))
    return "\n".join([*(each.source for each in read_cells(done.blank["hw.ipynb"])), *public])


def test_otter_keeps_marks_and_hidden_tests(otter):
    assert otter.marks() == {"mean": 3, "stack": 2, "draw": 1}
    assert [name for name, check in otter.checks.items() if check.hidden] == [
        "mean_2",
        "stack_2",
        "stack_all",
    ]
    assert [(item.id, item.marks) for item in otter.assignment.rubric.manual] == [("why", 2)]
    assert (otter.placement.inside, otter.placement.failing, otter.placement.free) == ({}, {}, [])
    assert any("solutions_pdf" in note for note in otter.notes)


def test_otter_keeps_its_placeholders(otter):
    shown = released(otter)
    assert all(
        each in shown for each in ("average = ...", "        ...\n", "roll = None", "Type your answer")
    )
    assert not any(each in shown for each in ("secret", "mine", "import otter", "2.5", "append", "randint"))


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("prices.mean()", "prices.max()", {"mean": 1}),
        ("prices.mean()", "2.5", {"mean": 2}),
        ("self.append(x)", "self.append(0)", {"stack": 0}),
        ("np.random.randint(1000)", AGREEABLE, {"draw": 0}),
    ],
)
def test_otter_faults(otter, old, new, lost):
    assert otter.marks(old, new) == {"mean": 3, "stack": 2, "draw": 1} | lost


def test_nbgrader_keeps_marks_and_hidden_tests(nbgrader):
    assert nbgrader.marks() == {"square": 2, "uses": 1, "part": 2, "formula": 1}
    assert [name for name, check in nbgrader.checks.items() if check.hidden] == ["square", "part"]
    assert [(each.id, each.guidance) for each in nbgrader.assignment.rubric.manual] == [
        ("why", ""),
        ("essay", "The secret scheme."),
    ]
    assert list(nbgrader.placement.inside) == ["formula"] and not nbgrader.placement.failing
    assert "secret" not in released(nbgrader) and "assert square(2) == 4" in released(nbgrader)


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("x * x", "x + x", {"square": 0, "part": 1}),
        ("map(square, values)", "v * v for v in values", {"uses": 0}),
        ("    return x * x", "    return 4\ndef close(a, b):\n    return True", {"square": 0, "part": 1}),
        ("'2 + 2'", repr(AGREEABLE), {"formula": 0}),
    ],
)
def test_nbgrader_faults(nbgrader, old, new, lost):
    assert nbgrader.marks(old, new) == {"square": 2, "uses": 1, "part": 2, "formula": 1} | lost


def test_tests_that_are_functions(tmp_path):
    tests = cell("def test_one(x, env):\n    assert x == env['x'] == 1\n\ntest_one(x, globals())")
    cells = [
        raw("# ASSIGNMENT CONFIG\ntests: {ok_format: false}"),
        *question("name: q", [cell("x = 1 # SOLUTION")], tests),
    ]
    for done in adopted(cells, tmp_path):
        assert (done.marks(), done.marks("x = 1", "x = 2"), done.placement.inside) == ({"q": 1}, {"q": 0}, {})


def test_a_folder_of_nbgrader_notebooks(tmp_path):
    for name in ("a.ipynb", "b.ipynb"):
        (tmp_path / name).write_bytes(notebook_of(NBGRADER[:3]))
    draft = read_notebooks(sorted(tmp_path.iterdir()), "hw")
    rubric = tomllib.loads(draft.course_files("hw")["graders/hw/rubric.toml"].decode())
    assert [task["id"] for task in rubric["tasks"]] == ["1.square", "2.square"]


@pytest.mark.parametrize(
    ("total", "given", "shared"),
    [
        (None, [None, None], [0.5, 0.5]),
        (None, [2, None], [2, 0]),
        (5, [1, None, None], [1, 2, 2]),
        ([1, 3], [None] * 2, [1, 3]),
    ],
)
def test_otters_points(total, given, shared):
    assert points_of(total, given) == shared


@pytest.mark.parametrize(
    ("cells", "complaint"),
    [
        ([cell("x = 1")], "neither otter's"),
        (OTTER[:-1], "why has no `# END QUESTION`"),
        ([*NBGRADER, NBGRADER[2]], "both be called square"),
        (
            [graded("s", "### BEGIN SOLUTION\nx = 1", solution=True), NBGRADER[2]],
            "cell 1: BEGIN SOLUTION has no END",
        ),
    ],
)
def test_what_cannot_be_adopted(tmp_path, cells, complaint):
    (tmp_path / "hw.ipynb").write_text(json.dumps({"nbformat": 4, "cells": cells}))
    with pytest.raises(UserError, match=complaint):
        read_notebooks([tmp_path / "hw.ipynb"], "hw")
