"""An author's notebook: its solution regions, and the notebook that students get from it."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from ..runtime.errors import UserError
from ..runtime.notebooks.cells import DamagedNotebook, cell_name, decode_notebook
from .markers import BEGIN, END, resembles_boundary
from .pieces import Piece

PROMPT = re.compile(r"([ \t]*)# PROMPT(?: (.*))?")
CHECK = re.compile(r"# CHECK((?: +\S+)+)")
WRITTEN_STUB = "_Write your answer here._\n"
SETUP_ID, SETUP = "fairmark-setup", "from checks.run import check_task"
EDITABLE_TAG = "editable"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


@dataclass
class AuthoredCell:
    id: str
    kind: str
    pieces: list[Piece]
    editable: bool = False
    attachments: dict[str, Any] = field(default_factory=dict)
    checks: list[str] = field(default_factory=list)  # the tasks that are checked as this cell starts

    @property
    def answers(self) -> list[str]:
        return list(dict.fromkeys(task for piece in self.pieces for task in piece.tasks))


def read_notebook(path: Path, content: bytes) -> dict[str, Any]:
    """A course's notebook in format 4, with each cell's source as one string."""
    try:
        notebook: dict[str, Any] = decode_notebook(content, dict)
        if notebook.get("nbformat") != 4:
            notebook = json.loads(upgraded(content))
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"]).replace("\r\n", "\n")
            cell["cell_type"], cell["metadata"] = str(cell["cell_type"]), dict(cell.get("metadata", {}))
    except DamagedNotebook as why:
        raise UserError(f"{path} cannot be read: {why}") from None
    except KeyError, TypeError, ValueError:
        raise UserError(f"{path} cannot be read: it is JSON, but not a notebook") from None
    return notebook


def upgraded(content: bytes) -> bytes:
    """A notebook of an older format, in format 4."""
    import nbformat

    try:
        return json.dumps(nbformat.convert(nbformat.reader.reads(content.decode("utf-8-sig")), 4)).encode()
    except Exception as error:  # nbformat raises many kinds
        raise DamagedNotebook(f"it is JSON, but not a notebook ({str(error)[:200]})") from None


@lru_cache(maxsize=32)
def cut_notebook(
    content: bytes, path: Path, tasks: tuple[str, ...], manual: tuple[str, ...]
) -> list[AuthoredCell]:
    """The cells, with one that runs the public checks at the end of each question."""
    cells: list[AuthoredCell] = []
    ids: Counter[str] = Counter()
    for number, saved in enumerate(read_notebook(path, content)["cells"], 1):
        kind, source, place = saved["cell_type"], saved["source"], cell_name(str(path), number)
        pieces = _cut_cell(source, kind, number, place, (*tasks, *manual))
        given = "".join(piece.text for piece in pieces if not piece.is_solution)
        name = str(saved.get("id") or hashlib.sha256(given.encode()).hexdigest()[:8])
        ids[name] += 1
        cell = AuthoredCell(
            name if ids[name] == 1 else f"{name[:56]}-{ids[name]}",
            kind,
            pieces,
            editable=len(pieces) > 1 or EDITABLE_TAG in saved["metadata"].get("tags", ()),
            attachments=saved.get("attachments") or {},
        )
        if kind == "code" and (marker := CHECK.fullmatch(source.partition("\n")[0].rstrip())):
            cell.checks = marker[1].split()
            for task in cell.checks:
                if task not in tasks or any(task in each.checks for each in cells):
                    raise UserError(f"{place}: {task!r} is no task of the rubric, or is checked twice")
            if source.strip() == marker[0]:
                cell = _check_cell(cell.checks)
        cells.append(cell)
    return [AuthoredCell(SETUP_ID, "code", [Piece(SETUP)], editable=True), *_with_checks(cells, tasks)]


def _check_cell(tasks: list[str]) -> AuthoredCell:
    calls = "\n".join(f"check_task({json.dumps(task, ensure_ascii=False)})" for task in tasks)
    name = f"check-{hashlib.sha256(tasks[0].encode()).hexdigest()[:8]}"
    return AuthoredCell(name, "code", [Piece(calls)], editable=True, checks=tasks)


def _with_checks(cells: list[AuthoredCell], tasks: tuple[str, ...]) -> list[AuthoredCell]:
    """Unless `# CHECK` says otherwise, a question ends with the given code right below its last answer."""
    placed = {task for cell in cells for task in cell.checks}
    last = {task: n for n, cell in enumerate(cells) for task in cell.answers if task in tasks}
    whole: list[AuthoredCell] = []
    ending: list[str] = []
    for number, cell in enumerate(cells):
        if ending and (cell.kind != "code" or cell.answers or cell.checks):
            whole.append(_check_cell(ending))
            ending = []
        whole.append(cell)
        ending += [task for task, at in last.items() if at == number and task not in placed]
    return [*whole, _check_cell(ending)] if ending else whole


def _cut_cell(source: str, kind: str, number: int, place: str, ids: tuple[str, ...]) -> list[Piece]:
    """A doubtful marker is an error: it could leak an answer."""
    is_code = kind == "code"
    pieces: list[Piece] = []
    lines: list[str] = []
    start = 1  # the line at which they begin
    begin: tuple[str, tuple[str, ...]] | None = None  # the open region's indentation and tasks
    for line_number, line in enumerate(source.splitlines(keepends=True), 1):
        at = f"{place}, line {line_number}"
        comment = _comment(line, is_code)
        alone = line.strip() == comment or not is_code and re.fullmatch(r"<!--[^>]*-->", line.strip())
        if alone and comment == END and begin:
            pieces.append(msgspec.structs.replace(_region(lines, *begin, is_code), cell=number, line=start))
            lines, begin, start = [], None, line_number + 1
        elif alone and BEGIN.fullmatch(comment) and not begin:
            tasks = tuple(comment.split()[3:])
            for task in (task for task in tasks if task not in ids):
                raise UserError(f"{at}: no task {task!r} in the rubric; it has {', '.join(ids)}")
            pieces.append(Piece("".join(lines), cell=number, line=start))
            lines, begin, start = [], (line.removesuffix(line.lstrip()), tasks), line_number + 1
        elif comment == END or BEGIN.fullmatch(comment) or not begin and resembles_boundary(comment):
            form = "`# BEGIN SOLUTION TASK`" if is_code else "`<!-- BEGIN SOLUTION ITEM -->`"
            raise UserError(f"{at}: a region starts with {form} and ends likewise, each on a line of its own")
        else:
            lines.append(line)
    if begin:
        raise UserError(f"{place}: BEGIN SOLUTION has no END SOLUTION in this cell")
    return [*pieces, Piece("".join(lines), cell=number, line=start)]


def _comment(line: str, is_code: bool) -> str:
    """A line's comment, as Python would have it. Of a Markdown heading, only one that shouts counts."""
    found = re.search(r"#.*" if is_code else r"(?<=<!--).*?(?=-->)|^[#\s]*(?:BEGIN|END) SOLUTION.*", line)
    return "" if not found else found[0].rstrip() if is_code else f"# {found[0].strip()}"


