"""Reads from a course all that the judge and the workers need to mark one assignment."""

import os
from collections.abc import Iterable
from pathlib import Path

from platformdirs import user_cache_path, user_state_path

from ..course.definitions import check_definitions
from ..course.layout import Assignment, Course
from ..course.sources import flat_sources
from ..runtime.dataset import DataSet
from ..runtime.rubric import load_rubric
from ..runtime.sandbox.launcher import WorkerSetup, library_data
from ..runtime.suite import CheckSuite, data_files_in


def build_suite(
    assignment: Assignment, data: DataSet, seed: int, isolation: str, secrets: Iterable[Path] = ()
) -> CheckSuite:
    """`secrets` are further paths that workers must not read."""
    check_definitions(assignment)
    rubric = load_rubric(assignment.rubric_file, data.real)
    blank = flat_sources(assignment, solved=False)
    folders = library_data(data)
    workers = WorkerSetup(
        isolation=isolation,
        variables={name: os.pathsep.join(paths) for name, paths in folders.items() if paths},
        readable=[str(data.public), *(path for paths in folders.values() for path in paths)],
        secrets=[os.path.abspath(path) for path in (*_secrets_of(assignment, data), *secrets)],
    )
    return CheckSuite(
        name=assignment.name,
        grader=assignment.grader,
        rubric=rubric,
        data=data,
        seed=seed,
        workers=workers,
        provided={name: blank[name] for name in rubric.provided},
        blanks={name: blank[name] for name in rubric.files},
        data_files=data_files_in(data.public, [path.name for path in data.public.glob("*")]),
    )


def _secrets_of(assignment: Assignment, data: DataSet) -> list[Path]:
    """A worker reads only listed library folders; these are cut out of them, should they lie inside."""
    roots = {assignment.course.root, Course.bundled().root}
    parts = [
        root / name for root in roots for name in ("assignments", "graders", "resources", "tests", ".git")
    ]
    stores = [user_cache_path("fairmark"), user_state_path("fairmark"), data.hidden.parents[1]]
    return [*roots, *parts, *stores, data.hidden, Path.home()]
