"""How `fairmark mark` spends its time. `python -m benchmarks.marking --help` lists the measurements."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from fairmark.course.layout import Assignment, Course
from fairmark.course.seed import course_seed
from fairmark.data.sets import open_data

from .classes import write_class
from .measure import CORES, Cost, fairmark, measured, run, show
from .rivals.graders import COURSE

app = typer.Typer(add_completion=False)
Names = Annotated[list[str] | None, typer.Argument(help="Bundled assignments. Default: all.")]
DataFolder = Annotated[Path | None, typer.Option("--data", help="Prepared data. Default: the sample.")]


@contextlib.contextmanager
def sample_class(assignment: Assignment, count: int, varied: bool = True) -> Iterator[list[Path]]:
    open_data(assignment, None, course_seed(assignment.course))  # made once for a course, so not timed
    with tempfile.TemporaryDirectory() as scratch:
        yield write_class(assignment, count, Path(scratch, "class"), varied)


def mark(assignment: Assignment, students: list[Path], *options: object, out: str = "out", **how) -> Cost:
    folder = students[0].parent
    options += ("--out", folder.with_name(out), "--course", assignment.course.root)
    with measured() as cost:
        fairmark("mark", assignment.name, folder, *options, **how)
    return cost


def result_of(student: Path) -> dict:
    return json.loads((student.parent.with_name("out") / "results" / f"{student.name}.json").read_bytes())


def bundled(names: list[str] | None) -> list[Assignment]:
    return [Course.bundled().assignment(name) for name in names or Course.bundled().names()]


@app.command()
def overhead(names: Names = None, data: DataFolder = None, count: int = 40, pytest_runs: int = 40) -> None:
    """CPU time outside the students' processes: of `mark`, and of one `pytest` for each submission."""
    rows = []
    on_data = ["--data", data] if data else []
    for assignment in bundled(names):
        with sample_class(assignment, count) as students:
            whole = mark(assignment, students, *on_data)
            own = [result_of(student)["cpu_seconds"] for student in students]
            runs = students[:pytest_runs]
            with measured() as apart:
                for student in runs:
                    command = ["-m", "pytest", "-q", assignment.grader, f"--submission={student}"]
                    run([sys.executable, *command, *([f"--data={data}"] if data else [])], statuses=(0, 1))
        ours, theirs = (whole.cpu - sum(own)) / count, (apart.cpu - sum(own[: len(runs)])) / len(runs)
        rows.append((assignment.name, whole.wall, sum(own) / count, ours, theirs, ours / theirs))
    headings = ["Assignment", "Wall s", "Student's CPU s", "Outside: mark", "Outside: pytest", "Share"]
    show(f"{count} varied submissions; CPU seconds for each", headings, rows)


@app.command()
def regrade(names: Names = None, count: int = 40) -> None:
    """A first marking, a regrade after one check is edited, and another after its weight is changed."""
    rows = []
    for original in bundled(names):
        with sample_class(original, count) as students:
            course = students[0].parent.with_name("course")
            for folder in ("spec", "assignments", "graders", "resources"):
                shutil.copytree(original.course.root / folder, course / folder)
            shutil.copy(original.course.requirements, course)
            assignment = Course(course).assignment(original.name)
            open_data(assignment, None, course_seed(assignment.course))
            first = mark(assignment, students)
            check = edit_a_check(assignment, {each["id"] for each in result_of(students[0])["checks"]})
            edited = mark(assignment, students)
            with assignment.rubric_file.open("a") as rubric:
                rubric.write(f"\n[checks.{check}]\nweight = 7\n")
            weighted = mark(assignment, students)
        rows.append((assignment.name, check, first.cpu, edited.cpu, edited.cpu / first.cpu, weighted.cpu))
    show(f"CPU seconds for {count}", ["Assignment", "Check", "First", "Edited", "Share", "Weight"], rows)


def edit_a_check(assignment: Assignment, ids: set[str]) -> str:
    """Change the title of the middle one among the hidden checks that the rubric does not name."""
    pattern = re.compile(r'def test_(\w+)\([^)]*\):\n +"""')
    paths = sorted(assignment.grader.glob("hidden/test_*.py"))
    found = [(path, match) for path in paths for match in pattern.finditer(path.read_text())]
    found = [each for each in found if each[1][1] in ids - assignment.rubric.checks.keys()]
    path, match = found[len(found) // 2]
    path.write_text(path.read_text().replace(match[0], f"{match[0]}Edited: "))
    return match[1]


@app.command()
def scaling(small: int = 400, large: int = 4000) -> None:
    """One core and all, a small class and a large one, and a regrade with nothing changed."""
    assignment = Course(COURSE.resolve()).assignment("ten_checks")
    costs = {}
    for count in dict.fromkeys([small, large]):
        with sample_class(assignment, count) as students:
            if count == small:
                one_core = partial(os.sched_setaffinity, 0, [min(os.sched_getaffinity(0))])
                costs["mark, on one core", count] = mark(assignment, students, out="one", preexec_fn=one_core)
            costs["mark", count] = mark(assignment, students)
            costs["mark again", count] = mark(assignment, students)
    rows = [(*key, c.cpu, c.wall, f"{c.wall / key[1]:.4f}", round(c.first_mb)) for key, c in costs.items()]
    headings = ["Command", "Submissions", "CPU s", "Wall s", "Wall s each", "Coordinator MB"]
    show(f"The ten-check assignment on {CORES} cores", headings, rows)


@app.command()
def steadiness(names: Names = None, count: int = 100, busy: int = 4) -> None:
    """Mark the right solutions again and again beside busy processes, and count each total."""
    with contextlib.ExitStack() as stack:
        for _ in range(busy):
            process = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(process.kill)
        for assignment in bundled(names):
            with sample_class(assignment, count, varied=False) as students:
                folder = students[0].parent
                fairmark("mark", assignment.name, folder, "--out", folder.with_name("out"))
                marks = Counter(f"{r['total']}/{r['max']} {r['status']}" for r in map(result_of, students))
            print(assignment.name, dict(marks), flush=True)


if __name__ == "__main__":
    app()
