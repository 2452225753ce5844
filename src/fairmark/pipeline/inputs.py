"""Digests of what marks depend on, by which a regrade knows what it can keep."""

import os

import msgspec

from ..course.check_digests import course_files
from ..course.environment import Environment
from ..course.layout import Assignment
from ..data.folders import folders_for
from ..gradebook.records import Inputs
from ..gradebook.store import digest
from ..pool.versions import fingerprint
from ..runtime.dataset import DataSet
from ..runtime.rubric import Late, Rubric


def shared_inputs(
    assignment: Assignment, environment: Environment, rubric: Rubric, data: DataSet, isolation: str
) -> Inputs:
    """All but the submission. The late policy and the manual items are applied afresh on every run."""
    automatic = msgspec.structs.replace(rubric, title="", report="", manual=[], late=Late())
    return Inputs(
        checks=digest([automatic, _course_files(assignment)]),
        data=digest([data.name, data.digest, data.hidden_digest]),
        versions=digest(fingerprint(assignment, environment)),
        isolation=isolation,
    )


def _course_files(assignment: Assignment) -> dict[str, str]:
    return {ascii(name): digest(content) for name, content in course_files(assignment).items()}


def machine_digest(environment: Environment, rubric: Rubric, data: DataSet) -> str:
    """Changes when a library is installed, or something is added to one of the rubric's data folders."""
    folders = [folder for copies in folders_for(rubric, data).values() for folder in copies]
    parts = {os.fsencode(path.name) for folder in folders for path in folder.glob("*/*")}
    return digest([sorted(environment.installed.items()), sorted(parts)])
