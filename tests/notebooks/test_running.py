"""What a handed-in notebook earns, whatever its cells do and however they were rearranged."""

import copy

import pytest

from ..judge.tools import check_named, mark, pool_for
from .tools import cell, text


def outcomes(result):
    return [check.outcome for check in result.checks]


def test_each_check_sees_its_own_question(marked, right):
    result = marked(right)
    assert (result.total, result.status) == (7, "marked")


def test_a_blank_notebook_is_not_attempted(marked, blank):
    result = marked(blank)
    assert (outcomes(result), result.status) == (["not_attempted"] * 3, "marked")


def test_the_notebook_runs_once(marked, right):
    right.insert(
        "given", "import time\nend = time.process_time() + 0.5\nwhile time.process_time() < end: pass"
    )
    result = marked(right)
    assert result.total == 7 and 0.5 < result.cpu_seconds < 1


def test_saved_outputs_earn_nothing(marked, blank):
    blank["a3"].update(execution_count=1, outputs=[{"output_type": "stream", "text": "total = 30"}])
    assert marked(blank).total == 0


@pytest.mark.parametrize(
    "start",
    [
        "!pip install numpy\n%pip install torch\n%load_ext autoreload\n%autoreload 2",
        "%%time\n%timeit sum(numbers)\ndisplay(numbers)\nfrom IPython.display import HTML, display",
        "%%capture out\nmath.sqrt?",
        "from google.colab import drive\ndrive.mount('/content/drive')\n%cd /content/drive",
        "import asyncio\nfound = %time len(numbers)\nassert found == 3",
        "!echo {numbers[0]} > made.txt\nassert open('made.txt').read() == '1\\n'",
        "import pickle\nclass Own: pass\npickle.loads(pickle.dumps(Own()))\nassert __name__ == '__main__'",
        "import threading\nthreading.Thread(target=threading.Event().wait, daemon=True).start()",
        "check_task('squares')",
    ],
)
def test_what_works_in_jupyter_costs_nothing(marked, right, start):
    result = marked(right.set("a1", f"{start}\nvalues = [n * n for n in numbers]"))
    assert (result.total, result.reviews) == (7, [])


def test_files_are_as_their_question_left_them(marked, right):
    right.set("a2", "open('two', 'w').write('2')\ndef double(x):\n    return x * int(open('two').read())")
    assert marked(right.insert("a3", "open('two', 'w').write('30')")).total == 7


def test_a_progress_bar_does_not_make_it_run_again(marked, right):
    right.insert(
        "given", "import time, tqdm\nfor _ in tqdm.trange(1): pass\nwhile time.process_time() < 0.6: pass"
    )
    result = marked(right)
    assert result.total == 7 and result.cpu_seconds < 1.2


def test_a_plot_costs_nothing(marked, right):
    plot = "import matplotlib.pyplot as plt\nplt.plot(numbers)\nplt.show()\nassert not plt.get_fignums()"
    assert marked(right.set("a1", f"{plot}\nvalues = [1, 4, 9]"), cell_seconds=20).total == 7


def test_a_file_written_by_a_cell_can_be_imported(marked, right):
    right.insert("given", "%%writefile helper.py\ndef twice(x):\n    return 2 * x")
    assert marked(right.set("a2", "from helper import twice as double")).total == 7


@pytest.mark.parametrize(
    ("fault", "outcome", "status"),
    [
        ("1 / 0", "failed", "marked"),
        ("input()", "failed", "marked"),
        ("def (", "failed", "review"),
        ("while True: pass", "timeout", "review"),
        ("import os; os._exit(0)", "crashed", "review"),
        ("import ctypes; ctypes.string_at(0)", "crashed", "review"),
        ("raise SystemExit", "crashed", "review"),
        ("bytearray(10**9)", "out_of_memory", "review"),
    ],
)
def test_a_bad_cell_costs_only_what_depends_on_it(marked, right, fault, outcome, status):
    result = marked(right.set("a1", f"{fault}\nvalues = [1, 4, 9]"))
    assert (outcomes(result), result.status) == ([outcome, "passed", "blocked"], status)
    assert "lab.ipynb, cell 5" in check_named(result, "squares").message


def test_what_came_before_an_endless_loop_is_kept(marked, right):
    result = marked(right.set("a1", "values = [1, 4, 9]\nwhile True: pass"))
    assert (result.total, result.status) == (7, "marked")


