"""The same ten checks in each grader.

Each function sets its grader up in `work`, which is not timed, and returns the step that is: it marks the
submissions on all cores, and gives each one's total.
"""

import json
import os
import re
import shutil
import zipfile
from collections.abc import Callable
from pathlib import Path

from fairmark.runtime.notebooks.cells import read_cells
from fairmark.runtime.sandbox.launcher import ONE_THREAD

from ..classes import totals
from ..measure import CORES, on_all_cores, run
from ..measure import fairmark as run_fairmark
from .course.graders.ten_checks.public import cases

COURSE = Path(__file__).parent / "course"
SHARED = [COURSE / "graders/ten_checks/public" / name for name in ("cases.py", "probes.py")]
NAMES = [case.__name__ for case in cases.ALL]

Marking = Callable[[], dict[str, float]]


def _environment(tools: Path, work: Path) -> dict[str, str]:
    """One thread and no unused pytest plugins, as fairmark has: both save the others CPU time."""
    for path in SHARED:
        shutil.copy(path, work)
    return os.environ | {
        **ONE_THREAD,
        "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(work),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTHONWARNINGS": "ignore",  # nbgrader fails a cell that writes to standard error
    }


def _one_by_one(mark: Callable[[Path], float], students: list[Path]) -> Marking:
    return lambda: dict(zip([s.name for s in students], on_all_cores(mark, students), strict=True))


def _in_shares(mark: Callable[[int, list[Path]], dict[str, float]], students: list[Path]) -> Marking:
    """For a grader that can mark many in one process: one such process for each core."""
    shares = [(number, students[number::CORES]) for number in range(min(CORES, len(students)))]
    return lambda: {
        k: v for part in on_all_cores(lambda share: mark(*share), shares) for k, v in part.items()
    }


def fairmark(tools: Path, work: Path, students: list[Path]) -> Marking:
    def mark() -> dict[str, float]:
        run_fairmark(
            "mark",
            "ten_checks",
            students[0].parent,
            "--out",
            work / "out",
            "--course",
            work.parent / "course",
        )
        return totals(work / "out")

    return mark


def pytest(tools: Path, work: Path, students: list[Path]) -> Marking:
    tests = "".join(f"def test_{name}(): cases.{name}(solution, probes)\n" for name in NAMES)
    (work / "test_ten.py").write_text(f"import cases, probes, solution\n{tests}")
    environment = _environment(tools, work)
    return _one_by_one(lambda student: _passed(tools, student, environment, work), students)


def _passed(tools: Path, student: Path, environment: dict[str, str], *arguments: object) -> float:
    command = [tools / "python", "-m", "pytest", "-q", "-pno:cacheprovider", "--tb=line", *arguments]
    passed = re.search(r"(\d+) passed", run(command, statuses=(0, 1), cwd=student, env=environment))
    return float(passed[1]) if passed else 0.0


def gradescope_utils(tools: Path, work: Path, students: list[Path]) -> Marking:
    tests = "".join(f"    @weight(1)\n    def test_{n}(self): cases.{n}(solution, probes)\n" for n in NAMES)
    (work / "run_tests.py").write_text(
        "import unittest, cases, probes, solution\n"
        "from gradescope_utils.autograder_utils.decorators import weight\n"
        "from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner\n"
        f"class Ten(unittest.TestCase):\n{tests}"
        "JSONTestRunner().run(unittest.defaultTestLoader.loadTestsFromTestCase(Ten))\n"
    )
    environment = _environment(tools, work)

    def mark(student: Path) -> float:
        return json.loads(run([tools / "python", "-m", "run_tests"], cwd=student, env=environment))["score"]

    return _one_by_one(mark, students)


def _code_cells(student: Path) -> list[str]:
    """Of the student's notebook, less those that run fairmark's checks. A script is one cell."""
    if (script := student / "solution.py").exists():
        return [script.read_text()]
    cells = read_cells((student / "solution.ipynb").read_bytes())
    return [cell.source for cell in cells if cell.kind == "code" and "check_task" not in cell.source]


def _notebook(student: Path, with_tests: bool = True) -> str:
    def cell(name: str, source: str, **role: object) -> dict:
        marks = {"grade": False, "solution": False, "locked": False, "schema_version": 3, "grade_id": name}
        fields = {"cell_type": "code", "execution_count": None, "outputs": [], "id": name, "source": source}
        return {**fields, "metadata": {"nbgrader": marks | role}}

    own_module = "import sys\nsolution = sys.modules['solution'] = sys.modules['__main__']\n"
    cells = [cell(f"answer{n}", source, solution=True) for n, source in enumerate(_code_cells(student))]
    if with_tests:
        cells += [cell("setup", f"{own_module}import cases, probes")]
        cells += [cell(n, f"cases.{n}(solution, probes)", grade=True, locked=True, points=1) for n in NAMES]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}, "cells": cells}
    )


