"""dataset.json: what a data folder holds, and the digests by which results and skeletons name it."""

import hashlib
import os
import re
from pathlib import Path

import msgspec

from ..files import files_in, write_atomically
from ..runtime.dataset import DataSet
from ..runtime.errors import UserError

FORMAT = 1
MANIFEST = "dataset.json"
SAMPLE = "sample"
PARTS = ("public", "hidden")


class Share(msgspec.Struct, frozen=True):
    """One assignment's part of the folder."""

    digest: str
    hidden_digest: str
    stamp: str  # of names, sizes and times: while it holds, the digests need not be taken again


class Manifest(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    name: str
    real: bool
    assignments: dict[str, Share] = {}


class _Version(msgspec.Struct):
    format: int


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise UserError(f"{folder} has no {MANIFEST}; make a data folder with `fairmark data prepare`")
    try:
        stored = path.read_bytes()
        if (version := msgspec.json.decode(stored, type=_Version).format) > FORMAT:
            raise UserError(f"{path} has format {version}, which needs a newer fairmark")
        return msgspec.json.decode(stored, type=Manifest)
    except msgspec.DecodeError as error:
        raise UserError(f"{path} is damaged ({error}); prepare the data again in a new folder") from None


def encode_manifest(manifest: Manifest) -> bytes:
    return msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_atomically(folder / MANIFEST, encode_manifest(manifest))


def check_name(name: str) -> None:
    """A skeleton's files carry the name in a comment, as one word."""
    if name.lower() == SAMPLE or not re.fullmatch(r"\w[\w.-]{0,39}", name, re.ASCII):
        raise UserError(f"a data set's name is up to 40 letters, digits, '.', '_' or '-', and not {SAMPLE!r}")


def seal(share: Path) -> Share:
    """Finish what a generator or converter wrote: both parts exist, and only their owner reads `hidden`."""
    for part in PARTS:
        (share / part).mkdir(exist_ok=True)
    (share / "hidden").chmod(0o700)
    return _survey(share)


def _survey(share: Path) -> Share:
    """Take the digests of the `public` and `hidden` folders in `share`."""
    return Share(digest_of(share / "public"), digest_of(share / "hidden"), _stamp(share))


def dataset_in(folder: Path, assignment: str) -> DataSet:
    manifest = read_manifest(folder)
    home = folder / assignment
    if assignment not in manifest.assignments or not all((home / part).is_dir() for part in PARTS):
        raise UserError(
            f"{folder} has no data for {assignment}; "
            f"add it with `fairmark data prepare --out {folder} --assignment {assignment}`"
        )
    share = manifest.assignments[assignment]
    if share.stamp != _stamp(home):  # copied, or edited: a regrade has to notice an edit
        share = _survey(home)
    return DataSet(
        name=manifest.name,
        digest=share.digest,
        hidden_digest=share.hidden_digest,
        real=manifest.real,
        public=home / "public",
        hidden=home / "hidden",
        root=folder,
    )


def digest_of(folder: Path) -> str:
    total = hashlib.sha256()
    for name, path in files_in(folder).items():
        with path.open("rb") as file:
            total.update(os.fsencode(name) + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:16]


def _stamp(share: Path) -> str:
    stats = {name: path.stat() for name, path in files_in(share).items()}
    listing = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()]
    return hashlib.sha256(ascii(listing).encode()).hexdigest()[:16]
