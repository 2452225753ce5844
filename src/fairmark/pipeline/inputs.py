"""Digests of what marks depend on, by which a regrade knows what it can keep."""

import os
import sys
from pathlib import Path

import msgspec

from ..course.dependencies import dependencies
from ..course.layout import Assignment
from ..gradebook.records import Inputs
from ..gradebook.store import digest
from ..pool.node import fingerprint
from ..runtime.dataset import DataSet
from ..runtime.rubric import Late, Rubric
from ..runtime.sandbox.launcher import library_data

NOT_CHECKS = {"demo.toml", "rubric.toml"}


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
    files = dependencies(assignment).items()
    return {ascii(name): digest(path.read_bytes()) for name, path in files if path.name not in NOT_CHECKS}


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
