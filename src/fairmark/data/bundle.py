"""A course and one assignment's data in one zip, for a machine that shares no disk with this one."""

import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

from ..course.dependencies import dependencies
from ..course.layout import Assignment, Course
from ..runtime.dataset import DataSet
from . import MissingSource
from .manifest import MANIFEST, NLTK_DATA, Manifest, Share, dataset_in, encode_manifest, files_in
from .resources import importing_from, open_sources


def add_bundle(archive: zipfile.ZipFile, assignment: Assignment, data: DataSet, nltk_path: list[str]) -> None:
    """Write `course/` and `data/`. Of the course, only the files that this assignment depends on go.

    `nltk_path` is where students' code finds NLTK's data here. The packages that the course names go too.
    """
    root = assignment.course.root
    for name, path in dependencies(assignment).items():
        if name != "requirements.txt":
            archive.write(path, f"course/{name}")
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


def open_bundle(folder: Path, assignment: str) -> tuple[Assignment, DataSet]:
    """From the folder where it was unpacked. Other users can then read only the data that students get."""
    data = dataset_in(folder / "data", assignment)
    for secret in (folder / "course", data.hidden):
        secret.chmod(0o700)
    return Course(folder / "course").assignment(assignment), data
