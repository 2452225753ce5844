"""A notebook assignment whose second question changes the first one's variable, and whose third needs it."""

import pytest

from fairmark.course.layout import Course
from fairmark.course.notebooks import notebook_of
from fairmark.course.sources import flat_sources

from ..judge.tools import mark, pool_for
from .tools import Notebook, cell, text

CELLS = [
    text("# Squares of numbers", "title"),
    cell("%matplotlib inline\nimport math\n\nnumbers = [1, 2, 3]", id="given"),
    text("First, make a list of their squares.", "q1"),
    cell("# BEGIN SOLUTION squares\nvalues = [n * n for n in numbers]\n# END SOLUTION", id="a1"),
    text("Now write a function that doubles a number.", "q2"),
    cell("def double(x):\n    # BEGIN SOLUTION double\n    return x + x\n    # END SOLUTION", id="a2"),
    text("Append 16 to the list, then find the total.", "q3"),
    cell("# BEGIN SOLUTION total\nvalues.append(16)\ntotal = sum(values)\n# END SOLUTION", id="a3"),
    text("Why do squares grow so fast? Draw them too.", "q4"),
    text("<!-- BEGIN SOLUTION why -->\nEach gap is two more than the last one.\n<!-- END SOLUTION -->", "a4"),
    cell("# BEGIN SOLUTION plot\ndisplay(values)\n# END SOLUTION", id="a5"),
]
RUBRIC = """
title = "Squares"
files = ["lab.ipynb"]
limits = { cell_seconds = 1, memory_mb = 300 }
tasks = [
    { id = "squares", title = "Squares", marks = 1 },
    { id = "double", title = "Double", marks = 2 },
    { id = "total", title = "Total", marks = 4 },
]
manual = [{ id = "why", title = "Why", marks = 1 }, { id = "plot", title = "Plot", marks = 1 }]
"""
PUBLIC = '''
import pytest
from fairmark import check, expect_equal

@check("squares")
@pytest.mark.parametrize("attempt", [1, 2])
def test_squares(student, attempt):
    """The squares, which this check spoils for whatever shares its worker"""
    expect_equal(student.module("lab").values, [1, 4, 9])
    student.attribute(student.module("lab"), "values").append(attempt)

@check("double")
def test_double(student):
    """Doubling"""
    expect_equal(student.module("lab").double(4), 8)
    assert not hasattr(student.module("lab"), "total")
'''
HIDDEN = '''
from fairmark import check, expect_equal

@check("total")
def test_total(student):
    """The total"""
    expect_equal(student.module("lab").total, 30)
'''


@pytest.fixture(scope="session")
def squares(tmp_path_factory):
    root = tmp_path_factory.mktemp("notebook_course")
    files = {
        "spec/squares.md": "{{marks:squares}} {{marks:double}} {{marks:total}} {{marks:why}} {{marks:plot}}",
        "assignments/squares/lab.ipynb": notebook_of(CELLS).decode(),
        "graders/squares/rubric.toml": RUBRIC,
        "graders/squares/public/test_examples.py": PUBLIC,
        "graders/squares/hidden/test_unseen.py": HIDDEN,
    }
    packages = ("", "squares/", "squares/public/", "squares/hidden/")
    for name, content in (files | {f"graders/{each}__init__.py": "" for each in packages}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    return Course(root).assignment("squares")


@pytest.fixture
def right(squares):
    return Notebook(flat_sources(squares, solved=True)["lab.ipynb"])


@pytest.fixture
def blank(squares):
    return Notebook(flat_sources(squares, solved=False)["lab.ipynb"])


@pytest.fixture(scope="session")
def marked(squares):
    with pool_for(squares) as pool:
        yield lambda notebook, **options: mark(
            pool, {"lab.ipynb": getattr(notebook, "content", notebook)}, **options
        )
