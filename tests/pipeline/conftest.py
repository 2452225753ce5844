import re
import sys
from fractions import Fraction
from types import SimpleNamespace

import pytest

from fairmark.cli import main
from fairmark.pipeline import inputs, mark
from fairmark.runtime.result import CheckResult, Result, TaskResult


@pytest.fixture
def command(own_tally, monkeypatch, capfd):
    """Runs fairmark in a copy of the course, and gives what it printed. It must end with `status`."""
    monkeypatch.chdir(own_tally.course.root)

    def run(*words, status=0):
        monkeypatch.setattr(sys, "argv", ["fairmark", *map(str, words)])
        with pytest.raises(SystemExit) as end:
            main()
        printed = "".join(capfd.readouterr())
        assert (end.value.code or 0) == status, printed
        return printed

    return run


@pytest.fixture
def here(own_tally):
    return own_tally.course.root


@pytest.fixture
def work(solved):
    """Submissions worth 10 and 7 of the 10 automatic marks."""
    own = {name: text for name, text in solved.items() if name != "words.py"}
    wrong = own | {"scaling.py": own["scaling.py"].replace(b"axis=1", b"axis=0")}
    return SimpleNamespace(right=own, wrong=wrong)


class ScoreReader:
    """Stands in for the pool. A submission that says `SCORE = 7` earns seven tenths of every task."""

    def __init__(self, assignment):
        self.tasks = assignment.rubric.tasks

    def mark(self, jobs):
        for job in jobs:
            score = re.search(rb"SCORE = (\d+)", b"".join(job.files.values()))
            share, tasks, checks = Fraction(int(score[1]) if score else 0, 10), [], []
            for task in self.tasks:
                marks = share * Fraction(task.marks)
                common = {"title": task.title, "marks": float(marks), "max_marks": task.marks}
                tasks.append(TaskResult(id=task.id, exact=str(marks), **common))
                checks.append(CheckResult(id=f"check_{task.id}", task=task.id, outcome="passed", **common))
            most = sum(task.marks for task in self.tasks)
            total = float(share * Fraction(most))
            yield Result(
                student=job.student, status="marked", total=total, max=most, tasks=tasks, checks=checks
            )


@pytest.fixture
def scored(monkeypatch):
    """Makes `mark` quick, for tests of everything around the checks."""
    monkeypatch.setattr(
        mark, "_start_pool", lambda request, resources, assignment, *_: ScoreReader(assignment)
    )
    monkeypatch.setattr(inputs, "fingerprint", lambda *_: {})  # it reads all of fairmark's code each time
