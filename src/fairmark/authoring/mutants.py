"""Copies of the reference with one small mistake in a solution region."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from ..course.layout import Assignment
from ..course.pieces import Piece
from ..course.sources import reference_pieces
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

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


def mutants_of(assignment: Assignment) -> list[Mutant]:
    files = reference_pieces(assignment)
    regions = [piece for pieces in files.values() for piece in pieces if piece.is_solution]
    task_ids = [task.id for task in assignment.rubric.tasks]
    owners = {}
    for region in regions:
        users = _tasks_using(region, regions, set())
        owners[region] = tuple(task for task in task_ids if task in users or not users)
    return [mutant for name, pieces in files.items() for mutant in _mutate_file(name, pieces, owners)]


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
    candidates = list(splices(source))
    region_end = 0
    for markers_above, piece in enumerate(pieces):
        region_start, region_end = region_end, region_end + len(piece.text)
        if not piece.is_solution:
            continue
        for start, end, text in candidates:
            if not region_start <= start < region_end:
                continue
            mutated = source[:start] + text + source[end:]
            if mutated == source or not _compiles(mutated):
                continue
            before = source[source.rfind("\n", 0, start) + 1 : start]
            after = source[end:].partition("\n")[0]
            yield Mutant(
                file=name,
                line=source.count("\n", 0, start) + 1 + markers_above,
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
            compile(source, "mutant", "exec", dont_inherit=True)
    except SyntaxError:
        return False
    return True
