"""Keeps a class in the environment that it was first marked in, and records that in the output folder."""

from pathlib import Path

from ..course.environment import Environment, EnvironmentRecord
from ..course.layout import Assignment
from ..course.requirements import requirements_of
from ..course.venvs import environment_for
from ..files import write_atomically
from ..gradebook.store import PRIVATE, digest
from ..runtime.errors import UserError

RECORD = "environment.txt"


def class_environment(assignment: Assignment, out: Path, given: Path | None, forget: bool) -> Environment:
    """That of the record `given`; or else the folder's own, for as long as the course's pins allow it."""
    if given:
        return environment_for(assignment, EnvironmentRecord.read(given))
    earlier = EnvironmentRecord.read(out / RECORD) if (out / RECORD).exists() and not forget else None
    if earlier is None or not earlier.agrees_with(requirements_of(assignment)):
        return environment_for(assignment)
    try:
        return environment_for(assignment, earlier)
    except UserError as error:
        raise UserError(f"{error} (as in {out / RECORD}; `--forget environment` starts afresh)") from None


def record_environment(assignment: Assignment, environment: Environment, out: Path) -> list[str]:
    """Write the folder's record. If that replaces another, the old one is kept, and a note says where."""
    path, needs = out / RECORD, requirements_of(assignment)
    earlier = EnvironmentRecord.read(path) if path.exists() else None
    if earlier and earlier.python == environment.python:
        is_whole = {*needs.names} & environment.installed.keys() <= earlier.libraries.keys()
        if is_whole and earlier.libraries.items() <= environment.installed.items():
            return []
    notes = []
    if earlier:
        kept = out / PRIVATE / f"environment-{digest(earlier.as_text())[:8]}.txt"
        write_atomically(kept, path.read_bytes(), durable=True)
        notes = [f"Python or a library has changed. To mark as before, pass --environment {kept}"]
    write_atomically(path, environment.record(needs).as_text().encode(), durable=True)
    return notes
