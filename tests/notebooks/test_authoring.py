"""From an author's notebook to the students' one."""

import json
from pathlib import Path

import nbformat
import pytest

from fairmark.authoring.leaks import find_leaks
from fairmark.authoring.mutants import mutants_of
from fairmark.authoring.skeleton import Skeleton
from fairmark.authoring.variants import Edit, apply_edits
from fairmark.course.notebooks import cut_notebook, notebook_of, render_notebook
from fairmark.course.sources import flat_sources
from fairmark.data.sets import open_data
from fairmark.runtime.errors import UserError
from fairmark.runtime.job import Listing
from fairmark.runtime.notebooks.cells import read_cells

from .tools import Notebook, cell, text


def rendered(*cells, solved=False, metadata=None):
    saved = json.loads(notebook_of(list(cells))) | {"metadata": metadata or {}}
    cut = cut_notebook(json.dumps(saved).encode(), Path("lab.ipynb"), ("1", "2"), ("why",))
    return render_notebook(cut, lambda _: solved)


def sources(*cells, **options):
    return [each.source for each in read_cells(rendered(*cells, **options))[1:]]


def test_nothing_of_a_solution_is_released():
    output = {"output_type": "stream", "name": "stdout", "text": "SECRET"}
    written = text(
        "![](attachment:a.png)\n"
        "<!-- BEGIN SOLUTION why -->\n![SECRET](attachment:b.png)\n<!-- END SOLUTION -->"
    )
    written["attachments"] = {"a.png": {"image/png": "SHOWN"}, "b.png": {"image/png": "SECRET"}}
    content = rendered(
        cell("# BEGIN SOLUTION 1\nx = 'SECRET'\n# END SOLUTION", outputs=[output], note="SECRET"),
        cell("print(x)", outputs=[output]),
        written,
        metadata={"widgets": "SECRET"},
    )
    nbformat.validate(nbformat.reads(content, 4))
    assert b"SECRET" not in content and b"SHOWN" in content


def test_a_question_ends_with_the_given_code_below_it():
    answer = cell("# BEGIN SOLUTION 1\nx = 1\n# END SOLUTION")
    assert sources(answer, cell("y = x"), text("Next"), cell("z = 2")) == [
        'raise NotImplementedError("Task 1")',
        "y = x",
        'check_task("1")',
        "Next",
        "z = 2",
    ]
    assert sources(answer, text("So:"), cell("y = x"), cell("# CHECK 1"))[1:] == [
        "So:",
        "y = x",
        'check_task("1")',
    ]


def test_a_prompt_replaces_the_placeholder():
    answer = cell("# BEGIN SOLUTION 1\nx = 1\n# PROMPT x = ...\n# END SOLUTION")
    assert (sources(answer)[0], sources(answer, solved=True)[0]) == ("x = ...", "x = 1")


@pytest.mark.parametrize(
    ("bad", "complaint"),
    [
        (cell("# BEGIN SOLUTION 1\nx = 1"), "cell 1: BEGIN SOLUTION has no END"),
        (cell("### BEGIN SOLUTION\nx = 1\n### END SOLUTION"), "cell 1, line 1: a region starts"),
        (cell("y = 0\nx = 1 # SOLUTION"), "cell 1, line 2: a region starts"),
        (cell("# BEGIN SOLUTION 9\nx = 1\n# END SOLUTION"), "no task '9'"),
        (text("# BEGIN SOLUTION why\nBecause.\n# END SOLUTION"), "<!-- BEGIN SOLUTION ITEM -->"),
        (text("<!-- begin solution -->\nBecause."), "a region starts"),
        (cell("# CHECK 9"), "'9' is no task"),
    ],
)
def test_a_doubtful_marker_is_an_error(bad, complaint):
    with pytest.raises(UserError, match=complaint):
        rendered(bad)


def test_a_written_answer_that_is_quoted_is_a_leak(squares, blank):
    def leaks(notebook):
        skeleton = Skeleton({"lab.ipynb": notebook.content}, {}, {})
        return find_leaks(squares, open_data(squares, None, 1), skeleton, Listing([], [], None))

    assert leaks(blank) == []
    (leak,) = leaks(blank.set("q4", "Hint: Each gap is two more than the last one."))
    assert "lab.ipynb, cell 10" in leak


def test_mutants_change_one_cell_of_a_task(squares):
    mutants = {mutant.new: mutant for mutant in mutants_of(squares)}
    assert (mutants["return x - x"].place, mutants["return x - x"].tasks) == (
        "lab.ipynb:cell6:3",
        ("double",),
    )
    assert Notebook(mutants["return x - x"].source)["a2"]["source"] == "def double(x):\n    return x - x"
    assert not any("display" in mutant.old for mutant in mutants.values())


def test_a_variant_edits_a_cell(squares):
    edits = [
        Edit("lab.ipynb", function="double", code="def double(x):\n    return 0"),
        Edit("lab.ipynb", "16", "1"),
    ]
    edited = Notebook(apply_edits(flat_sources(squares, solved=True), edits)["lab.ipynb"])
    assert edited["a2"]["source"].split() == ["def", "double(x):", "return", "0"]
    assert "append(1)" in edited["a3"]["source"]
