"""The secret from which a course's hidden inputs are drawn."""

import hashlib
import os
import secrets

from filelock import FileLock
from platformdirs import user_state_path

from ..runtime.errors import UserError
from .layout import Course


def course_seed(course: Course) -> int:
    """The instructor's seed for this course, made on first use and kept outside the course's folder."""
    if given := os.environ.get("FAIRMARK_SEED"):
        if not given.isdecimal():
            raise UserError(f"FAIRMARK_SEED must be a whole number, not {given!r}")
        return int(given)
    folder = user_state_path("fairmark") / "seeds"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / hashlib.sha256(os.fsencode(course.root)).hexdigest()[:16]
    with FileLock(folder / "lock"):
        if not path.exists() or not path.stat().st_size:
            path.write_text(str(secrets.randbits(53)))  # as wide as a JSON number can carry
        return int(path.read_text())
