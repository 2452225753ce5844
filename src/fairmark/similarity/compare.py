"""Comparing a class's code, and laying a pair out side by side."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from .ranking import Ranking, rank
from .shapes import Code, Statement, Unit, read_shapes

SAME_FUNCTION = 0.25  # two functions stand side by side if they share this much of the smaller one
LONG_RUN = 4  # so many lines of the skeleton in a row are folded into one

Files = Mapping[str, bytes]


class Unreadable(Exception):
    """An entry's code cannot be had. The message says why."""


@dataclass(frozen=True)
class Candidate:
    """One body of code. It is read on demand, so that a class is never in memory at once."""

    id: str
    name: str
    kind: Literal["student", "past", "reference"]
    read: Callable[[], Files]


@dataclass(frozen=True)
class ShownLine:
    number: int | None  # None where lines are folded
    text: str
    kind: Literal["same", "own", "skeleton"]


@dataclass(frozen=True)
class Excerpt:
    file: str
    name: str
    lines: list[ShownLine]


class Comparison:
    """The ranking of `entries`, which list this class's students first."""

    def __init__(self, entries: Sequence[Candidate], skeleton: Files) -> None:
        blank = read_shapes(skeleton)
        self.entries = entries
        self.given_traits = set(blank.traits())
        self.given_lines = {line.strip() for unit in blank.units for line in unit.source}
        self.unread: list[tuple[Candidate, str]] = []
        self.students = sum(entry.kind == "student" for entry in entries)
        self.ranking: Ranking = rank(map(self._own_traits, entries), self.students)

    def _own_traits(self, entry: Candidate) -> list[int]:
        try:
            code = read_shapes(entry.read())
        except Unreadable as error:
            code = Code(unread=[str(error)])
        self.unread += [(entry, reason) for reason in code.unread]
        for unit in code.units:  # a shape depends on the other files, so given code is also known by its text
            unit.statements = [each for each in unit.statements if not self._is_given(unit, each)]
        return [trait for trait in code.traits() if trait not in self.given_traits]

    def _is_given(self, unit: Unit, statement: Statement) -> bool:
        return all(unit.source[n - 1].strip() in self.given_lines for n in statement.lines)

    def side_by_side(self, first: Candidate, second: Candidate) -> list[tuple[Excerpt, Excerpt]]:
        """Each function beside the one most like it, wherever that stands; the largest match first."""
        return [
            (self._excerpt(left, right), self._excerpt(right, left))
            for left, right in self._match(read_shapes(first.read()), read_shapes(second.read()))
        ]

    def _match(self, first: Code, second: Code) -> Iterator[tuple[Unit, Unit]]:
        lefts, rights = (
            [set(u.traits()) - self.given_traits for u in code.units] for code in (first, second)
        )
        candidates = sorted(
            (-shared, len(left) + len(right), i, j)
            for i, left in enumerate(lefts)
            for j, right in enumerate(rights)
            if (shared := len(left & right)) > SAME_FUNCTION * min(len(left), len(right))
        )
        used_left, used_right = set(), set()
        for _, _, i, j in candidates:
            if i not in used_left and j not in used_right:
                used_left.add(i)
                used_right.add(j)
                yield first.units[i], second.units[j]

    def _excerpt(self, unit: Unit, other: Unit) -> Excerpt:
        theirs = {statement.shape for statement in other.statements}
        same = {n for statement in unit.statements if statement.shape in theirs for n in statement.lines}
        written = {n for each in unit.statements if not self._is_given(unit, each) for n in each.lines}
        lines = []
        for n in unit.lines:
            text = unit.source[n - 1].rstrip()
            given = n not in written and text.strip() in self.given_lines
            lines.append(ShownLine(n, text, "skeleton" if given else "same" if n in same else "own"))
        return Excerpt(unit.file, unit.name, list(_folded(lines)))


def _folded(lines: list[ShownLine]) -> Iterator[ShownLine]:
    for kind, group in groupby(lines, key=lambda line: line.kind):
        run = list(group)
        if kind == "skeleton" and len(run) > LONG_RUN:
            yield from (run[0], ShownLine(None, f"… {len(run) - 1} more lines of the skeleton", kind))
        else:
            yield from run
