"""A course and one assignment's data in one zip, for a machine that shares no disk with this one."""

import zipfile
from pathlib import Path

from ..course.dependencies import dependencies
from ..course.layout import Assignment, Course
from ..course.requirements import requirements_of
from ..files import files_in
from ..runtime.dataset import DataSet
from .folders import folders_for, holds
from .manifest import MANIFEST, Manifest, Share, dataset_in, encode_manifest


def add_bundle(archive: zipfile.ZipFile, assignment: Assignment, data: DataSet) -> None:
    """Write `course/` and `data/`. Of the course, only what this assignment depends on goes.

    Of each data folder, the data set's own copy goes, and each part that the rubric has a download for.
    """
    for name, path in dependencies(assignment).items():
        if name != "requirements.txt":
            archive.write(path, f"course/{name}")
    archive.writestr("course/requirements.txt", requirements_of(assignment).as_text())
    parts = {f"{assignment.name}/public": data.public, f"{assignment.name}/hidden": data.hidden}
    located = folders_for(assignment.rubric, data)
    for folder in assignment.rubric.data_folders:
        if (own := data.root / folder.name).is_dir():
            parts[folder.name] = own
        for download in folder.downloads:
            copy = next((each for each in located[folder.variable] if holds(each, download)), own)
            if copy != own:
                parts[f"{folder.name}/{download.path}"] = copy / download.path
    for name, path in parts.items():
        _add_data(archive, path, name)
    shares = {assignment.name: Share(data.digest, data.hidden_digest, stamp="")}
    manifest = Manifest(name=data.name, real=data.real, assignments=shares)
    archive.writestr(f"data/{MANIFEST}", encode_manifest(manifest))


def _add_data(archive: zipfile.ZipFile, folder: Path, name: str) -> None:
    archive.write(folder, f"data/{name}")  # it may be an empty folder, or one file
    for inner, path in files_in(folder).items():
        archive.write(path, f"data/{name}/{inner}")


def open_bundle(folder: Path, assignment: str) -> tuple[Assignment, DataSet]:
    """From the folder where it was unpacked. Other users can then read only the data that students get."""
    data = dataset_in(folder / "data", assignment)
    for secret in (folder / "course", data.hidden):
        secret.chmod(0o700)
    return Course(folder / "course").assignment(assignment), data
