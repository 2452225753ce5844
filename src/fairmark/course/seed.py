"""The secret from which a course's hidden inputs are drawn."""

import hashlib
import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_state_path

from ..runtime.errors import UserError
from .layout import Assignment, Course


def course_seed(course: Course) -> int:
    """The instructor's seed for this course, made on first use and kept outside the course's folder.

    Once it has been retired, a new one takes its place.
    """
    if given := os.environ.get("FAIRMARK_SEED"):
        if not given.isdecimal():
            raise UserError(f"FAIRMARK_SEED must be a whole number, not {given!r}")
        return int(given)
    folder = _folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / hashlib.sha256(os.fsencode(course.root)).hexdigest()[:16]
    with FileLock(folder / "lock"):
        if not path.exists() or not path.stat().st_size or _retirement(int(path.read_text())).exists():
            path.write_text(str(secrets.randbits(53)))  # as wide as a JSON number can carry
        return int(path.read_text())


def seed_for_class(assignment: Assignment) -> int:
    """The seed with which to mark a new class."""
    if is_retired(seed := course_seed(assignment.course), assignment.name):
        raise UserError(
            f"the hidden inputs that this FAIRMARK_SEED gives {assignment.name} have been revealed to "
            "students; unset it, or choose another"
        )
    return seed


def retire(seed: int, assignment: str) -> None:
    """Record that students know the hidden inputs which `seed` gives this assignment."""
    _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    _retirement(seed).mkdir(exist_ok=True)
    (_retirement(seed) / assignment).touch()


def is_retired(seed: int, assignment: str) -> bool:
    return (_retirement(seed) / assignment).exists()


def _folder() -> Path:
    return user_state_path("fairmark") / "seeds"


def _retirement(seed: int) -> Path:
    return _folder() / f"retired-{hashlib.sha256(str(seed).encode()).hexdigest()[:16]}"
