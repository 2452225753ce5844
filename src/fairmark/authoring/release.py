"""Writes a skeleton, but only one that is safe to hand out."""

from pathlib import Path

from ..course.layout import Assignment
from ..pool.local import LocalPool
from ..runtime.dataset import DataSet
from ..runtime.errors import UserError
from ..runtime.job import Job
from .imports import unlisted_imports
from .leaks import find_leaks
from .skeleton import build_skeleton
from .trials import blank_trials, release_trials


def release(assignment: Assignment, data: DataSet, seed: int, out: Path, *, solved: bool) -> None:
    """A solved skeleton is not for students, so it is written without the trials."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} is in the way: a skeleton goes into a new or empty folder")
    # Only the author's own code runs, so any machine can release.
    with LocalPool(assignment, data, seed, isolation="none") as pool:
        skeleton = build_skeleton(assignment, data, pool.listing, solved=solved)
        if not solved:
            for problem in unlisted_imports(assignment, pool.environment):
                raise UserError(f"not released; {problem}")
            if leaks := find_leaks(assignment, data, skeleton, pool.listing):
                raise _refusal(assignment, "leaks", leaks[0])
            _prove_marks(assignment, pool)
    skeleton.write(out)


def _prove_marks(assignment: Assignment, pool: LocalPool) -> None:
    """Each task is also blanked alone, since a blank prerequisite could hide an unmarked answer."""
    trials = {trial.name: trial for trial in (*release_trials(assignment), *blank_trials(assignment))}
    jobs = (
        Job(student=name, files=trial.files(), tasks=tuple(trial.tasks)) for name, trial in trials.items()
    )
    # Jobs finish in any order, and the same fault should always give the same message.
    for result in sorted(pool.mark(jobs), key=lambda result: list(trials).index(result.student)):
        if result.total != (result.max if result.student == "reference" else 0):
            finding = trials[result.student].finding(result)
            raise _refusal(assignment, finding.name, f"{finding.name}: {finding.summary}")


def _refusal(assignment: Assignment, step: str, reason: str) -> UserError:
    return UserError(f"not released; {reason}. See `fairmark verify {assignment.name} --only {step}`")
