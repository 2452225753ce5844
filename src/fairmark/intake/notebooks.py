"""Handed-in notebooks: keeping one to a size that is quick to store, and knowing one under another name."""

import re
from contextlib import suppress
from typing import Any

import msgspec

from ..course.notebooks import upgraded
from ..runtime.notebooks.cells import DamagedNotebook, decode_notebook, read_cells
from ..runtime.notebooks.matching import CellMatch
from .limits import KEPT_OUTPUT_BYTES, MB

_NAME = re.compile(r"\.ipynb(?:\.ipynb|\.txt|\.json)?$", re.I)
LONGEST_TEXT = 20_000  # characters of one output
MOST_OUTPUTS = 50  # of one cell
LEFT_OUT = {
    "output_type": "stream",
    "name": "stdout",
    "text": "[Some saved outputs were too large to keep.]\n",
}


class _CellParts(msgspec.Struct):
    cells: list[dict[str, msgspec.Raw]]


def is_notebook_file(name: str) -> bool:
    return bool(_NAME.search(name))


def code_of_file(name: str, content: bytes) -> bytes:
    """A notebook's code cells as one text. Any other file is its own text."""
    if not is_notebook_file(name):
        return content
    try:
        return "\n".join(cell.source for cell in read_cells(content) if cell.kind == "code").encode()
    except DamagedNotebook:
        return b""


def cell_texts(content: bytes) -> bytes:
    """What the student typed, without outputs or metadata. A damaged notebook is only like itself."""
    try:
        return "\n".join(cell.source for cell in read_cells(content)).encode()
    except DamagedNotebook:
        return content


def comes_from(blank: bytes, content: bytes) -> bool:
    """Whether a notebook has at least half of the skeleton's given cells."""
    skeleton = read_cells(blank)
    given = {cell.number for cell in skeleton if not cell.editable}
    with suppress(DamagedNotebook):
        return 2 * len(given & CellMatch(skeleton, read_cells(content)).found.keys()) >= max(1, len(given))
    return False


def fit_to_keep(content: bytes) -> bytes:
    """The notebook in format 4, with no more saved outputs than the limit. Its cells' text is never cut."""
    try:
        if b'"worksheets"' in content and not decode_notebook(content, dict).get("cells"):
            content = upgraded(content)
        return _without_large_outputs(content) if len(content) > KEPT_OUTPUT_BYTES else content
    except DamagedNotebook:  # the judge reads it again, and names the cause
        return content


def _without_large_outputs(content: bytes) -> bytes:
    """Every cell has an equal share of the room, and what a small one leaves goes to the larger ones."""
    cells: list[dict[str, Any]] = decode_notebook(content, _CellParts).cells
    room = KEPT_OUTPUT_BYTES
    with_outputs = sorted(
        (cell for cell in cells if "outputs" in cell), key=lambda cell: len(cell["outputs"])
    )
    for done, cell in enumerate(with_outputs):
        share = room // (len(with_outputs) - done)
        if len(cell["outputs"]) > min(share, MB):
            cell["outputs"] = _outputs_within(cell["outputs"], share)
        room -= len(cell["outputs"])
    return msgspec.json.encode({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def _outputs_within(saved: msgspec.Raw, room: int) -> msgspec.Raw:
    """The last ones are kept first: they hold the final plot, or the error."""
    kept: list[Any] = []
    for output in reversed(decode_notebook(bytes(saved), list[dict[str, Any]])):
        data = output.get("data")
        if isinstance(data, dict):
            output["data"] = {kind: each for kind, each in data.items() if kind.startswith("image/")}
            output["data"]["text/plain"] = _shortened(data.get("text/plain"))
        if "text" in output:
            output["text"] = _shortened(output["text"])
        if "traceback" in output:
            output |= {"traceback": [], "evalue": _shortened(output.get("evalue"))}
        if (size := len(msgspec.json.encode(output))) <= room and len(kept) < MOST_OUTPUTS:
            kept.append(output)
            room -= size
    return msgspec.Raw(msgspec.json.encode([LEFT_OUT, *reversed(kept)]))


def _shortened(text: Any) -> str:
    whole = "".join(map(str, text)) if isinstance(text, list) else str(text or "")
    half = LONGEST_TEXT // 2
    return whole if len(whole) <= LONGEST_TEXT else f"{whole[:half]}\n...\n{whole[-half:]}"
