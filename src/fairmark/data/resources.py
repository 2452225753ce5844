"""Import a course's resources/ package. As a program, run an assignment's sample generator."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from ..runtime.errors import UserError, last_place_in
from .shelf import Shelf


@contextmanager
def importing_from(root: Path) -> Iterator[None]:
    """Make `resources` mean this course's, whichever course's was imported before."""
    others = _forget()
    sys.path.insert(0, str(root))
    try:
        yield
    finally:
        sys.path.remove(str(root))
        _forget()
        sys.modules.update(others)


def resource(name: str) -> ModuleType:
    return importlib.import_module(f"resources.{name}")


def open_sources(root: Path, folder: Path | None, download: bool = False) -> Shelf:
    """The course's own readers of real data, if it has any. Call it inside `importing_from(root)`."""
    kind = resource("sources").Sources if (root / "resources" / "sources.py").is_file() else Shelf
    return kind(folder, download)


def describe(error: Exception, root: Path) -> str:
    """One line for an error in a course's own code, with the last place in the course that it passed."""
    if isinstance(error, UserError | OSError):
        return str(error)
    place = last_place_in(error, root / "resources")
    return f"{type(error).__name__}: {' '.join(str(error).split())}{place and f' ({place})'}"


def _forget() -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.split(".")[0] == "resources"}


def main(root: str, assignment: str, out: str) -> None:
    with importing_from(Path(root)):
        try:
            resource(assignment).sample(Path(out), int(sys.stdin.read()))
        except Exception as error:
            sys.exit(describe(error, Path(root)))


if __name__ == "__main__":
    main(*sys.argv[1:])
