"""Looks through a skeleton's files for solution code, hidden checks and held-out data."""

import ast
import filecmp
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ..course.layout import Assignment
from ..course.pieces import Piece
from ..course.sources import flat_sources, student_pieces
from ..runtime.dataset import DataSet
from ..runtime.job import Listing
from ..runtime.notebooks.cells import DamagedNotebook, cell_name, is_notebook, read_cells
from .skeleton import Skeleton

# Code is compared as tokens. A copy is a run of this many, or the whole of a shorter region.
COPIED_RUN = 40
SHORTEST_REGION = 10
SHORTEST_IN_CELL = 20  # at a cell's top level, where a worked example often has the same few words
# Data is compared by its longer lines and tab-separated fields. Real corpora repeat a few of those.
SHORTEST_RECORD = 30
CHANCE_SHARE = 0.02


def find_leaks(assignment: Assignment, data: DataSet, skeleton: Skeleton, listing: Listing) -> list[str]:
    texts = {name: _text_of(name, content) for name, content in skeleton.written.items()}
    return [
        *_solution_code(assignment, texts),
        *_hidden_checks(listing, texts),
        *_private_imports(texts),
        *_held_out_data(data.hidden, {**skeleton.written, **skeleton.data}),
    ]


def _text_of(name: str, content: bytes) -> str:
    if is_notebook(name):
        with suppress(DamagedNotebook):
            return "\n".join(cell.source for cell in read_cells(content))
    return content.decode(errors="replace")


def _tokens(code: str) -> list[str]:
    """Without comments, imports, layout or the choice of quotes."""
    code = re.sub(r"(?m)(?<=\S)  # .*|^\s*(from \S+ )?import .*", "", code)
    return re.findall(r"\w+|[^\w\s]", code.replace("'", '"'))


def _solution_code(assignment: Assignment, texts: dict[str, str]) -> Iterator[str]:
    rubric = assignment.rubric
    released = {name: f" {' '.join(_tokens(text))} " for name, text in texts.items()}
    for file, pieces in student_pieces(assignment).items():
        line = 0
        for piece in pieces:
            tokens = _tokens(re.sub(r"(?m)^\s*#.*", "", piece.text))
            if piece.is_solution and len(tokens) >= _shortest(piece):
                place = cell_name(file, piece.cell) if piece.cell else f"{file}:{line}"
                size = min(len(tokens), COPIED_RUN)
                runs = [f" {' '.join(tokens[at : at + size])} " for at in range(len(tokens) - size + 1)]
                for name, text in released.items():
                    if run := next((run for run in runs if run in text), None):
                        yield f"{name} holds code from the solution at {place}:{run.rstrip()}"
            line += piece.text.count("\n") + 1
    solved = flat_sources(assignment, solved=True)
    for file in rubric.solution_only:
        whole = f" {' '.join(_tokens(solved[file].decode(errors='replace')))} "
        yield from (
            f"{name} holds {file}" for name, text in released.items() if whole.strip() and whole in text
        )


def _shortest(region: Piece) -> int:
    if not region.in_function:
        return COPIED_RUN
    return (
        SHORTEST_IN_CELL
        if region.cell and not region.is_prose and not region.text.startswith((" ", "\t"))
        else SHORTEST_REGION
    )


def _hidden_checks(listing: Listing, texts: dict[str, str]) -> Iterator[str]:
    for check in (each for each in (*listing.checks, *listing.dropped) if each.hidden):
        for name in (name for name, text in texts.items() if f"def {check.function}(" in text):
            yield f"{name} holds the hidden check {check.function} of {Path(check.path).name}"


def _private_imports(texts: dict[str, str]) -> Iterator[str]:
    """Public checks run where there is no reference, no hidden folder and no data generator."""
    for name, text in texts.items():
        if not (name.startswith("checks/") and name.endswith(".py")):
            continue
        for node in ast.walk(ast.parse(text.removeprefix("\ufeff"), name)):
            match node:
                case ast.ImportFrom(level=level) if level > name.count("/"):
                    modules = ["graders"]
                case ast.ImportFrom(module=str(module), level=0):
                    modules = [module]
                case ast.Import(names=aliases):
                    modules = [alias.name for alias in aliases]
                case _:
                    continue
            if any(module.partition(".")[0] in ("assignments", "graders", "resources") for module in modules):
                yield f"{name}:{node.lineno} imports what students must not have: {ast.unparse(node)}"


def _held_out_data(hidden: Path, released: Mapping[str, bytes | Path]) -> Iterator[str]:
    paths = [path for path in sorted(hidden.rglob("*")) if path.is_file() and path.stat().st_size]
    groups: dict[str, set[bytes]] = {}
    for path in paths:
        groups.setdefault(path.relative_to(hidden).parts[0], set()).update(_records(path))
    held_out = set().union(*groups.values())
    by_size: dict[int, list[Path]] = {}
    for path in paths:
        by_size.setdefault(path.stat().st_size, []).append(path)
    holders: dict[bytes, str] = {}
    for name, content in released.items():
        size = len(content) if isinstance(content, bytes) else content.stat().st_size
        for path in (path for path in by_size.get(size, ()) if _same(path, content)):
            yield f"{name} is a copy of the held-out {path.relative_to(hidden)}"
        if held_out:
            holders.update((record, name) for record in _records(content) if record in held_out)
    for group, records in groups.items():
        shared = records & holders.keys()
        if len(shared) > CHANCE_SHARE * len(records):
            holder = holders[min(shared)]
            yield f"{len(shared)} of the {len(records)} items of the held-out {group} are in {holder}"


def _same(path: Path, content: bytes | Path) -> bool:
    return (
        path.read_bytes() == content
        if isinstance(content, bytes)
        else filecmp.cmp(path, content, shallow=False)
    )


def _records(content: bytes | Path) -> Iterator[bytes]:
    def fields(lines: Iterable[bytes]) -> Iterator[bytes]:
        stripped = (field.strip() for line in lines for field in line.split(b"\t"))
        return (field for field in stripped if len(field) >= SHORTEST_RECORD and b"\0" not in field)

    if isinstance(content, bytes):
        yield from fields(content.split(b"\n"))
    else:
        with content.open("rb") as lines:
            yield from fields(lines)
