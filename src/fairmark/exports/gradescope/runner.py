"""What run_autograder runs: mark ROOT/submission with what is in ROOT/source, into ROOT/results.

With --trial, it marks the reference instead. --measure is the same on an instructor's own machine.
"""

import dataclasses
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from ...course.environment import EnvironmentRecord
from ...course.layout import Assignment
from ...course.sources import flat_sources
from ...course.venvs import environment_for
from ...data.bundle import open_bundle
from ...files import write_atomically
from ...intake import Submission, load_submission
from ...pool.local import LocalPool
from ...runtime.dataset import DataSet
from ...runtime.errors import UserError
from ...runtime.job import Job
from ...runtime.result import Result
from ...runtime.sandbox.confinement import seccomp_works
from ...runtime.sandbox.isolation import sandbox_problem
from ...runtime.text import printable
from . import report

SETTINGS = "autograder.json"
RECORD = "environment.txt"
TRIAL = "trial.json"


class AutograderSettings(msgspec.Struct):
    assignment: str
    seed: int
    hidden: str  # the visibility of hidden checks


class Autograder:
    def __init__(self, root: Path) -> None:
        # One locked door is in front of the checks, data, seed, results and earlier submissions' marks.
        self.root = root
        root.chmod(0o700)
        self.settings = msgspec.json.decode(
            (root / "source" / SETTINGS).read_bytes(), type=AutograderSettings
        )
        self.assignment, self.data = open_bundle(root / "source", self.settings.assignment)

    def mark(self, files: dict[str, bytes], isolation: str) -> Result:
        environment = environment_for(self.assignment, EnvironmentRecord.read(self.root / "source" / RECORD))
        with _within_reach(self.assignment, self.data, isolation) as data:
            options: dict[str, Any] = {"jobs": 1, "isolation": isolation, "secrets": [self.root]}
            with LocalPool(
                self.assignment, data, self.settings.seed, environment=environment, **options
            ) as pool:
                [result] = pool.mark([Job(student="submission", files=files)])
        return result


def _isolation(without_landlock: str) -> str:
    return without_landlock if sandbox_problem() else "sandbox"


@contextmanager
def _within_reach(assignment: Assignment, data: DataSet, isolation: str) -> Iterator[DataSet]:
    """Another user cannot pass the locked door, so it gets a copy of what students may read."""
    if isolation != "user":
        yield data
        return
    with tempfile.TemporaryDirectory() as scratch:
        public = Path(shutil.copytree(data.public, Path(scratch, "public")))
        root = Path(scratch, "data-folders")
        for folder in assignment.rubric.data_folders:
            if (data.root / folder.name).is_dir():
                shutil.copytree(data.root / folder.name, root / folder.name)
        for path in (Path(scratch), *Path(scratch).rglob("*")):
            path.chmod(0o755 if path.is_dir() else 0o644)
        yield dataclasses.replace(data, public=public, root=root)


def mark_submission(root: Path) -> bool:
    """Whether the submission got a mark. What is printed goes to staff alone."""
    _write(root, report.unscored(report.OUR_FAULT))  # it stands if we go no further
    autograder = Autograder(root)
    submission = load_submission(root / "submission", autograder.assignment.rubric)
    if submission.refused:
        _write(root, report.unscored(f"{submission.refused} Hand it in again."))
        return False
    doubts = submission.reviews + _other_data(submission, autograder.data)
    result = autograder.mark(submission.files, _isolation("user"))
    doubts += submission.doubts if result.total != result.max else []
    if doubts and result.status == "marked":
        result.status = "review"
    result.reviews += doubts
    _write(root, report.scored(result, autograder.settings.hidden, submission.repairs + doubts))
    _say(result)
    return result.total is not None


def mark_reference(root: Path, isolation: str) -> bool:
    autograder = Autograder(root)
    result = autograder.mark(flat_sources(autograder.assignment, solved=True), isolation)
    (root / TRIAL).write_bytes(msgspec.json.encode(result))
    _say(result)
    for check in result.checks:
        if check.marks != check.max_marks:
            print(f"The reference lost marks on {check.id}: {check.outcome}")
    return result.total == result.max


def _other_data(submission: Submission, data: DataSet) -> list[str]:
    if submission.built_on in (None, data.digest):
        return []
    theirs = f"{submission.built_on_name} {submission.built_on}"
    return [
        f"The skeleton was built on other data ({theirs}) than the autograder ({data.name} {data.digest})."
    ]


def _say(result: Result) -> None:
    print(f"{result.status}: {result.total} of {result.max:g}, with isolation {result.isolation!r}")
    if result.isolation == "user" and not seccomp_works():
        print("This container has no seccomp, so students' code can use its network.")
    for reason in result.reviews:
        print(printable(reason))


def _write(root: Path, results: dict[str, Any]) -> None:
    write_atomically(root / "results" / "results.json", json.dumps(results, indent=1).encode())


def main(folder: str, mode: str = "") -> bool:
    root = Path(folder).resolve()
    if mode in ("--trial", "--measure"):
        return mark_reference(root, _isolation("user" if mode == "--trial" else "none"))
    return mark_submission(root)


if __name__ == "__main__":
    try:
        sys.exit(0 if main(*sys.argv[1:]) else 1)
    except UserError as error:
        sys.exit(f"fairmark: {error}")
