"""Folders and archives as one kind of tree, which is listed and read only as far as it is asked."""

import io
import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Literal

from ..archives import DAMAGE
from ..runtime.text import printable
from .limits import MB, Allowance, Refused

_LITTER = {"__macosx", "thumbs.db", "desktop.ini"}


@dataclass(slots=True)
class Node:
    name: str
    kind: Literal["file", "folder", "link"]
    size: int = 0  # as declared
    open: Callable[[], IO[bytes]] = io.BytesIO
    children: Callable[[], list[Node]] = list
    path: str = ""  # where it is on the disk, unless it is inside an archive
    order: int = 0  # of upload, where the LMS tells

    def copy_to(self, out: IO[bytes], allowance: Allowance) -> None:
        allowance.check(self.size)
        with reading(), self.open() as stream:
            while chunk := stream.read(MB):
                allowance.spend(len(chunk))
                out.write(chunk)

    def read(self, allowance: Allowance) -> bytes:
        out = io.BytesIO()
        self.copy_to(out, allowance)
        return out.getvalue()

    def visible(self) -> list[Node]:
        """The children, in order of name, less what operating systems and tools leave behind."""
        with reading():
            kept = [n for n in self.children() if n.name[0] != "." and n.name.lower() not in _LITTER]
        return sorted(kept, key=lambda node: node.name)


@contextmanager
def reading() -> Iterator[None]:
    """Faults of the file become refusals. Faults of this machine, such as a full disk, stay errors."""
    try:
        yield
    except (*DAMAGE, ValueError, NotImplementedError, OverflowError, RecursionError):
        raise Refused("it is damaged or cut short") from None
    except (PermissionError, FileNotFoundError) as error:
        raise Refused(f"it cannot be read ({error.strerror})") from None
    except OSError as error:
        if error.errno not in (None, 22):  # decompressors give no number; a bad offset gives EINVAL
            raise
        raise Refused("it is damaged or cut short") from None


def clean(name: str) -> str:
    """One spelling for a name on every system (macOS splits accents off), and one that is safe to show."""
    if name.isascii() and name.isprintable():
        return name
    return printable(unicodedata.normalize("NFC", name)).replace("\n", " ").replace("\t", " ")


def folder_of(nodes: list[Node], name: str = "") -> Node:
    return Node(name, "folder", children=lambda: nodes)


def from_disk(path: Path) -> Node:
    """The path that the user names may be a link. Nothing under it is followed."""
    return _disk_node(clean(Path(os.path.abspath(path)).name), path.resolve())


def _disk_node(name: str, entry: Path | os.DirEntry[str]) -> Node:
    path = os.fspath(entry)
    if entry.is_symlink():
        return Node(name, "link")
    if entry.is_dir():
        return Node(name, "folder", children=partial(_list_disk, path), path=path)
    if entry.is_file():
        return Node(name, "file", entry.stat().st_size, partial(_open_disk, path), path=path)
    return Node(name, "link")  # a pipe or a device


def _open_disk(path: str) -> IO[bytes]:
    return open(path, "rb")


def _list_disk(path: str) -> list[Node]:
    with os.scandir(path) as entries:
        return [_disk_node(clean(entry.name), entry) for entry in entries]


Member = tuple[list[str], Callable[[str], Node]]  # its path in an archive, and what makes its node


def steps(path: str) -> list[str]:
    """An archive's names are only ever labels, so `..` and a leading `/` are simply dropped."""
    return [step for step in path.split("/") if step not in ("", ".", "..")]


def from_members(name: str, members: Sequence[Member], depth: int = 0) -> Node:
    def children() -> list[Node]:
        nodes, folders = [], defaultdict(list)
        for member in members:
            path, make = member
            if len(path) > depth + 1:
                folders[clean(path[depth])].append(member)
            elif len(path) > depth:
                nodes.append(make(clean(path[depth])))
        return nodes + [from_members(name, inner, depth + 1) for name, inner in folders.items()]

    return Node(name, "folder", children=children)
