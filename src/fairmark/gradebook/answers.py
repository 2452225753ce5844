"""What a student wrote and plotted in a notebook, for the person who marks each manual item."""

import base64
import binascii
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import msgspec

from ..runtime.notebooks.cells import DamagedNotebook, NotebookCell, decode_notebook, is_notebook, read_cells
from ..runtime.notebooks.matching import CellMatch, is_untouched

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")


@dataclass(frozen=True)
class AnswerPart:
    """All of it is the student's, so text must be shown as text, and an image only through `<img>`."""

    file: str
    cell: int
    kind: Literal["markdown", "code", "output", "image"]
    text: str = ""
    image: bytes = b""
    media_type: str = ""


class _Shown(msgspec.Struct):
    outputs: list[dict[str, Any]] | None = None
    attachments: dict[str, Any] | None = None


class _ShownCells(msgspec.Struct):
    cells: list[_Shown]


def notebook_answers(
    files: Mapping[str, bytes], blanks: Mapping[str, bytes] | None = None
) -> dict[str, list[AnswerPart]]:
    """The answer to each manual item and task, by its id, from a stored submission's `files`.

    An answer is its cell, the cells that the student added below it, and the saved outputs of those and of
    the given code right below. Its list is empty if nothing was written, and it has none if its cell cannot
    be found. `blanks` are the skeleton's files; without them, the notebook's own metadata is believed.
    """
    answers: dict[str, list[AnswerPart]] = {}
    for file in filter(is_notebook, files):
        try:
            cells, shown = read_cells(files[file]), decode_notebook(files[file], _ShownCells).cells
        except DamagedNotebook:
            continue
        blank = (blanks or {}).get(file)
        match = CellMatch(read_cells(blank) if blank else _own_skeleton(cells), cells)
        for original in match.skeleton:
            if not (original.answers and (cell := match.found.get(original.number))):
                continue
            own = [cell] * (not blank or not is_untouched(original, cell)) + match.added_after(cell)
            below = _given_code_below(match, cell) if own and cell.kind == "code" else []
            parts = [part for each in own + below for part in _parts(file, each, shown[each.number - 1])]
            for name in original.answers:
                answers.setdefault(name, []).extend(parts)
    return answers


def notebook_parts(file: str, content: bytes) -> list[AnswerPart]:
    """The whole of a notebook, with its saved outputs. Raises DamagedNotebook."""
    cells = zip(read_cells(content), decode_notebook(content, _ShownCells).cells, strict=True)
    return [part for cell, shown in cells for part in _parts(file, cell, shown)]


def _own_skeleton(cells: list[NotebookCell]) -> list[NotebookCell]:
    first = {cell.origin: cell for cell in reversed(cells) if cell.origin}
    return [replace(cell, id=cell.origin) for cell in cells if first.get(cell.origin) is cell]


def _given_code_below(match: CellMatch, cell: NotebookCell) -> list[NotebookCell]:
    found = []
    for later in match.cells[cell.number :]:
        if original := match.originals.get(later.number):
            if original.kind != "code" or original.answers or original.checks:
                break
            found.append(later)
    return found


def _parts(file: str, cell: NotebookCell, shown: _Shown) -> Iterator[AnswerPart]:
    if cell.source.strip():
        yield AnswerPart(file, cell.number, "code" if cell.kind == "code" else "markdown", cell.source)
    attached = [{"data": each} for each in (shown.attachments or {}).values()]
    for output in (*attached, *(shown.outputs or ())):
        data = output["data"] if isinstance(output.get("data"), dict) else {}
        if kind := next((each for each in IMAGE_TYPES if each in data), None):
            encoded = _joined(data[kind]).encode()
            try:
                image = encoded if kind.endswith("xml") else base64.b64decode(encoded)
            except binascii.Error:
                continue
            yield AnswerPart(file, cell.number, "image", image=image, media_type=kind)
        elif "ename" in output:
            yield AnswerPart(file, cell.number, "output", f"{output['ename']}: {output.get('evalue', '')}")
        elif text := _joined(output.get("text") or data.get("text/plain") or ""):
            yield AnswerPart(file, cell.number, "output", text)


def _joined(text: Any) -> str:
    return "".join(map(str, text)) if isinstance(text, list) else str(text)
