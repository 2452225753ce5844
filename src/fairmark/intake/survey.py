"""Finding, in one submission's folders and archives, the files that could matter."""

from collections import deque
from dataclasses import dataclass
from fnmatch import fnmatch

from ..runtime.code import is_skipped_path
from ..runtime.rubric import Rubric
from . import limits
from .archives import Unpacker, is_archive
from .limits import Refused
from .names import earlier_names, is_python
from .notebooks import is_notebook_file
from .packages import Folder, NestedNames, shared_steps
from .tree import Node

_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}


@dataclass(slots=True)
class Found:
    folder: Folder  # an archive counts as a folder
    node: Node
    order: int  # of the upload that it came in
    is_taken: bool = False  # it is marked, or is a copy of a file that is
    depth: int = 0  # how many of its folders are part of the rubric's name for it

    @property
    def root(self) -> Folder:
        """The top of the submission, going by this file."""
        return self.folder[: len(self.folder) - self.depth]

    @property
    def path(self) -> str:
        return "/".join((*self.folder, self.node.name))


class Survey:
    """Walks the folders first and the archives after, so that it knows when an archive is not needed."""

    def __init__(self, rubric: Rubric) -> None:
        self.rubric = rubric
        self.unpacker = Unpacker(self._is_wanted)
        self.copies: dict[str, list[Found]] = {name: [] for name in rubric.student_files}
        self.others: list[Found] = []
        self.left_out: list[Found] = []  # files of no kind that is taken, and folders that are not entered
        self.plans: list[Found] = []
        self.links: list[str] = []
        self.opened: list[str] = []
        self.unopened: list[tuple[str, str]] = []  # with the reason
        self._data_folders = {each.name for each in rubric.data_folders}
        self._names = NestedNames([*rubric.student_files, *rubric.provided])
        self._archives: deque[tuple[Found, int]] = deque()
        self._entries = limits.count(limits.ENTRIES, "files and folders")

    def asked_as(self, folder: Folder, name: str) -> str | None:
        """The rubric's name for a file, if it is one that students hand in."""
        return found if (found := self._names.find(folder, name)) in self.copies else None

    def is_asked_for(self, node: Node) -> bool:
        """Whether it is a file that students hand in, or a package that holds some."""
        if node.kind == "folder":
            return node.name in self._names.folders
        return node.kind == "file" and bool(self.asked_as((), node.name))

    def _is_skipped(self, folder: Folder) -> bool:
        """A skeleton's checks/ is looked into, for its plan."""
        return is_skipped_path(("", *folder)) or not self._data_folders.isdisjoint(folder)

    def is_report(self, name: str) -> bool:
        return bool(self.rubric.report) and _matches(name, self.rubric.report)

    def is_extra(self, name: str) -> bool:
        return any(_matches(name, pattern.rpartition("/")[2]) for pattern in self.rubric.extras)

    def run(self, top: Node) -> None:
        self._walk(top, (), 0, 0)
        allowance = limits.count(limits.ARCHIVES, "archives")
        while self._archives:
            found, nesting = self._archives.popleft()
            try:
                if found.node.size > limits.SPARE_ARCHIVE_BYTES and self._has_everything():
                    raise Refused("it is large, and all that was asked for is outside it")
                if nesting >= limits.NESTING:
                    raise Refused(f"it is past the limit of {limits.NESTING} archives inside one another")
                allowance.spend(1)
                inside = self.unpacker.unpack(found.node)
            except Refused as why:
                self.unopened.append((found.path, str(why)))
            else:
                self.opened.append(found.path)
                self._walk(inside, (*found.folder, found.node.name), nesting + 1, found.order)

    def _has_everything(self) -> bool:
        has_report = not self.rubric.report or any(self.is_report(each.node.name) for each in self.others)
        has_extras = not self.rubric.extras or any(self.is_extra(each.node.name) for each in self.others)
        return has_report and has_extras and all(self.copies.values())

    def _matters(self, name: str) -> bool:
        return is_python(name) or is_notebook_file(name) or self.is_extra(name) or self.is_report(name)

    def _is_wanted(self, path: list[str]) -> bool:
        *folders, name = path
        if self._is_skipped(tuple(folders)):
            return False
        named = name == "plan.json" or self.asked_as(tuple(folders), name)
        return bool(named or self._matters(name) or is_archive(Node(name, "file")))

    def _walk(self, parent: Node, folder: Folder, nesting: int, order: int) -> None:
        if len(folder) > limits.DEPTH:
            raise Refused(f"it is past the limit of {limits.DEPTH} folders inside one another")
        nodes = parent.visible()
        self._entries.spend(len(nodes))
        if any(node.name in _ENVIRONMENT for node in nodes):
            if not any(map(self.is_asked_for, nodes)):
                return
            nodes = [n for n in nodes if n.name.lower() not in ("bin", "lib", "lib64", "scripts", "share")]
        for node in nodes:
            found = Found(folder, node, node.order or order)
            if node.kind == "link":
                self.links.append(found.path)
            elif node.kind == "folder":
                self._enter(found, nesting)
            elif name := self.asked_as(folder, node.name):
                found.depth = shared_steps(folder, name)
                self.copies[name].append(found)
            elif is_archive(node):
                self._archives.append((found, nesting))
            elif self._matters(node.name):
                self.others.append(found)
            else:
                self.left_out.append(found)

    def _enter(self, found: Found, nesting: int) -> None:
        node = found.node
        if node.name == "checks" and self._names.packages.isdisjoint(found.folder[-1:]):
            plans = (each for each in node.visible() if each.name == "plan.json" and each.kind == "file")
            self.plans += [Found(found.folder, each, found.order) for each in plans]
        elif self._is_skipped((*found.folder[-1:], node.name)):
            self.left_out.append(found)
        else:
            self._walk(node, (*found.folder, node.name), nesting, found.order)


def _matches(name: str, pattern: str) -> bool:
    return any(fnmatch(each.lower(), pattern.lower()) for each in earlier_names(name))
