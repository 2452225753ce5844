"""Fetches the data folders and the models that a rubric names, once, into the user's cache."""

import hashlib
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path, PurePosixPath

from platformdirs import user_cache_path

from ..course.environment import Environment
from ..course.venvs import progress
from ..files import write_atomically
from ..runtime.call import call_in
from ..runtime.data_folders import locate
from ..runtime.dataset import DataSet
from ..runtime.errors import UserError
from ..runtime.rubric import DataDownload, DataFolder, Rubric
from .models import download_models

RETRY_SECONDS = 3600  # so that a machine with no network does not wait for a download at every run


def folders_for(rubric: Rubric, data: DataSet) -> dict[str, list[Path]]:
    """Where each of the rubric's data folders is, by its variable. It fetches the parts that no copy has."""
    found = {}
    for folder in rubric.data_folders:
        copies = locate(folder, data.root / folder.name)
        missing = [each for each in folder.downloads if not any(holds(copy, each) for copy in copies)]
        downloaded = _download_folder(folder)
        for download in missing:
            if not holds(downloaded, download):
                _fetch(download, downloaded)
        found[folder.variable] = locate(folder, data.root / folder.name, *[downloaded] * bool(missing))
    return found


def holds(folder: Path, download: DataDownload) -> bool:
    return (folder / download.path).exists()


def models_for(rubric: Rubric, environment: Environment) -> Path:
    """A Hugging Face cache with the rubric's models and no others."""
    folder = user_cache_path("fairmark") / "models" / _digest(sorted(rubric.models))
    if not (folder / "complete").exists():
        with progress(f"Downloading {', '.join(rubric.models)}, once"):
            call_in(environment.executable, download_models, rubric.models, folder)
        write_atomically(folder / "complete", b"")
    return folder


def _download_folder(folder: DataFolder) -> Path:
    return user_cache_path("fairmark") / "data-folders" / _digest(folder.downloads) / folder.name


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _fetch(download: DataDownload, folder: Path) -> None:
    """A failure is said, and marking goes on: only code that needs this data gets `review`."""
    failed = folder.with_name(f"failed-{download.sha256}")
    if os.environ.get("FAIRMARK_NO_DATA_DOWNLOADS"):
        return
    if failed.exists() and time.time() - failed.stat().st_mtime < RETRY_SECONDS:
        return
    from .shelf import Download, Shelf, members, reading

    target = folder / download.path
    try:
        archive = Shelf(None).retrieve(Download(download.url, download.sha256))
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as draft, reading(archive):
            unpacked = Path(draft, target.name)
            for name, file in members(archive):
                path = Path(draft, "all", *(part for part in PurePosixPath(name).parts if part.strip("./")))
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as copy:
                    shutil.copyfileobj(file, copy)
            contents = list(Path(draft, "all").glob("*"))
            (contents[0] if len(contents) == 1 else Path(draft, "all")).rename(unpacked)
            if not target.exists():  # another run may have been quicker
                unpacked.rename(target)
    except UserError as error:
        write_atomically(failed, b"")
        print(f"Code that needs {folder.name}/{download.path} will get `review`: {error}", file=sys.stderr)
