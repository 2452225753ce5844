"""Writes a skeleton, but only one that is safe to hand out."""

from pathlib import Path

from ..course.dataset import DataSet
from ..course.layout import Assignment
from ..errors import UserError
from ..marker.job import Job
from ..marker.local import Marker
from .leaks import find_leaks
from .skeleton import build_skeleton
from .trials import release_trials


def release(assignment: Assignment, data: DataSet, seed: int, out: Path, *, solved: bool) -> None:
    """A solved skeleton is not for students, so it is written without the trials."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} is in the way: a skeleton goes into a new or empty folder")
    # Only the author's own code runs, so any machine can release.
    with Marker(assignment, data, seed, isolation="none") as marker:
        skeleton = build_skeleton(assignment, data, marker.blank(""), solved=solved)
        if not solved:
            if leaks := find_leaks(assignment, data, skeleton):
                raise _refusal(assignment, "leaks", leaks[0])
            trials = {trial.name: trial for trial in release_trials(assignment)}
            for result in marker.mark(
                Job(student=name, files=trial.files()) for name, trial in trials.items()
            ):
                if not (finding := trials[result.student].finding(result)).ok:
                    raise _refusal(assignment, finding.name, f"{finding.name}: {finding.summary}")
    skeleton.write(out)


def _refusal(assignment: Assignment, step: str, reason: str) -> UserError:
    return UserError(f"not released; {reason}. See `fairmark verify {assignment.name} --only {step}`")
