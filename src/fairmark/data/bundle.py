"""A course and one assignment's data in one zip, for a machine that shares no disk with this one."""

import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

from ..course.dataset import DataSet
from ..course.layout import Assignment, Course
from . import MissingSource
from .manifest import MANIFEST, NLTK_DATA, Manifest, Share, dataset_in, encode_manifest, files_in
from .resources import importing_from, open_sources

COURSE_FOLDERS = ("spec", "assignments", "graders", "resources")


def add_bundle(archive: zipfile.ZipFile, assignment: Assignment, data: DataSet, nltk_path: list[str]) -> None:
    """Write `course/` and `data/`. Checks may import from anywhere in the course, so all of its code goes.

    `nltk_path` is where students' code finds NLTK's data here. The packages that the course names go too.
    """
    root = assignment.course.root
    for folder in COURSE_FOLDERS:
        add_folder(archive, root / folder, f"course/{folder}", skip={"variants"})
    archive.write(assignment.course.requirements, "course/requirements.txt")
    _add_data(archive, data.public, f"{assignment.name}/public")
    _add_data(archive, data.hidden, f"{assignment.name}/hidden")
    with tempfile.TemporaryDirectory() as installed, importing_from(root):
        for folder in [] if data.nltk_data else nltk_path[::-1]:
            with suppress(MissingSource):
                open_sources(root, Path(folder)).write_nltk_data(Path(installed))
        _add_data(archive, data.nltk_data or Path(installed), NLTK_DATA)
    shares = {assignment.name: Share(data.digest, data.hidden_digest, stamp="")}
    manifest = Manifest(name=data.name, real=data.real, assignments=shares)
    archive.writestr(f"data/{MANIFEST}", encode_manifest(manifest))


def _add_data(archive: zipfile.ZipFile, folder: Path, name: str) -> None:
    archive.mkdir(f"data/{name}", 0o755)  # it may be empty
    for inner, path in files_in(folder).items():
        archive.write(path, f"data/{name}/{inner}")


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
