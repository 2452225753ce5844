"""Where real data comes from: the user's folder, or checked downloads. A course's `Sources` extends this."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from platformdirs import user_cache_path

from ..archives import DAMAGE, archive_entries, decompressed
from ..files import files_in
from ..runtime.errors import UserError
from . import MissingSource
from .manifest import MANIFEST

ARCHIVE = r"(\.zip|\.tgz|\.tar(\.gz|\.xz|\.bz2)?)"  # patterns for the endings that `members` reads
COMPRESSED = r"(\.gz|\.xz|\.bz2)"
SEARCH_DEPTH = 3

_COPY_NUMBER = re.compile(r" ?\(\d+\)")  # a browser's mark on a second download


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str


class Shelf:
    """With a `folder`, nothing is downloaded unless `download` says so."""

    def __init__(self, folder: Path | None, download: bool = False) -> None:
        if folder is not None and not Path(folder).is_dir():
            raise UserError(f"{folder} is not a folder; --from takes the folder that holds the data files")
        self.folder = None if folder is None else Path(folder)
        self.download = download or folder is None
        self.found: list[str] = []  # a line for each source that was read, for the user
        self._failures: dict[Download, str] = {}  # so that a download is tried once

    def look_for(self, pattern: str) -> list[Path]:
        """What has a name that matches, in any letter case: nearest first, and files before folders."""
        matches: list[Path] = []
        level = [self.folder] if self.folder else []
        for _ in range(SEARCH_DEPTH):
            entries = sorted(
                (entry for folder in level for entry in _entries(folder) if not _is_litter(entry.name)),
                key=lambda entry: (entry.is_dir(), entry.path),
            )
            level = []
            for entry in entries:
                if re.fullmatch(pattern, _COPY_NUMBER.sub("", entry.name), re.IGNORECASE):
                    matches.append(Path(entry))
                elif entry.is_dir() and not os.path.exists(Path(entry, MANIFEST)):  # not our own output
                    level.append(Path(entry))
        return matches

    def fetch(self, what: str, download: Download | None = None) -> Path:
        """For a source that `look_for` did not find: its download, which is kept in the user's cache."""
        if download is None or not self.download:
            where = f"{self.folder} has no {what}" if self.folder else f"--from must supply {what}"
            raise MissingSource(where + ("; add it, or pass --download" if download else ""))
        try:
            return self.retrieve(download)
        except UserError as error:
            name = download.url.rpartition("/")[2]
            raise UserError(f"{error}; get {name} another way and pass its folder as --from") from None

    def retrieve(self, download: Download) -> Path:
        """The file, from the user's cache or else from its address."""
        if download not in self._failures:
            try:
                return _retrieve(download, download.url.rpartition("/")[2])
            except OSError as error:
                self._failures[download] = f"could not download {download.url} ({error.strerror or error})"
            except ValueError:
                self._failures[download] = f"{download.url} does not match its checksum, so it was discarded"
        raise UserError(self._failures[download])


def _retrieve(download: Download, name: str) -> Path:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    folder = user_cache_path("fairmark") / "downloads"
    checksum = f"sha256:{download.sha256}"
    return Path(pooch.retrieve(download.url, checksum, name, folder, progressbar=sys.stderr.isatty()))


def members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Each file of a zip, a tarball or a folder, or one plain or compressed file, as (posix path, open file).

    Read each file before taking the next, and inside `reading(path)`.
    """
    return ((name, file) for name, file in _all_members(path) if not any(map(_is_litter, name.split("/"))))


def _all_members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if path.is_dir():
        for name, inner in files_in(path).items():
            with inner.open("rb") as file:
                yield f"{path.name}/{name}", file
        return
    with ExitStack() as resources:
        file = resources.enter_context(path.open("rb"))
        if re.search(ARCHIVE + "$", _COPY_NUMBER.sub("", path.name), re.IGNORECASE):
            for entry in archive_entries(file, resources):
                if entry.kind == "file":
                    with entry.open() as member:
                        yield entry.path, member
        elif re.fullmatch(COMPRESSED, path.suffix.lower()):
            yield path.stem, decompressed(file, resources)
        else:
            yield path.name, file


def text_lines(file: IO[bytes]) -> IO[str]:
    """Lines end at CR, LF or both, and nowhere else: `str.splitlines` would also break at U+0085."""
    return io.TextIOWrapper(file, encoding="utf-8-sig")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the ways in which a file can be unreadable into an error that names it."""
    try:
        yield
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except (*DAMAGE, OSError) as error:
        reason = str(error).partition("\n")[0].rstrip(":")
        raise UserError(f"{path} cannot be read ({reason}); is it damaged, or cut short?") from None


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except PermissionError:  # such as lost+found
        return []


def _is_litter(name: str) -> bool:
    return name == "__MACOSX" or (name.startswith((".", "~$")) and name != ".")
