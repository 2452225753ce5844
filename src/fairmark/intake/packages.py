"""Where a handed-in file belongs, when the rubric asks for files in subfolders."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile

from .names import earlier_names

Folder = tuple[str, ...]


def shared_steps(folder: Folder, name: str) -> int:
    """How many of the folders around a file are those around the rubric's `name`, from the inside out."""
    pairs = zip(reversed(folder), reversed(name.split("/")[:-1]), strict=False)
    return len(list(takewhile(lambda pair: pair[0].casefold() == pair[1].casefold(), pairs)))


class NestedNames:
    """The rubric's files, for finding which of them a handed-in file is."""

    def __init__(self, names: Iterable[str]) -> None:
        self.by_file: dict[str, list[str]] = defaultdict(list)
        self.folders: set[str] = set()
        for name in names:
            *folders, file = name.split("/")
            self.by_file[file.casefold()].append(name)
            self.folders.update(folders)
        self.packages = self.folders - {"src"}

    def find(self, folder: Folder, file: str) -> str | None:
        """The name that its folders fit best. A file that was handed in loose is known by its own name."""
        found = next(filter(None, (self.by_file.get(each.casefold()) for each in earlier_names(file))), [])
        if not self.folders or not found:
            return next((name for name in found if name == file), found[0]) if found else None
        fit = {name: (steps := shared_steps(folder, name), steps == name.count("/")) for name in found}
        best, *others = sorted(found, key=fit.__getitem__, reverse=True)
        if others and fit[others[0]] == fit[best]:
            return None
        if fit[best][0]:
            return best
        is_elsewhere = bool(self.packages & set(folder)) or folder[-1:] in (("tests",), ("test",))
        return None if is_elsewhere or file == "__init__.py" else best


def destination(folder: Folder, placed: dict[str, Folder]) -> Folder | None:
    """Where a student's own module in `folder` goes, if that is in a package that the rubric names.

    `placed` has the folder that each of the rubric's files was found in.
    """
    moves: dict[Folder, Folder] = {}
    for name, actual in placed.items():
        wanted = tuple(name.split("/")[:-1])
        for up in range(max(1, shared_steps(actual, name))):
            source, target = actual[: len(actual) - up], wanted[: len(wanted) - up]
            moves[source] = min(moves.get(source, target), target, key=len)
    around = [source for source, target in moves.items() if target and folder[: len(source)] == source]
    nearest = max(around, key=len, default=None)
    return None if nearest is None else (*moves[nearest], *folder[len(nearest) :])
