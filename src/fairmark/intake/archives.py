"""Opening zip and tar files as trees. Nothing is ever written under a name that an archive gives."""

import bz2
import gzip
import io
import lzma
import math
import re
import stat
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import IO, Any, cast

from . import limits
from .limits import Allowance, Refused
from .tree import Member, Node, from_members, reading, steps

_SUFFIX = re.compile(r"(\.(zip|tar(-\d+| ?\(\d+\))?\.(gz|bz2|xz)|tar|tgz|tbz2?|txz|rar|7z))+$", re.I)
_COMPRESSED: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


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
        """The content says what kind of archive it is, since students rename them."""
        with reading():
            if node.path:
                file = self.enter_context(node.open())
            else:
                node.copy_to(file := self._scratch(), self.bytes)
                file.seek(0)
            start = file.read(262)
            file.seek(0)
            if start.startswith((b"Rar!", b"7z\xbc\xaf")):
                raise Refused("it is a RAR or 7z archive, and only zip and tar are opened")
            opener = next((each for magic, each in _COMPRESSED.items() if start.startswith(magic)), None)
            if opener or start[257:] == b"ustar":
                return from_members(
                    node.name, self._tar(self.enter_context(opener(file)) if opener else file)
                )
            return from_members(node.name, self._zip(file))

    def _scratch(self) -> IO[bytes]:
        return self.enter_context(tempfile.SpooledTemporaryFile(8 * limits.MB))

    def _zip(self, file: IO[bytes]) -> list[Member]:
        archive = self.enter_context(zipfile.ZipFile(cast(IO[bytes], _Metered(file, self.index))))
        self.entries.spend(len(archive.infolist()))
        return [_zip_member(archive, info) for info in archive.infolist()]

    def _tar(self, file: IO[bytes]) -> list[Member]:
        members: list[Member] = []
        kept = self._scratch()
        metered = cast(IO[bytes], _Metered(file, self.index, self.bytes))
        with tarfile.TarFile(fileobj=metered) as archive:
            for info in archive:
                self.entries.spend(1)
                self.bytes.check(info.size)
                path = steps(info.name)
                if info.isdir():
                    members.append(([*path, "."], partial(Node, kind="file")))
                elif not info.isfile():
                    members.append((path, partial(Node, kind="link")))
                elif path and self.wanted(path):
                    if info.issparse():
                        self.bytes.spend(info.size)
                    start, stream = kept.tell(), cast(IO[bytes], archive.extractfile(info))
                    while chunk := stream.read(limits.MB):
                        kept.write(chunk)
                    part = partial(_Part, kept, start, info.size)
                    members.append((path, partial(Node, kind="file", size=info.size, open=part)))
                else:
                    members.append((path, partial(Node, kind="file", size=info.size)))
        while metered.read(tarfile.RECORDSIZE):  # the checksum of a compressed file comes at its very end
            pass
        return members


def _zip_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Member:
    name = info.filename
    if not info.flag_bits & 0x800 and not name.isascii():
        with suppress(UnicodeError):  # macOS and Info-ZIP write UTF-8 without setting its flag
            name = name.encode("cp437").decode()
    path = steps(name) + ["."] * name.endswith(("/", "\\"))  # a hidden file keeps an empty folder in the tree
    return path, partial(_zip_node, archive, info)


def _zip_node(archive: zipfile.ZipFile, info: zipfile.ZipInfo, name: str) -> Node:
    if stat.S_ISLNK(info.external_attr >> 16):
        return Node(name, "link")
    return Node(name, "file", info.file_size, partial(_open_zipped, archive, info))


def _open_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & 1:
        raise Refused("it needs a password")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile unpacks bzip2 and LZMA without a bound, so their bytes could not be counted in time.
        raise Refused("it is zipped by a method other than the usual one, Deflate")
    return archive.open(info)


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
