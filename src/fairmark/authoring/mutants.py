"""Copies of the reference with one small mistake in a solution region."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..course.layout import Assignment
from ..course.notebooks import render_notebook, with_source
from ..course.pieces import Piece
from ..course.sources import authored_cells, reference_pieces
from ..runtime.notebooks.cells import is_notebook, parse_cell
from .mutations import splices


@dataclass(frozen=True)
class Mutant:
    file: str
    line: int  # in the reference, markers and all
    old: str  # the changed lines, stripped, on one line
    new: str
    source: str  # the whole mutated file
    tasks: tuple[str, ...]  # whose checks must catch it
    may_loop: bool
    cell: int = 0  # in a notebook, where `line` is counted within the cell

    @property
    def place(self) -> str:
        return f"{self.file}:cell{self.cell}:{self.line}" if self.cell else f"{self.file}:{self.line}"


def mutants_of(assignment: Assignment) -> list[Mutant]:
    files = reference_pieces(assignment)
    regions = [piece for pieces in files.values() for piece in pieces if piece.is_solution]
    task_ids = [task.id for task in assignment.rubric.tasks]
    owners = {}
    for region in regions:
        users = _tasks_using(region, regions, set())
        owners[region] = tuple(task for task in task_ids if task in users or not users)
    mutants: list[Mutant] = []
    for name, pieces in files.items():
        if is_notebook(name):
            mutants += _mutate_notebook(assignment, name, owners)
        else:
            mutants += _mutate_file(name, pieces, owners)
    return mutants


def _mutate_notebook(
    assignment: Assignment, name: str, owners: dict[Piece, tuple[str, ...]]
) -> Iterator[Mutant]:
    cells = authored_cells(assignment, name)
    solved = render_notebook(cells, lambda _: True)
    for cell in (cell for cell in cells if cell.kind == "code" and len(cell.pieces) > 1):
        for mutant in _mutate_file(name, cell.pieces, owners):
            if mutant.tasks:  # a region that only a person marks has none
                whole = with_source(solved, cell.id, mutant.source.rstrip("\n"))
                yield replace(mutant, source=whole.decode(), cell=cell.pieces[0].cell)


def _tasks_using(region: Piece, regions: list[Piece], seen: set[Piece]) -> set[str]:
    """The tasks that a region names; for an unnamed one, those of the regions that use what it defines."""
    if region.tasks:
        return set(region.tasks)
    seen.add(region)
    defined = set(
        re.findall(r"\b(?:def|class) (\w+)", region.text) + re.findall(r"(?m)^(\w+) ?[:=]", region.text)
    )
    users = [
        other for other in regions if other not in seen and defined & set(re.findall(r"\w+", other.text))
    ]
    return {task for other in users for task in _tasks_using(other, regions, seen)}


def _mutate_file(name: str, pieces: list[Piece], owners: dict[Piece, tuple[str, ...]]) -> Iterator[Mutant]:
    source = "".join(piece.text for piece in pieces)
    if not (parsed := parse_cell(source)):
        return
    candidates = list(splices(plain := parsed[0]))
    region_end = 0
    for markers_above, piece in enumerate(pieces):
        region_start, region_end = region_end, region_end + len(piece.text)
        if not piece.is_solution:
            continue
        first_line = piece.line or source.count("\n", 0, region_start) + 1 + markers_above
        for start, end, text in candidates:
            if not region_start <= start < region_end or plain[start:end] != source[start:end]:
                continue
            mutated = source[:start] + text + source[end:]
            if mutated == source or not _compiles(plain[:start] + text + plain[end:]):
                continue
            before = source[source.rfind("\n", 0, start) + 1 : start]
            after = source[end:].partition("\n")[0]
            yield Mutant(
                file=name,
                line=first_line + source.count("\n", region_start, start),
                old=_one_line(before + source[start:end] + after),
                new=_one_line(before + text + after),
                source=mutated,
                tasks=owners[piece],
                may_loop=bool(re.search(r"(?m)^\s*while\b", piece.text)),
            )


def _one_line(text: str) -> str:
    return " ".join(line.strip() for line in text.split("\n"))


def _compiles(source: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "mutant", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError:
        return False
    return True
