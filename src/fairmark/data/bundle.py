"""A course and one assignment's data in one zip, for a machine that shares no disk with this one."""

import zipfile
from pathlib import Path

from ..course.dataset import DataSet
from ..course.layout import Assignment, Course
from .manifest import MANIFEST, NLTK_DATA, Manifest, Share, dataset_in, encode_manifest, files_in

COURSE_FOLDERS = ("spec", "assignments", "graders", "resources")


def add_bundle(archive: zipfile.ZipFile, assignment: Assignment, data: DataSet) -> None:
    """Write `course/` and `data/`. Checks may import from anywhere in the course, so all of its code goes."""
    for folder in COURSE_FOLDERS:
        add_folder(archive, assignment.course.root / folder, f"course/{folder}", skip={"variants"})
    archive.write(assignment.course.requirements, "course/requirements.txt")
    parts = {f"{assignment.name}/public": data.public, f"{assignment.name}/hidden": data.hidden}
    for name, source in (parts | ({NLTK_DATA: data.nltk_data} if data.nltk_data else {})).items():
        archive.mkdir(f"data/{name}", 0o755)  # it may be empty
        for inner, path in files_in(source).items():
            archive.write(path, f"data/{name}/{inner}")
    shares = {assignment.name: Share(data.digest, data.hidden_digest, stamp="")}
    manifest = Manifest(name=data.name, real=data.real, assignments=shares)
    archive.writestr(f"data/{MANIFEST}", encode_manifest(manifest))


def add_folder(archive: zipfile.ZipFile, folder: Path, name: str, skip: set[str]) -> None:
    """Add a folder of code, less its caches, its dot-files and the inner folders named in `skip`."""
    for inner, path in files_in(folder).items():
        parts = inner.split("/")
        if not {"__pycache__", *skip} & set(parts[:-1]) and not any(part[0] == "." for part in parts):
            archive.write(path, f"{name}/{inner}")


def open_bundle(folder: Path, assignment: str) -> tuple[Assignment, DataSet]:
    """From the folder where it was unpacked. Other users can then read only the data that students get."""
    data = dataset_in(folder / "data", assignment)
    for secret in (folder / "course", data.hidden):
        secret.chmod(0o700)
    return Course(folder / "course").assignment(assignment), data