def _region(lines: list[str], indent: str, tasks: tuple[str, ...], is_code: bool) -> Piece:
    pattern = PROMPT if is_code else re.compile(r"()<!-- PROMPT(?: (.*))? -->")
    text = "".join(line for line in lines if not pattern.fullmatch(line.rstrip("\n")))
    if prompts := [found for line in lines if (found := pattern.fullmatch(line.rstrip("\n")))]:
        stub = "".join(f"{found[1]}{found[2]}\n" for found in prompts if found[2] is not None)
    elif not is_code:
        stub = WRITTEN_STUB if tasks else ""
    elif tasks:
        message = json.dumps(f"Task {', '.join(tasks)}", ensure_ascii=False)
        stub = f"{indent}raise NotImplementedError({message})\n"
    else:
        stub = indent and f"{indent}pass\n"
    return Piece(text, stub, tasks, in_function=bool(tasks), is_prose=not is_code)


def render_notebook(cells: list[AuthoredCell], is_kept: Callable[[Piece], bool]) -> bytes:
    """It is built from named parts, so no output or metadata of the author's can come along."""
    saved = []
    for cell in cells:
        parts = (piece.text if piece.stub is None or is_kept(piece) else piece.stub for piece in cell.pieces)
        source = "".join(parts).rstrip("\n")
        if not source and len(cell.pieces) > 1 and not cell.answers:
            continue
        role = {"id": cell.id, "answers": cell.answers, "checks": cell.checks, "editable": cell.editable}
        metadata: dict[str, Any] = {"fairmark": {key: value for key, value in role.items() if value}}
        if cell.answers or cell.checks:
            metadata["deletable"] = False
        entry: dict[str, Any] = {
            "cell_type": cell.kind,
            "id": cell.id,
            "metadata": metadata,
            "source": source,
        }
        if cell.kind == "code":
            entry |= {"execution_count": None, "outputs": []}
        elif used := {name: each for name, each in cell.attachments.items() if _shows(source, name)}:
            entry["attachments"] = used
        saved.append(entry)
    return notebook_of(saved)


def _shows(source: str, attachment: str) -> bool:
    return f"attachment:{attachment}" in source.replace("%20", " ")


def notebook_of(cells: list[dict[str, Any]]) -> bytes:
    """The file of a notebook with these cells, laid out as Jupyter saves one."""
    lined = [cell | {"source": cell["source"].splitlines(keepends=True)} for cell in cells]
    notebook = {"cells": lined, "metadata": {"kernelspec": KERNEL}, "nbformat": 4, "nbformat_minor": 5}
    return (json.dumps(notebook, indent=1, ensure_ascii=False, sort_keys=True) + "\n").encode()


def with_source(content: bytes, cell_id: str, source: str) -> bytes:
    """A rendered notebook, with another source in one of its cells."""
    cells = read_notebook(Path(), content)["cells"]
    return notebook_of([cell | {"source": source} if cell["id"] == cell_id else cell for cell in cells])