def nbgrader(tools: Path, work: Path, students: list[Path]) -> Marking:
    environment = _environment(tools, work)
    for number, student in enumerate(students):
        course = work / str(number % CORES)
        source = _notebook(student)
        for folder in ("source/ten", f"submitted/{student.name}/ten"):
            (course / folder).mkdir(parents=True, exist_ok=True)
            (course / folder / "ten.ipynb").write_text(source)
        if number < CORES:
            run([tools / "nbgrader", "generate_assignment", "ten"], cwd=course, env=environment)

    def mark(number: int, share: list[Path]) -> dict[str, float]:
        course = work / str(number)
        run([tools / "nbgrader", "autograde", "ten"], cwd=course, env=environment)
        run([tools / "nbgrader", "export"], cwd=course, env=environment)
        headings, *rows = (line.split(",") for line in (course / "grades.csv").read_text().splitlines())
        return {row[headings.index("student_id")]: float(row[headings.index("score")]) for row in rows}

    return _in_shares(mark, students)


OTTER_TEST = """
import sys, types
from otter.test_files import test_case
OK_FORMAT = False
name = "{name}"
points = 1

@test_case()
def test(env):
    solution = sys.modules["solution"] = types.SimpleNamespace(**env)
    import cases, probes
    cases.{name}(solution, probes)
"""
OTTER_CLASS = """
import json, sys
from otter.api import grade_submission
zipped, out, *paths = sys.argv[1:]
json.dump([grade_submission(path, zipped, quiet=True).total for path in paths], open(out, "w"))
"""


def otter_grader(tools: Path, work: Path, students: list[Path]) -> Marking:
    """Without Docker, which would cost it more."""
    environment = _environment(tools, work)
    with zipfile.ZipFile(work / "autograder.zip", "w") as zipped:
        zipped.writestr("otter_config.json", "{}")
        for name in NAMES:
            zipped.writestr(f"tests/{name}.py", OTTER_TEST.format(name=name))

    handed_in = {student: student / "solution.py" for student in students}
    for student in (each for each in students if not handed_in[each].exists()):
        handed_in[student] = work / f"{student.name}.ipynb"
        handed_in[student].write_text(_notebook(student, with_tests=False))

    def mark(number: int, share: list[Path]) -> dict[str, float]:
        out, files = work / f"{number}.json", [handed_in[student] for student in share]
        run([tools / "python", "-c", OTTER_CLASS, work / "autograder.zip", out, *files], env=environment)
        return dict(zip([student.name for student in share], json.loads(out.read_text()), strict=True))

    return _in_shares(mark, students)


PRAIRIELEARN_SANDBOX = """
import probes
from solution import seqs_to_ids, train_classifier

def forward(*arguments):
    return [part.tolist() for part in probes.forward(*arguments)]

def predict(texts, labels, unseen):
    return train_classifier(texts, labels).predict(unseen)
"""
PRAIRIELEARN_TESTS = """
from functools import partial
from types import SimpleNamespace
import cases, numpy, pytest

sandbox_timeout = 60

def run(case, sandbox):
    call = partial(sandbox.query_function, query_timeout=60)
    solution = SimpleNamespace(
        seqs_to_ids=partial(call, "seqs_to_ids"),
        train_classifier=lambda *data: SimpleNamespace(predict=partial(call, "predict", *data)),
    )
    case(solution, SimpleNamespace(forward=lambda *given: [*map(numpy.array, call("forward", *given))]))
"""
PRAIRIELEARN_TEST = """
@pytest.mark.grading_data(name="{name}", points=1)
def test_{name}(module_sandbox):
    run(cases.{name}, module_sandbox)
"""


def pytest_prairielearn_grader(tools: Path, work: Path, students: list[Path]) -> Marking:
    """With one sandbox for all ten checks, which costs it least. Only arrays and JSON can come back."""
    environment = _environment(tools, work)
    (work / "test_ten").mkdir()
    (work / "test_ten/student_code.py").write_text(PRAIRIELEARN_SANDBOX)
    tests = "".join(PRAIRIELEARN_TEST.format(name=name) for name in NAMES)
    (work / "test_ten.py").write_text(PRAIRIELEARN_TESTS + tests)

    def mark(student: Path) -> float:
        own = environment | {"PYTHONPATH": f"{work}{os.pathsep}{student}"}
        return _passed(tools, student, own, "-ppytest_prairielearn_grader.plugin", work / "test_ten.py")

    return _one_by_one(mark, students)


GRADERS = (fairmark, gradescope_utils, pytest, pytest_prairielearn_grader, nbgrader, otter_grader)
ALL = {grader.__name__.replace("_", "-"): grader for grader in GRADERS}
FOR_NOTEBOOKS = ["fairmark", "nbgrader", "otter-grader"]
