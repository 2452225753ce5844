"""Which of a course's files an assignment depends on.

A regrade, the sample's cache, a copied assignment and the bundles for a cluster or Gradescope all ask here.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..files import files_under
from .layout import Assignment

FOLDERS = ("assignments", "graders", "resources")
_IMPORT = re.compile(r"(?m)^\s*(?:from\s+[\w.]+\s+)?import\s+(?:\([^)]*\)|.*)")
_NAMED_PATH = re.compile(rf"\b(?:{'|'.join(FOLDERS)})\W{{1,6}}\w+")  # as in a path, or `import_module`

Part = tuple[str, str | None]  # one of FOLDERS and an assignment, or None for the files that all share


def dependencies(assignment: Assignment, start: tuple[str, ...] = FOLDERS) -> dict[str, Path]:
    """The files, by their path in the course.

    These are the assignment's own and the shared ones in the folders `start`, and whatever those import or
    name: another assignment's, or a module, package or file at the course's root. Variants are left out.
    """
    course = assignment.course
    names = course.names()
    parts = _parts(course.root, names)
    at_root = {
        path.name: path for path in course.root.iterdir() if path.name not in FOLDERS and path.name[0] != "."
    }
    found: dict[str, Path] = {}
    waiting = [parts.pop((folder, owner), {}) for folder in start for owner in (None, assignment.name)]
    if "graders" in start and "conftest.py" in at_root:
        waiting.append({"conftest.py": at_root.pop("conftest.py")})
    while waiting:
        for name, path in waiting.pop().items():
            found[name] = path
            if path.suffix != ".py":
                continue
            text = path.read_text(encoding="utf-8", errors="replace")
            for statement in _IMPORT.findall(text) + _NAMED_PATH.findall(text):
                words = re.findall(r"\w+", statement)
                for folder in [each for each in FOLDERS if each in words] or [name.partition("/")[0]]:
                    owners = {None, *(owner_of(f"{word}.py", names) for word in words)}
                    waiting += [parts.pop((folder, owner)) for owner in owners if (folder, owner) in parts]
                waiting += _imported_from_root(words, at_root)
            named = [each for each in at_root if re.search(rf"[\"'/]{re.escape(each)}[\"']", text)]
            waiting += [{each: at_root.pop(each)} for each in named if at_root[each].is_file()]
    return dict(sorted(found.items()))


def owner_of(name: str, assignments: list[str]) -> str | None:
    """The assignment to which a path in one of FOLDERS belongs: `lab/a.py`, `lab.py` or `lab_pages.py`."""
    owners = (each for each in assignments if name.startswith((f"{each}/", f"{each}.", f"{each}_")))
    return max(owners, key=len, default=None)


def _parts(root: Path, assignments: list[str]) -> dict[Part, dict[str, Path]]:
    parts: dict[Part, dict[str, Path]] = defaultdict(dict)
    for folder in FOLDERS:
        for name, path in files_under(root / folder).items():
            if (folder, *name.split("/")[1:2]) != ("graders", "variants"):
                parts[folder, owner_of(name, assignments)][f"{folder}/{name}"] = path
    return dict(parts)


def _imported_from_root(words: list[str], at_root: dict[str, Path]) -> Iterator[dict[str, Path]]:
    for word in words:
        if f"{word}.py" in at_root:
            yield {f"{word}.py": at_root.pop(f"{word}.py")}
        elif word in at_root and any(at_root[word].glob("*.py")):
            yield files_under(at_root.pop(word), f"{word}/")
