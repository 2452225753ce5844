"""A folder of git repositories, each taken at its last commit before a deadline.

Only their objects and references are read, by a library. No hook runs, and no configuration is opened.
"""

import io
import stat
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO, Any

from ..runtime.text import common_prefix
from .attempts import Attempt, Sorted
from .limits import Refused
from .tree import Node, clean

MOST_COMMITS = 100_000


def repositories(found: Sorted, prefixes: Iterable[str]) -> Sorted:
    """`found` is a plain folder, and stays one unless most of its folders are repositories.

    What stands before the username in `hw1-ann` is one of `prefixes`, or else is what all the names share.
    """
    folders = {each.student: path for each in found.attempts if (path := _git_folder(each.nodes))}
    if len(folders) * 2 <= len(found.attempts):
        return found
    shared = common_prefix(folders) if len(folders) > 1 else ""
    known = [each for each in prefixes if all(name.lower().startswith(each.lower()) for name in folders)]
    prefix = known[0] if known else shared[: shared.rfind("-") + 1]
    for attempt in found.attempts:
        name = attempt.student
        if name.lower().startswith(prefix.lower()) and name[len(prefix) :] not in (
            "",
            *folders.keys() - {name},
        ):
            attempt.student, attempt.lms_name = name[len(prefix) :].removesuffix(".git"), prefix
        if name in folders:
            attempt.as_of = partial(_as_of, replace(attempt), folders[name])
    return Sorted("git", found.attempts, found.strays)


def _git_folder(nodes: list[Node]) -> Path | None:
    """A `.git` that is a file or a link could lead anywhere, so it does not count."""
    if len(nodes) != 1 or nodes[0].kind != "folder" or not nodes[0].path:
        return None
    for folder in (Path(nodes[0].path, ".git"), Path(nodes[0].path)):  # the second is a bare repository
        if not folder.is_symlink() and (folder / "HEAD").is_file() and (folder / "objects").is_dir():
            return folder
    return None


@contextmanager
def _reading(store: Any) -> Iterator[None]:
    """A class has more packs than a process may keep open, so they are closed after each use."""
    from dulwich import errors, objects, refs

    faults = errors.FileFormatException, errors.ChecksumMismatch, errors.ApplyDeltaError
    others = objects.EmptyFileException, refs.SymrefLoop, zlib.error
    try:
        yield
    except (*faults, *others, KeyError, ValueError, AssertionError, AttributeError, OverflowError):
        raise Refused("it is damaged, or has no commit") from None
    finally:
        store.close()


def _as_of(attempt: Attempt, folder: Path, deadline: datetime | None) -> Attempt:
    from dulwich.object_store import DiskObjectStore

    try:
        with _reading(store := DiskObjectStore(folder / "objects")):
            return _commit(attempt, folder, store, deadline)
    except Refused as why:
        return replace(
            attempt, reviews=[f"The repository was not read, as {why}. Its working files were marked."]
        )


def _commit(attempt: Attempt, folder: Path, store: Any, deadline: datetime | None) -> Attempt:
    from dulwich.refs import DiskRefsContainer

    if (folder / "objects/info/alternates").exists() or any(map(Path.is_symlink, folder.rglob("*"))):
        raise Refused("it takes its contents from outside its folder")
    references: Any = DiskRefsContainer(folder)
    history = [store[references[b"HEAD"]]]
    cut = deadline.timestamp() if deadline else float("inf")
    while history[-1].commit_time > cut and len(history) < MOST_COMMITS:
        if not history[-1].parents or history[-1].parents[0] not in store:  # the first, or a shallow clone's
            break
        history.append(store[history[-1].parents[0]])
    is_in_time = history[-1].commit_time <= cut
    commit = history[-1] if is_in_time else history[0]
    taken = replace(
        attempt,
        nodes=[_tree(store, "", commit.tree)],
        label=f"commit {commit.id.decode()[:10]}",
        submitted=datetime.fromtimestamp(commit.commit_time, UTC),
        working_copy=attempt.nodes[0] if commit is history[0] and folder.name == ".git" else None,
    )
    if commit is not history[0]:
        taken.repairs = [
            f"Took {taken.label}, the last before the deadline, and left {len(history) - 1} later."
        ]
        taken.other_work = ["commits after the deadline"]
    elif not is_in_time:
        taken.reviews = ["No commit is from before the deadline, so the last one was marked."]
    branches = {name: sha for name, sha in references.as_dict().items() if b"/tags/" not in name}
    others = {
        clean(name.decode(errors="replace")).split("/")[-1]
        for name, sha in branches.items()
        if sha != history[0].id
    }
    taken.other_work = [*taken.other_work, *(f"the branch {name}" for name in sorted(others))]
    return taken


def _tree(store: Any, name: str, sha: bytes) -> Node:
    def children() -> list[Node]:
        with _reading(store):
            entries = [(clean(e.path.decode(errors="replace")), e.mode, e.sha) for e in store[sha].items()]
        return [_entry(store, *each) for each in entries if each[0] and "/" not in each[0]]

    return Node(name, "folder", children=children)


def _entry(store: Any, name: str, mode: int, sha: bytes) -> Node:
    def open_blob() -> IO[bytes]:
        with _reading(store):
            content = store[sha].data
        if content.startswith(b"version https://git-lfs.github.com/spec/"):
            raise Refused(f"{name} is kept in Git LFS, and the commit has only a pointer to it")
        return io.BytesIO(content)

    if stat.S_ISDIR(mode):
        return _tree(store, name, sha)
    return Node(name, "file", open=open_blob) if stat.S_ISREG(mode) else Node(name, "link")
