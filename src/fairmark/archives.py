"""Reading zip and tar files, for submissions and for data sets. The content says which kind a file is."""

import bz2
import gzip
import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from typing import IO, Any, Literal, NamedTuple

DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError)

_COMPRESSED: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


class ArchiveEntry(NamedTuple):
    path: str  # as the archive gives it, with forward slashes; never write a file under it
    kind: Literal["file", "folder", "link"]
    size: int  # as declared
    open: Callable[[], Any]
    info: zipfile.ZipInfo | tarfile.TarInfo


def first_bytes(file: IO[bytes]) -> bytes:
    start = file.read(262)
    file.seek(0)
    return start


def decompressed(file: IO[bytes], resources: ExitStack) -> IO[bytes]:
    """The contents of a gzip, bzip2 or xz file. Any other file is given back as it is."""
    start = first_bytes(file)
    opener = next((each for magic, each in _COMPRESSED.items() if start.startswith(magic)), None)
    return resources.enter_context(opener(file)) if opener else file


def archive_entries(
    file: IO[bytes], resources: ExitStack, watch: Callable[[IO[bytes], bool], Any] = lambda file, _: file
) -> Iterator[ArchiveEntry]:
    """A zip's entries can be opened until `resources` is closed, and a tar file's until the next is taken.

    `watch` is given the stream to be read and whether it is a tar file's, and may wrap it to set limits.
    """
    stream = decompressed(file, resources)
    if stream is not file or first_bytes(file)[257:] == b"ustar":
        return _tar_entries(watch(stream, True))
    archive = resources.enter_context(zipfile.ZipFile(watch(file, False)))
    return (_zip_entry(archive, info) for info in archive.infolist())


def _zip_entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> ArchiveEntry:
    path = info.filename
    if not info.flag_bits & 0x800 and not path.isascii():
        with suppress(UnicodeError):  # macOS and Info-ZIP write UTF-8 without setting its flag
            path = path.encode("cp437").decode()
    path = path.replace("\\", "/")
    is_link = stat.S_ISLNK(info.external_attr >> 16)
    kind: Any = "folder" if path.endswith("/") else "link" if is_link else "file"
    return ArchiveEntry(path, kind, info.file_size, partial(archive.open, info), info)


def _tar_entries(stream: IO[bytes]) -> Iterator[ArchiveEntry]:
    with tarfile.TarFile(fileobj=stream) as archive:
        for info in archive:
            kind: Any = "folder" if info.isdir() else "file" if info.isfile() else "link"
            path = info.name.replace("\\", "/")
            yield ArchiveEntry(path, kind, info.size, partial(archive.extractfile, info), info)
    # tarfile stops quietly at a missing or damaged header, and before a compressed file's checksum.
    while rest := stream.read(tarfile.RECORDSIZE):
        if rest.strip(b"\0"):
            raise EOFError("the archive does not end as it should")
    if stream.tell() < archive.offset + tarfile.BLOCKSIZE:
        raise EOFError("the archive does not end as it should")
