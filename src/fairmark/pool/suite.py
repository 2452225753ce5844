"""Reads from a course all that the judge and the workers need to mark one assignment."""

import os
from collections.abc import Iterable
from pathlib import Path

from platformdirs import user_cache_path, user_state_path

from ..course.check_digests import check_digests
from ..course.definitions import check_definitions
from ..course.environment import Environment
from ..course.layout import Assignment, Course
from ..course.sources import flat_sources
from ..data.folders import folders_for, models_for
from ..runtime.data_folders import variables_for
from ..runtime.dataset import DataSet
from ..runtime.rubric import load_rubric
from ..runtime.sandbox.launcher import WorkerSetup
from ..runtime.suite import CheckSuite, data_files_in


def build_suite(
    assignment: Assignment,
    environment: Environment,
    data: DataSet,
    seed: int,
    isolation: str,
    secrets: Iterable[Path] = (),
) -> CheckSuite:
    """`secrets` are further paths that workers must not read."""
    check_definitions(assignment)
    rubric = load_rubric(assignment.rubric_file, data.real)
    blank = flat_sources(assignment, solved=False)
    folders = folders_for(rubric, data)
    if rubric.models:
        folders["HF_HUB_CACHE"] = [models_for(rubric, environment)]
    variables = variables_for(folders)
    workers = WorkerSetup(
        python=environment.executable,
        isolation=isolation,
        variables=variables | {"HF_HUB_OFFLINE": "1"},
        readable=[
            str(data.public),
            *(path for paths in variables.values() for path in paths.split(os.pathsep)),
        ],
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
        blanks={name: blank[name] for name in rubric.student_files},
        digests=check_digests(assignment, rubric),
        data_files=data_files_in(data.public, [path.name for path in data.public.glob("*")]),
    )


def _secrets_of(assignment: Assignment, data: DataSet) -> list[Path]:
    """A worker reads only listed library folders; these are cut out of them, should they lie inside."""
    roots = {assignment.course.root, Course.bundled().root}
    parts = [
        root / name for root in roots for name in ("assignments", "graders", "resources", "tests", ".git")
    ]
    stores = [user_cache_path("fairmark"), user_state_path("fairmark"), data.root]
    return [*roots, *parts, *stores, data.hidden, Path.home()]
