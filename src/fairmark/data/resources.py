"""Runs a course's resources/ package. These functions are called in an assignment's own environment."""

import importlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from ..runtime.errors import UserError, last_place_in
from . import MissingSource
from .shelf import Shelf

Outcome = tuple[list[str], UserError | None]  # a line for each source that was read, and what went wrong


def write_sample(root: Path, assignment: str, out: Path, seed: int) -> None:
    with _course_code(root):
        _resource(assignment).sample(out, seed)


def convert(root: Path, assignment: str, out: Path, folder: Path | None, download: bool) -> Outcome:
    """Write an assignment's share of the real data in `folder`."""
    return _with_sources(root, folder, download, assignment, out, _prepare)


def supply_folder(root: Path, name: str, out: Path, folder: Path | None, download: bool) -> Outcome:
    """Fill the data folder `name`, if the course's `Sources` has a method `write_<name>`."""
    return _with_sources(root, folder, download, name, out, _write_folder)


def _prepare(sources: Shelf, assignment: str, out: Path) -> None:
    converter = _resource(assignment)
    if not hasattr(converter, "prepare"):
        raise MissingSource(f"resources/{assignment}.py has no prepare(), so it has only a sample")
    converter.prepare(sources, out)


def _write_folder(sources: Shelf, name: str, out: Path) -> None:
    if write := getattr(sources, f"write_{name}", None):
        write(out)


def _with_sources(
    root: Path,
    folder: Path | None,
    download: bool,
    name: str,
    out: Path,
    write: Callable[[Shelf, str, Path], None],
) -> Outcome:
    sources = Shelf(folder, download)
    try:
        with _course_code(root):
            if (root / "resources" / "sources.py").is_file():
                sources = _resource("sources").Sources(folder, download)
            write(sources, name, out)
    except UserError as error:
        return sources.found, error
    return sources.found, None


def _resource(name: str) -> ModuleType:
    return importlib.import_module(f"resources.{name}")


@contextmanager
def _course_code(root: Path) -> Iterator[None]:
    """Makes the course importable, and turns an error in it into one line, with its place."""
    sys.path.insert(0, str(root))
    try:
        yield
    except Exception as error:
        kind = MissingSource if isinstance(error, MissingSource) else UserError
        if isinstance(error, UserError | OSError):
            raise kind(str(error)) from None
        place = last_place_in(error, root / "resources")
        message = " ".join(str(error).split())
        raise kind(f"{type(error).__name__}: {message}{place and f' ({place})'}") from None
