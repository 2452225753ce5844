"""Solution regions that are taken from a starter, or from another tool's markers."""

import ast
from pathlib import Path

import pytest

from fairmark.authoring.adopt.solution_regions import every_function, from_markers, from_starter, name_tasks
from fairmark.course.regions import cut

SOLUTION = '''
import math
LIMIT = 42
def helper(x): return x * 271
def norm(xs, scale=1):
    """The solution's words."""
    total = 0
    for x in xs:
        # square it
        if x > 0:
            total += helper(x)
        elif x < 0:
            total -= 314
    return math.sqrt(total)
def last():
    return [
        161,
    ]
'''
STARTERS = [
    "LIMIT = None\ndef last(): pass\ndef norm(xs):\n\t# TODO\n\traise NotImplementedError\n",
    "def norm(xs, scale=1):\n    total = \n    for x in xs:\n        # TODO\n    return math.sqrt(total)\n",
    "def norm(xs, scale=1):\n  total = 0\n  for x in xs:\n"
    "    if x > 0:\n      ...  # TODO\n    elif x < 0: pass\n",
    "",
]


def solved_and_blank(marked):
    pieces = cut(name_tasks(marked, lambda *_: ["1"]).encode(), Path("a.py"), ["1"])
    blank = "".join(piece.text if piece.stub is None else piece.stub for piece in pieces)
    ast.parse(blank)
    exec("".join(piece.text for piece in pieces), names := {})
    assert (names["norm"]([2, -1], scale=1) ** 2, names["last"]()) == (pytest.approx(228), [161])
    return names, blank


@pytest.mark.parametrize("starter", STARTERS)
def test_the_reference_is_the_solution_and_the_skeleton_has_only_the_starter(starter):
    names, blank = solved_and_blank(from_starter(SOLUTION, starter))
    assert names["LIMIT"] == 42
    assert [each for each in ("42", "271", "314", "161", "square it", "words") if each in blank] == []
    assert "TODO" in blank or "..." in starter or not starter


def test_a_marker_inside_a_statement_takes_the_whole_statement():
    marked = SOLUTION.replace(
        "        161,", "        ### BEGIN SOLUTION\n        161,\n        ### END SOLUTION"
    )
    _, blank = solved_and_blank(from_markers(marked.replace("total -= 314", "total -= 314  # SOLUTION")))
    assert "161" not in blank and "314" not in blank and "271" in blank


def test_with_neither_every_body_is_a_region():
    _, blank = solved_and_blank(every_function(SOLUTION))
    assert blank.count("raise NotImplementedError") == 3 and "square it" not in blank
