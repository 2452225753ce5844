"""An assignment's reference as students' files: solved, blank, or with some tasks blanked."""

import hashlib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import msgspec
from platformdirs import user_cache_path

from ..files import write_atomically
from ..runtime.code import is_source
from ..runtime.errors import UserError
from ..runtime.notebooks.cells import is_notebook
from ..runtime.rubric import line_of
from .layout import Assignment
from .notebooks import AuthoredCell, cut_notebook, render_notebook
from .pieces import Piece


def flat_sources(assignment: Assignment, *, solved: bool, blank: Collection[str] = ()) -> dict[str, bytes]:
    """File name to source, with flat imports and no markers. `blank` takes tasks out of a solved copy."""
    rubric = assignment.rubric
    if not rubric.student_files:
        raise UserError(f'{assignment.rubric_file}:1: list what students edit, as in files = ["lab.py"]')
    blanked = {region for task in blank for region in answer_to(assignment, task)}
    sources = {}
    for name in rubric.student_files + rubric.provided + (rubric.solution_only if solved else []):
        if is_source(name):
            sources[name] = _join(pieces_of(assignment, name), solved, blanked).encode()
        elif name in rubric.notebooks:
            cells = authored_cells(assignment, name)
            sources[name] = render_notebook(cells, lambda region: solved and region not in blanked)
        else:
            sources[name] = _read(assignment, name)
    return sources


def student_pieces(assignment: Assignment) -> dict[str, list[Piece]]:
    """Each Python file or notebook that students edit, cut into its solution regions and the text between."""
    names = [name for name in assignment.rubric.student_files if is_source(name) or is_notebook(name)]
    return {name: pieces_of(assignment, name) for name in names}


def reference_pieces(assignment: Assignment) -> dict[str, list[Piece]]:
    """The same, and the reference's own modules, for which students write helpers of their own."""
    names = [name for name in assignment.rubric.solution_only if is_source(name)]
    return student_pieces(assignment) | {name: pieces_of(assignment, name) for name in names}


def answer_to(assignment: Assignment, task: str) -> list[Piece]:
    """A task's regions inside functions. Those outside are helpers, unless it has no others."""
    regions = [
        piece for pieces in student_pieces(assignment).values() for piece in pieces if task in piece.tasks
    ]
    return [region for region in regions if region.in_function] or regions


def authored_cells(assignment: Assignment, name: str) -> list[AuthoredCell]:
    rubric = assignment.rubric
    tasks, manual = tuple(task.id for task in rubric.tasks), tuple(item.id for item in rubric.manual)
    return cut_notebook(_read(assignment, name), assignment.reference / name, tasks, manual)


def pieces_of(assignment: Assignment, name: str) -> list[Piece]:
    """One reference file, cut at its solution regions. It is cached by content, as LibCST is slow."""
    if is_notebook(name):
        return [piece for cell in authored_cells(assignment, name) for piece in cell.pieces]
    path, source = assignment.reference / name, _read(assignment, name)
    task_ids = [task.id for task in assignment.rubric.tasks]
    is_under_src = name.startswith("src/") and not (assignment.reference / "src/__init__.py").exists()
    depth = name.count("/") - is_under_src
    cutter = [Path(__file__).with_name(each).read_bytes() for each in ("regions.py", "markers.py")]
    key = hashlib.sha256(msgspec.msgpack.encode([cutter, task_ids, depth, source])).hexdigest()
    cached = user_cache_path("fairmark") / "sources" / f"{key}.json"
    try:
        pieces = msgspec.json.decode(cached.read_bytes(), type=list[Piece])
    except OSError, msgspec.DecodeError:
        from .regions import cut

        pieces = cut(source, path, task_ids, depth)
        with suppress(OSError, UserError):  # a read-only home only costs time
            cached.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds solutions
            write_atomically(cached, msgspec.json.encode(pieces))
    if name in assignment.rubric.provided and len(pieces) > 1:
        line = pieces[0].text.count("\n") + 1
        raise UserError(f"{path}:{line}: students get a provided file whole, so it cannot hold a solution")
    return pieces


def _read(assignment: Assignment, name: str) -> bytes:
    path = assignment.reference / name
    if {"", ".", ".."} & set(name.split("/")) or "\\" in name or not path.is_file():
        raise UserError(f"{line_of(assignment.rubric_file, name)}: {assignment.reference} has no file {name}")
    return path.read_bytes()


def _join(pieces: list[Piece], solved: bool, blanked: set[Piece]) -> str:
    text, after_gap = "", False
    for piece in pieces:
        kept = solved and piece not in blanked
        part = piece.text if kept or piece.stub is None else piece.stub
        if not part:
            after_gap = after_gap or piece.is_solution
        elif after_gap:
            text, after_gap = _close_gap(text, part), False
        else:
            text += part
    return text.rstrip("\n") + "\n" if text else ""


def _close_gap(before: str, after: str) -> str:
    """Where a region was removed, keep the blank lines of one side, not of both."""
    head, tail = before.rstrip("\n"), after.lstrip("\n")
    newlines = max(len(before) - len(head), len(after) - len(tail) + 1)
    return head + "\n" * newlines + tail if head else tail
