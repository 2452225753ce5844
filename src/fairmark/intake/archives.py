"""Opening zip and tar files as trees, within limits. Nothing is written under a name that they give."""

import io
import math
import re
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import IO

from ..archives import ArchiveEntry, archive_entries, first_bytes
from . import limits
from .limits import Allowance, Refused
from .tree import Member, Node, from_members, reading, steps

_SUFFIX = re.compile(r"(\.(zip|tar(-\d+| ?\(\d+\))?\.(gz|bz2|xz)|tar|tgz|tbz2?|txz|rar|7z))+$", re.I)


def is_archive(node: Node) -> bool:
    return node.kind == "file" and bool(_SUFFIX.search(node.name))


def stem(name: str) -> str:
    return _SUFFIX.sub("", name)


class Unpacker(ExitStack):
    """Opens archives against one allowance, and keeps them open until it is closed.

    A tar file can only be read from end to end, so the members that `wanted` names are put by on the way.
    """

    def __init__(self, wanted: Callable[[list[str]], bool] | None = None) -> None:
        """Without `wanted`, this is the instructor's own download: all is kept and nothing is limited."""
        super().__init__()
        self.wanted = wanted or (lambda path: True)
        self.entries = limits.count(limits.ENTRIES, "files and folders")
        self.bytes = limits.megabytes(limits.UNPACKED_BYTES, "it unpacks to")
        self.index = limits.megabytes(limits.INDEX_BYTES, "its list of files takes")
        if wanted is None:
            self.entries.left = self.bytes.left = self.index.left = math.inf

    def unpack(self, node: Node) -> Node:
        with reading():
            if node.path:
                file = self.enter_context(node.open())
            else:
                node.copy_to(file := self._scratch(), self.bytes)
                file.seek(0)
            if first_bytes(file).startswith((b"Rar!", b"7z\xbc\xaf")):
                raise Refused("it is a RAR or 7z archive, and only zip and tar are opened")
            kept = self._scratch()
            entries = archive_entries(file, self, self._metered)
            return from_members(node.name, [self._member(entry, kept) for entry in entries])

    def _scratch(self) -> IO[bytes]:
        return self.enter_context(tempfile.SpooledTemporaryFile(8 * limits.MB))

    def _metered(self, file: IO[bytes], is_tar: bool) -> _Metered:
        return _Metered(file, self.index, self.bytes if is_tar else None)

    def _member(self, entry: ArchiveEntry, kept: IO[bytes]) -> Member:
        self.entries.spend(1)
        path = steps(entry.path)
        if entry.kind == "folder":  # a hidden file keeps an empty folder in the tree
            return [*path, "."], partial(Node, kind="file")
        node = partial(Node, kind=entry.kind, size=entry.size)
        if isinstance(entry.info, zipfile.ZipInfo):
            return path, partial(node, open=partial(_open_zipped, entry, entry.info))
        self.bytes.check(entry.size)
        if entry.kind != "file" or not path or not self.wanted(path):
            return path, node
        if entry.info.issparse():
            self.bytes.spend(entry.size)
        start = kept.tell()
        shutil.copyfileobj(entry.open(), kept, limits.MB)
        return path, partial(node, open=partial(_Part, kept, start, entry.size))


def _open_zipped(entry: ArchiveEntry, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & 1:
        raise Refused("it needs a password")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile unpacks bzip2 and LZMA without a bound, so their bytes could not be counted in time.
        raise Refused("it is zipped by a method other than the usual one, Deflate")
    return entry.open()


class _Metered:
    """A file that refuses any one huge read, and is charged for each byte that it moves forward."""

    def __init__(self, file: IO[bytes], one_read: Allowance, travel: Allowance | None = None) -> None:
        self.file, self.one_read, self.travel = file, one_read, travel
        self.tell, self.seekable = file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        self.one_read.check(size)
        if self.travel:
            if size < 0:
                raise tarfile.ReadError
            self.travel.spend(size)
        return self.file.read(size)

    def seek(self, offset: int, whence: int = 0) -> int:
        if self.travel:
            if offset < self.file.tell() - tarfile.BLOCKSIZE:  # a negative size would make tarfile loop
                raise tarfile.ReadError
            self.travel.spend(max(0, offset - self.file.tell()))
        return self.file.seek(offset, whence)


class _Part(io.BytesIO):
    def __init__(self, file: IO[bytes], start: int, size: int) -> None:
        self.file, self.at, self.end = file, start, start + size

    def read(self, size: int | None = -1) -> bytes:
        left = self.end - self.at
        self.file.seek(self.at)
        chunk = self.file.read(left if size is None or size < 0 else min(size, left))
        self.at += len(chunk)
        return chunk
