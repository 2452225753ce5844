"""An assignment's reference as students' files: solved, blank, or with some tasks blanked."""

import hashlib
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import msgspec
from platformdirs import user_cache_path

from ..errors import UserError
from .layout import Assignment
from .pieces import Piece
from .rubric import line_of


def flat_sources(assignment: Assignment, *, solved: bool, blank: Collection[str] = ()) -> dict[str, bytes]:
    """File name to source, with flat imports and no markers. `blank` takes tasks out of a solved copy."""
    rubric = assignment.rubric
    if not rubric.student_files:
        raise UserError(f'{assignment.rubric_file}:1: list what students edit, as in files = ["lab.py"]')
    blanked = {region for task in blank for region in answer_to(assignment, task)}
    sources = {}
    for name in rubric.student_files + rubric.provided + (rubric.solution_only if solved else []):
        if name.endswith(".py"):
            sources[name] = _join(pieces_of(assignment, name), solved, blanked).encode()
        else:
            sources[name] = _read(assignment, name)
    return sources


def student_pieces(assignment: Assignment) -> dict[str, list[Piece]]:
    """Each Python file that students edit, cut at its markers."""
    names = [name for name in assignment.rubric.student_files if name.endswith(".py")]
    return {name: pieces_of(assignment, name) for name in names}


def reference_pieces(assignment: Assignment) -> dict[str, list[Piece]]:
    """The same, and the reference's own modules, for which students write helpers of their own."""
    names = [name for name in assignment.rubric.solution_only if name.endswith(".py")]
    return student_pieces(assignment) | {name: pieces_of(assignment, name) for name in names}


def answer_to(assignment: Assignment, task: str) -> list[Piece]:
    """A task's regions inside functions. Those outside are helpers, unless it has no others."""
    regions = [
        piece for pieces in student_pieces(assignment).values() for piece in pieces if task in piece.tasks
    ]
    return [region for region in regions if region.in_function] or regions


def pieces_of(assignment: Assignment, name: str) -> list[Piece]:
    """One reference file, cut at its markers. Cached by content, as LibCST is slow to import and to run."""
    path, source = assignment.reference / name, _read(assignment, name)
    task_ids = [task.id for task in assignment.rubric.tasks]
    cutter = Path(__file__).with_name("markers.py").read_bytes()
    key = hashlib.sha256(msgspec.msgpack.encode([cutter, task_ids, source])).hexdigest()
    cached = user_cache_path("fairmark") / "sources" / f"{key}.json"
    try:
        pieces = msgspec.json.decode(cached.read_bytes(), type=list[Piece])
    except (OSError, msgspec.DecodeError):
        from .markers import cut

        pieces = cut(source, path, task_ids)
        with suppress(OSError):  # a read-only home only costs time
            _store(cached, msgspec.json.encode(pieces))
    if name in assignment.rubric.provided and len(pieces) > 1:
        line = pieces[0].text.count("\n") + 1
        raise UserError(f"{path}:{line}: students get a provided file whole, so it cannot hold a solution")
    return pieces


def _read(assignment: Assignment, name: str) -> bytes:
    path = assignment.reference / name
    if Path(name).name != name or not path.is_file():
        raise UserError(f"{line_of(assignment.rubric_file, name)}: {assignment.reference} has no file {name}")
    return path.read_bytes()


def _store(path: Path, content: bytes) -> None:
    """The cache holds solutions, so only its owner may read it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        draft.write(content)
    Path(draft.name).replace(path)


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
