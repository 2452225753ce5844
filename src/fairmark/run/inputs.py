"""Digests of what marks depend on, by which a regrade knows what it can keep."""

import os
import sys
from pathlib import Path

import msgspec

from ..course.dataset import DataSet
from ..course.layout import Assignment
from ..course.rubric import Late, Rubric
from ..data.manifest import files_in
from ..judge.launcher import library_data
from ..marker.node import fingerprint
from ..results.ledger import Inputs
from ..results.store import digest

NOT_CHECKS = {"__pycache__", "variants", "demo.toml", "rubric.toml"}


def shared_inputs(assignment: Assignment, rubric: Rubric, data: DataSet, isolation: str) -> Inputs:
    """All but the submission. The late policy and the manual items are applied afresh on every run."""
    automatic = msgspec.structs.replace(rubric, title="", report="", manual=[], late=Late())
    return Inputs(
        checks=digest([automatic, _course_files(assignment)]),
        data=digest([data.name, data.digest, data.hidden_digest]),
        versions=digest(fingerprint(assignment.course)),
        isolation=isolation,
    )


def _course_files(assignment: Assignment) -> dict[str, str]:
    """A check may import from anywhere in the course; other assignments count only if this one names them."""
    course = assignment.course
    names = sorted(course.names(), key=len, reverse=True)
    owned: dict[str | None, dict[str, Path]] = {}
    for folder in ("graders", "assignments", "resources"):
        for name, path in files_in(course.root / folder).items():
            if not any(part in NOT_CHECKS or part.startswith(".") for part in name.split("/")):
                owner = next((n for n in names if name.startswith((f"{n}/", f"{n}.", f"{n}_"))), None)
                owned.setdefault(owner, {})[f"{folder}/{name}"] = path
    digests = {}
    waiting = [None, assignment.name]
    while waiting:
        owner = waiting.pop()
        for name, path in owned.pop(owner, {}).items():
            content = path.read_bytes()
            digests[ascii(name)] = digest(content)
            if owner and name.endswith(".py"):
                waiting += [other for other in names if other in owned and other.encode() in content]
    return digests


def machine_digest(data: DataSet) -> str:
    """Changes when a library, or a package of NLTK or Stanza data, is installed."""
    found = library_data(data)
    libraries = [path for entry in sys.path if entry for path in Path(entry).glob("*.dist-info")]
    packages = [
        path
        for folder in found["NLTK_DATA"] + found["STANZA_RESOURCES_DIR"]
        for path in Path(folder).glob("*/*")
    ]
    return digest(sorted({os.fsencode(path.name) for path in libraries + packages}))
