"""Reads the cells of a notebook file. Saved outputs are skipped over, so their size costs next to nothing."""

import ast
import re
import warnings
from dataclasses import dataclass
from typing import Any

import msgspec

NOTEBOOK_SUFFIX = ".ipynb"
MOST_CELLS = 2_000
_MAGIC = re.compile(r"(?m)^([ \t]*)(?:(%time )|(?:\w[\w, ]*= *)?[%!].*|[\w.]+\?+ *$)")


class DamagedNotebook(Exception):
    """Why a file cannot be read as a notebook, as a clause: "it is empty"."""


@dataclass(frozen=True)
class NotebookCell:
    number: int  # counting every cell from 1
    kind: str  # "code", "markdown" or "raw"
    source: str
    id: str = ""  # Jupyter gives a copy of a cell a new one
    origin: str = ""  # the id of the skeleton's cell, from metadata, which a copy keeps
    ran_cleanly: bool = False  # whether it was saved as run, with no error
    # Only the course's own copy of the skeleton is believed about these:
    answers: tuple[str, ...] = ()  # the tasks and manual items that are answered here
    checks: tuple[str, ...] = ()  # the tasks whose checks see the notebook as it is when this cell starts
    editable: bool = False


class _Role(msgspec.Struct):
    id: str = ""
    answers: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    editable: bool = False


class _SavedOutput(msgspec.Struct):
    output_type: Any = ""


class _SavedCell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""
    id: Any = ""
    metadata: Any = None
    execution_count: Any = None
    outputs: list[_SavedOutput] | None = None


class _SavedNotebook(msgspec.Struct):
    cells: list[_SavedCell]


def is_notebook(file: str) -> bool:
    return file.endswith(NOTEBOOK_SUFFIX)


def cell_name(file: str, number: int) -> str:
    """It is also the file name of the cell's code, so a traceback names the cell."""
    return f"{file}, cell {number}"


def decode_notebook[T](content: bytes, kind: type[T]) -> T:
    content = content.removeprefix(b"\xef\xbb\xbf")
    try:
        return msgspec.json.decode(content, type=kind)
    except msgspec.ValidationError as error:
        raise DamagedNotebook(f"it is JSON, but not a notebook ({str(error)[:200]})") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise DamagedNotebook(_cause(content, str(error))) from None


def _cause(content: bytes, complaint: str) -> str:
    start = content[:1000].lstrip().lower()
    if not start:
        return "it is empty"
    if start.startswith((b"<!doctype", b"<html", b"%pdf")):
        return f"it is a {'PDF file' if start[:1] == b'%' else 'web page'}, not a notebook"
    if b"\n<<<<<<< " in content:
        return "it holds the markers of an unresolved Git merge"
    if "truncated" in complaint:
        return "it is cut short"
    return f"it is not valid JSON ({complaint.removeprefix('JSON is malformed: ')[:200]})"


def read_cells(content: bytes) -> list[NotebookCell]:
    saved = decode_notebook(content, _SavedNotebook).cells
    if len(saved) > MOST_CELLS:
        raise DamagedNotebook(f"it has more than the limit of {MOST_CELLS:,} cells")
    return [_cell(number, each) for number, each in enumerate(saved, 1)]


def _cell(number: int, saved: _SavedCell) -> NotebookCell:
    metadata = saved.metadata if isinstance(saved.metadata, dict) else {}
    try:
        role = msgspec.convert(metadata.get("fairmark", {}), _Role)
    except msgspec.ValidationError:
        role = _Role()
    raised = any(output.output_type == "error" for output in saved.outputs or ())
    return NotebookCell(
        number=number,
        kind=saved.cell_type,
        source=re.sub(r"\r\n?", "\n", "".join(saved.source)),
        id=str(saved.id or metadata.get("id") or ""),  # Colab keeps it in the metadata
        origin=role.id,
        ran_cleanly=saved.execution_count is not None and not raised,
        answers=role.answers,
        checks=role.checks,
        editable=role.editable,
    )


def parse_cell(source: str) -> tuple[str, ast.Module] | None:
    """A cell as plain Python, for tools that only read it. None if it has a syntax error.

    IPython's own syntax is blanked out, and every other character keeps its line and column.
    """
    for text in (source, _MAGIC.sub(_blanked, source)):
        try:
            with warnings.catch_warnings(action="ignore"):
                return text, ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return None


def _blanked(magic: re.Match[str]) -> str:
    return (magic[1] + ("_;" if magic[2] else "_")).ljust(len(magic[0]))
