"""`fairmark adopt`, from top to bottom. The course is not touched until the assignment has been tried."""

import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...course.layout import Assignment, Course
from ...course.requirements import read_requirements
from ...runtime.errors import UserError
from ..scaffold import add_assignment, check_name_is_free
from .draft import Draft
from .folder import read_test_folder
from .notebook_draft import read_notebooks, source_notebooks
from .placement import Placement, Track, place_checks


@dataclass
class Adoption:
    assignment: Assignment
    placement: Placement
    notes: list[str]


def adopt(
    course: Course, name: str, path: Path, starter: Path | None, mutants: int, jobs: int | None, track: Track
) -> Adoption:
    check_name_is_free(course, name)
    for folder in filter(None, (starter, course.root, *course.root.parents)):
        if folder.is_file():
            raise UserError(f"{folder} is a file, where a folder is needed")
    for given in filter(None, (path, starter)):
        if not given.exists():
            raise UserError(f"{given} does not exist")
    with (
        tempfile.TemporaryDirectory(prefix="fairmark-adopt-") as scratch,
        warnings.catch_warnings(action="ignore", category=SyntaxWarning),  # the code is parsed many times
    ):

        def stage(draft: Draft) -> Assignment:
            """The draft in a course of its own, which pins what the real one does."""
            trial = Course(Path(tempfile.mkdtemp(dir=scratch)).resolve())
            if course.requirements.exists():
                trial.requirements.write_text(read_requirements(course.requirements).as_text(), "utf-8")
            add_assignment(trial, name, draft.course_files(name), draft.requirements())
            return trial.assignment(name)

        draft = _read(path, name, starter, stage)
        placement = place_checks(stage(draft), mutants, jobs, track)
    if draft.take_marks_from:
        draft.take_marks_from(placement.free)
        placement.free = []
    for check in placement.inside:
        draft.rubric.setdefault("checks", {}).setdefault(check, {})["inside"] = True
    if course.names() and not course.requirements.exists():
        draft.rubric["requires"] = None  # such a course uses whatever is installed
    add_assignment(course, name, draft.course_files(name), draft.requirements())
    unknown = [
        f"The code imports {module}, and no library of that name is known. Add it to requirements.txt and to "
        "`requires` in the rubric."
        for module, library in draft.libraries().items()
        if not library
    ]
    return Adoption(course.assignment(name), placement, draft.notes + unknown)


def _read(path: Path, name: str, starter: Path | None, stage: Callable[[Draft], Assignment]) -> Draft:
    if notebooks := source_notebooks(path):
        if starter:
            raise UserError("--starter is for a folder of code; a notebook has solution markers of its own")
        return read_notebooks(notebooks, name)
    if path.is_dir():
        return read_test_folder(path, name, starter, stage)
    raise UserError(f"{path} is neither a notebook for otter or nbgrader, nor a folder with tests")