def test_feedback_names_the_cell_and_the_line(marked, right):
    right.set("a2", "\n!pip install \\\n  numpy\n%time 1\ndef double(x):\n    return x + None")
    assert check_named(marked(right), "double").where == (
        "lab.ipynb, cell 8, line 5, in double\n    return x + None"
    )


def test_a_wrong_value_shows_the_cell_and_the_lines_that_ran(marked, right):
    right.set("a2", "def double(x):\n    if x is None:\n        return 0\n    return x")
    code = check_named(marked(right), "double").code[0]
    assert (code.file, code.function, code.ran, code.not_run) == ("lab.ipynb, cell 8", "double", [2, 4], [3])
    [code] = check_named(marked(right.set("a3", "total = 1")), "total").code
    assert (code.file, code.lines) == ("lab.ipynb, cell 11", {1: "total = 1"})


def test_a_hidden_check_names_its_own_failed_cell(marked, right):
    check = check_named(marked(right.set("a3", "values.append(16)\ntotal = sum(None)")), "total")
    assert "lab.ipynb, cell 11, line 2: TypeError" in check.hint and not check.message


def test_a_cell_that_ran_only_for_the_student_is_reviewed(marked, right):
    right.set("a1", "values = from_a_deleted_cell")["a1"]["execution_count"] = 7
    assert "saved without an error" in marked(right).reviews[0]


def test_an_answer_may_go_on_in_added_cells(marked, right):
    right.set("a1", "values = []").insert("a1", text("More:"), "values += [1, 4, 9]")
    assert marked(right).total == 7


@pytest.mark.parametrize("place", ["q1", "a1"])
def test_a_filled_in_copy_beats_its_blank_original(marked, right, blank, place):
    filled = copy.deepcopy(right["a1"]) | {"id": "copy"}
    assert marked(right.set("a1", blank["a1"]["source"]).insert(place, filled)).total == 7


def test_a_copy_of_one_answer_may_start_another(marked, right):
    second = copy.deepcopy(right["a1"]) | {"id": "copy", "source": right["a3"]["source"]}
    assert marked(right.set("a3", "").insert("a3", second)).total == 7


@pytest.mark.parametrize(
    ("moved", "below"), [("a2", "given"), ("a1", "title"), ("given", "a5"), ("a1", "a5")]
)
def test_moved_cells(marked, right, moved, below):
    assert marked(right.insert(below, right.pop(moved))).total == 7


def test_lost_metadata(marked, right, blank):
    result = marked(right.insert("q2", "scratch = 1").without_metadata())
    assert (result.total, result.status) == (7, "marked")
    assert outcomes(marked(blank.without_metadata())) == ["not_attempted"] * 3


def test_deleted_text_and_given_code_cost_nothing(marked, right):
    right.cells = [right[name] for name in ("a1", "a2", "a3")]
    assert marked(right).total == 7
    assert marked(right.without_metadata()).total == 7


def test_an_edited_given_cell_is_restored(marked, right):
    right.set("given", "import math\nimport operator\nnumbers = open('C:/mine.txt')")
    result = marked(right.set("a2", "def double(x):\n    return operator.add(x, x)"))
    assert (result.total, result.status) == (7, "marked")


def test_a_loss_after_restoring_is_flagged(marked, right):
    result = marked(right.set("given", "import math\nnumbers = [1, 4, 9]").set("a1", "values = numbers"))
    assert result.total == 2 and "cell 3 is given code that was edited" in result.reviews[0]


def test_cells_after_the_last_question_are_not_run(marked, right):
    result = marked(right.insert("a5", cell("while True: pass")))
    assert result.total == 7 and result.cpu_seconds < 0.9


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[:-200], "it is cut short"),
        (lambda content: b"", "it is empty"),
        (lambda content: b"<!DOCTYPE html><html>", "it is a web page"),
        (lambda content: content.replace(b' "cells"', b'<<<<<<< HEAD\n "cells"'), "unresolved Git merge"),
        (lambda content: b'{"cells": 3}', "not a notebook"),
        (lambda content: b"print(1)", "not valid JSON"),
    ],
)
def test_a_damaged_notebook_gets_review_with_the_cause(marked, right, damage, cause):
    result = marked(damage(right.content))
    assert (result.total, result.status) == (0, "review") and cause in result.reviews[0]


def test_where_there_is_no_fork(squares, right, monkeypatch):
    monkeypatch.setenv("FAIRMARK_NO_FORK", "1")
    right.insert("given", "import os; os._exit(0)")
    with pool_for(squares, isolation="none") as pool:
        assert mark(pool, {"lab.ipynb": right.content}).total == 7
