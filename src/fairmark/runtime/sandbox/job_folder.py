"""Where a job's paths lead: into its own folder, to what it may read, or elsewhere."""

import contextlib
import errno
import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .calls import Refusal, own_link
from .descriptors import closing_descriptor

# Each job has these to itself: a file directly in one is kept in the job's folder, under this name.
PRIVATE_FOLDERS = {"/dev/shm": "shm", "/tmp": "tmp"}


@dataclass(frozen=True)
class Readable:
    """What Landlock lets every job read. The supervisor uses it to tell which calls will be refused."""

    prefixes: tuple[str, ...]  # each ends with a slash
    folders: frozenset[str]  # that may be listed, or that Python is bound to try
    data: tuple[str, ...]  # the prefixes that the rubric names

    def __contains__(self, path: str) -> bool:
        return f"{path}/".startswith(self.prefixes) or path in self.folders


class JobFolder:
    def __init__(self, root: str, report: Callable[[str], None]) -> None:
        self.root, self.report = root, report

    def __contains__(self, real_path: str) -> bool:
        """The folder itself is not the job's to change: its mode keeps other users out."""
        return real_path.startswith(f"{self.root}/")

    def private(self, name: str) -> str | None:
        """Where the file is kept, if `name` is directly in one of PRIVATE_FOLDERS."""
        parent, _, last = name.rpartition("/")
        if parent not in PRIVATE_FOLDERS or last in ("", ".", "..") or f"{self.root}/".startswith(f"{name}/"):
            return None
        if parent == "/tmp":  # calls such as `stat` and `mkdir` are not led there
            self.report(f"use {name} itself (the job's folder stood in for /tmp)")
        return self.place_in(PRIVATE_FOLDERS[parent], last)

    def place_in(self, folder: str, name: str) -> str:
        with contextlib.suppress(FileExistsError):
            os.mkdir(f"{self.root}/{folder}")
        return f"{self.root}/{folder}/{name}"

    @contextlib.contextmanager
    def file(self, path: str, action: str, follow: bool = True) -> Iterator[str]:
        """A path that stays on one of the job's own files, whatever the job does meanwhile."""
        with closing_descriptor(os.open(path, os.O_PATH | (0 if follow else os.O_NOFOLLOW))) as held:
            if (real := os.readlink(own_link(held))) not in self:
                raise Refusal(f"{action} {real}")
            yield own_link(held)

    @contextlib.contextmanager
    def entry(self, path: str, action: str) -> Iterator[str]:
        """As `file`, for a name that need not exist. The caller must not follow a link of that name."""
        parent, last = os.path.split(path.rstrip("/"))
        with closing_descriptor(os.open(parent or path, os.O_PATH | os.O_DIRECTORY)) as held:
            real = f"{os.readlink(own_link(held))}/{last}"
            if real not in self or (last in (".", "..") and os.path.normpath(real) not in self):
                raise Refusal(f"{action} {os.path.normpath(real)}", errno.EACCES)
            yield f"{own_link(held)}/{last}{'/' if path.endswith('/') else ''}"


def real_path(path: str) -> tuple[str, bool]:
    """The path with its links followed, and whether it exists. Raises OSError if its folder does not."""
    try:
        with closing_descriptor(os.open(path, os.O_PATH)) as held:
            return os.readlink(own_link(held)), True
    except FileNotFoundError:
        parent, last = os.path.split(path.rstrip("/"))
        with closing_descriptor(os.open(parent, os.O_PATH)) as held:
            return os.path.join(os.readlink(own_link(held)), last), False


def is_regular(descriptor: int) -> bool:
    return stat.S_ISREG(os.fstat(descriptor).st_mode)
