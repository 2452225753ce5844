"""Which of the files in a submission's folder are its code."""

import os
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from ..course.rubric import Rubric

NOT_CODE = {"checks", "venv", "env", "site-packages", "__pycache__", "__MACOSX", "node_modules"}


def _is_skipped(folder: str) -> bool:
    return folder in NOT_CODE or folder.startswith(".")


def is_code(name: str, rubric: Rubric) -> bool:
    """Whether the file at this relative POSIX path goes to the judge: Python, or one of `extras`."""
    *folders, file = PurePosixPath(name).parts
    if file.startswith(".") or any(map(_is_skipped, folders)):
        return False
    return file.endswith(".py") or (
        not folders and any(fnmatch(file.lower(), p.lower()) for p in rubric.extras)
    )


def read_code(folder: Path, rubric: Rubric) -> dict[str, bytes]:
    """Links are skipped: they could point at anything that the marker can read."""
    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            name
            for name in folders
            if not _is_skipped(name) and not Path(parent, name, "pyvenv.cfg").exists()
        )
        for path in (Path(parent, name) for name in sorted(names)):
            name = path.relative_to(folder).as_posix()
            if is_code(name, rubric) and path.is_file() and not path.is_symlink():
                files[name] = path.read_bytes()
    return files
