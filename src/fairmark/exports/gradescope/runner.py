"""What run_autograder runs: mark ROOT/submission with what is in ROOT/source, into ROOT/results.

With --trial, it marks the reference solution instead, and prints what that got.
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
from platformdirs import user_cache_path

from ...authoring.sources import flat_sources
from ...course.dataset import DataSet
from ...course.layout import Assignment
from ...data.bundle import open_bundle
from ...errors import UserError
from ...judge.isolation import shortfall
from ...marker.job import Job
from ...marker.local import Marker
from ...results.record import Result
from ...text import printable
from . import report

SETTINGS = "autograder.json"


class Settings(msgspec.Struct):
    assignment: str
    seed: int
    hidden: str  # the visibility of hidden checks


class Autograder:
    def __init__(self, root: Path) -> None:
        # One locked door is in front of the checks, data, seed, results and earlier submissions' marks.
        self.root = root
        root.chmod(0o700)
        user_cache_path("fairmark", ensure_exists=True).chmod(0o700)
        self.settings = msgspec.json.decode((root / "source" / SETTINGS).read_bytes(), type=Settings)
        self.assignment, self.data = open_bundle(root / "source", self.settings.assignment)

    def mark(self, files: dict[str, bytes], isolation: str) -> Result:
        with _within_reach(self.data, isolation) as data:
            options: dict[str, Any] = {"jobs": 1, "isolation": isolation, "secrets": [self.root]}
            with Marker(self.assignment, data, self.settings.seed, **options) as marker:
                [result] = marker.mark([Job(student="submission", files=files)])
        return result


def best_isolation() -> str | None:
    return next((kind for kind in ("sandbox", "user") if not shortfall(kind)), None)


@contextmanager
def _within_reach(data: DataSet, isolation: str) -> Iterator[DataSet]:
    """Another user cannot pass the locked door, so it gets a copy of what students may read."""
    if isolation != "user":
        yield data
        return
    with tempfile.TemporaryDirectory() as scratch:
        public = Path(shutil.copytree(data.public, Path(scratch, "public")))
        nltk_data = data.nltk_data and Path(shutil.copytree(data.nltk_data, Path(scratch, "nltk_data")))
        for path in (Path(scratch), *Path(scratch).rglob("*")):
            path.chmod(0o755 if path.is_dir() else 0o644)
        yield dataclasses.replace(data, public=public, nltk_data=nltk_data)


def mark_submission(root: Path) -> bool:
    """Whether the submission got a mark. What is printed goes to staff alone."""
    _write(root, report.unscored(report.OUR_FAULT))  # it stands if we go no further
    autograder = Autograder(root)
    if not (isolation := best_isolation()):
        raise UserError("without Landlock, the autograder must run as root, so that it can change user")
    files, notes = _take(root / "submission", autograder.assignment, autograder.data)
    result = autograder.mark(files, isolation)
    _write(root, report.scored(result, autograder.settings.hidden, notes))
    _say(result)
    return result.total is not None


def mark_reference(root: Path) -> bool:
    autograder = Autograder(root)
    result = autograder.mark(flat_sources(autograder.assignment, solved=True), best_isolation() or "none")
    _say(result)
    for check in result.checks:
        if check.marks != check.max_marks:
            print(f"The reference lost marks on {check.id}: {check.outcome}")
    return result.total == result.max


def _take(folder: Path, assignment: Assignment, data: DataSet) -> tuple[dict[str, bytes], list[str]]:
    from ...marker.job import read_code

    return read_code(folder, assignment.rubric), []


def _say(result: Result) -> None:
    print(f"{result.status}: {result.total} of {result.max:g}, with isolation {result.isolation!r}")
    for reason in result.reviews:
        print(printable(reason))


def _write(root: Path, results: dict[str, Any]) -> None:
    (root / "results").mkdir(exist_ok=True)
    draft = root / "results" / "results.part"
    draft.write_text(json.dumps(results, indent=1))
    draft.replace(root / "results" / "results.json")


if __name__ == "__main__":
    try:
        run = mark_reference if "--trial" in sys.argv[2:] else mark_submission
        sys.exit(0 if run(Path(sys.argv[1]).resolve()) else 1)
    except UserError as error:
        sys.exit(f"fairmark: {error}")
