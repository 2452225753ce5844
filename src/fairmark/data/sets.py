"""Open an assignment's data: a prepared folder, or the sample in the user's cache."""

import hashlib
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_cache_path

from ..course.dependencies import dependencies
from ..course.layout import Assignment
from ..runtime.dataset import DataSet
from ..runtime.errors import UserError
from .manifest import FORMAT, MANIFEST, SAMPLE, Manifest, dataset_in, seal, write_manifest

KEPT = 8  # samples for each assignment, beside those in use

_held: dict[Path, BinaryIO] = {}


def open_data(assignment: Assignment, folder: Path | None, seed: int) -> DataSet:
    """The assignment's share of the prepared `folder`; with no folder, the sample for `seed`."""
    return dataset_in(folder.resolve() if folder else _sample(assignment, seed), assignment.name)


def _sample(assignment: Assignment, seed: int) -> Path:
    entry = user_cache_path("fairmark") / "samples" / assignment.name / _key(assignment, seed)
    if not _hold(entry):
        from filelock import FileLock

        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(entry.parent / "lock"):
            if not _hold(entry):
                _generate(assignment, seed, entry)
                _hold(entry)
                _prune(entry.parent)
    with suppress(OSError):  # a read-only cache still serves
        os.utime(entry)
    return entry


def _key(assignment: Assignment, seed: int) -> str:
    """Changes with the seed, and with the generator or anything that it depends on."""
    key = hashlib.sha256(f"{FORMAT} {seed}".encode())
    for name, file in dependencies(assignment, start=("resources",)).items():
        key.update(os.fsencode(name) + hashlib.sha256(file.read_bytes()).digest())
    return key.hexdigest()[:24]


def _generate(assignment: Assignment, seed: int, entry: Path) -> None:
    """Make the sample beside its place and move it in, so that nobody sees half of one."""
    from ..course.venvs import environment_for
    from ..runtime.call import call_in
    from .resources import write_sample

    with tempfile.TemporaryDirectory(dir=entry.parent, prefix="draft-") as scratch:
        draft = Path(scratch, "sample")
        share = draft / assignment.name
        share.mkdir(parents=True)
        generator = assignment.course.root / "resources" / f"{assignment.name}.py"
        if generator.is_file():
            python = environment_for(assignment).executable
            try:
                call_in(python, write_sample, assignment.course.root, assignment.name, share, seed)
            except UserError as error:
                raise UserError(f"{generator} could not make the sample: {error}") from None
        write_manifest(draft, Manifest(name=SAMPLE, real=False, assignments={share.name: seal(share)}))
        shutil.rmtree(entry, ignore_errors=True)  # the remains of one that lost its manifest
        draft.rename(entry)


def _hold(entry: Path) -> bool:
    """Keep a sample from being pruned for as long as this process lives. False if it is not there."""
    if entry in _held and (entry / MANIFEST).exists():
        return True
    try:
        file = (entry / MANIFEST).open("rb")
    except FileNotFoundError:
        return False
    _lock(file, exclusive=False)
    if not os.fstat(file.fileno()).st_nlink:  # pruned while we waited
        file.close()
        return False
    _held[entry] = file
    return True


def _prune(shelf: Path) -> None:
    """Remove all but the latest samples. The caller has the shelf's lock, so any draft is abandoned."""
    for draft in shelf.glob("draft-*"):
        shutil.rmtree(draft, ignore_errors=True)
    entries = sorted((path for path in shelf.iterdir() if path.is_dir()), key=os.path.getmtime, reverse=True)
    for entry in entries[KEPT:]:
        with suppress(BlockingIOError, PermissionError), (entry / MANIFEST).open("ab") as file:
            _lock(file, exclusive=True)
            if sys.platform == "win32":
                file.close()
            (entry / MANIFEST).unlink()
            shutil.rmtree(entry, ignore_errors=True)


def _lock(file: BinaryIO, exclusive: bool) -> None:
    if sys.platform != "win32":  # where a file that someone has open cannot be removed anyway
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if exclusive else fcntl.LOCK_SH)
