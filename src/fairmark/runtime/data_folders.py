"""Finds the data folders that a rubric names, and tells the workers' libraries where they are."""

import glob
import os
from pathlib import Path

from .rubric import DataFolder


def locate(folder: DataFolder, *supplied: Path) -> list[Path]:
    """The copies of `folder` that exist: those `supplied`, then those of its variable, then its `paths`."""
    patterns = (os.path.expanduser(each.replace("~/.cache", str(cache_home()))) for each in folder.paths)
    candidates = [
        *map(str, supplied),
        *os.environ.get(folder.variable, "").split(os.pathsep),
        *(path for pattern in patterns for path in sorted(glob.glob(pattern), reverse=True)),
    ]
    found = list(dict.fromkeys(Path(os.path.abspath(path)) for path in candidates if os.path.isdir(path)))
    return found if folder.search_path else found[:1]


def variables_for(located: dict[str, list[Path]]) -> dict[str, str]:
    """The workers' variables, given the folders for each. Workers have no home, so fonts are listed here."""
    folders = {"MPLCONFIGDIR": [cache_home() / "fairmark-matplotlib"], **located}
    return {name: os.pathsep.join(map(str, paths)) for name, paths in folders.items() if paths}


def cache_home() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
