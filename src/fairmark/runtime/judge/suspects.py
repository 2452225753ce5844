"""Singles out the few lines that set failing checks apart from passing ones."""

import ast
from collections import Counter

from .locations import LogicalLine

MOST_SUSPECTS = 3
_CONDITIONS = (ast.If, ast.While, ast.For, ast.AsyncFor, ast.match_case)


def suspects_among(failing: list[list[LogicalLine]], passing: list[list[LogicalLine]]) -> list[LogicalLine]:
    """Of the statements that every failing check ran, those that the fewest passing checks did.

    At most half of the passing checks that entered its function may have run one. The conditions that lead
    to them are added if there is room. There are none if more than three would be left, or if the failing
    checks ran a function that no passing one did, since the fault could be anywhere in that.
    """
    runs = Counter(statement for ran in passing for statement in ran)
    entries = Counter(unit for ran in passing for unit in {statement.unit for statement in ran})
    common = set(failing[0]).intersection(*failing[1:])
    if not all(entries[each.unit] for each in common):
        return []
    rare = [each for each in common if 2 * runs[each] <= entries[each.unit]]
    fewest = min((runs[each] for each in rare), default=0)
    rarest = {each for each in rare if runs[each] == fewest}
    for found in (rarest | set(filter(None, map(_condition_of, rarest))), rarest):
        if len(found) <= MOST_SUSPECTS:
            return sorted(found, key=lambda each: (each.unit.source.file, each.first))
    return []


def _condition_of(statement: LogicalLine) -> LogicalLine | None:
    """The nearest `if`, loop or `case` around it. A `try` or a `with` decides nothing by itself."""
    guard = statement.guard
    while guard and not isinstance(guard.node, _CONDITIONS):
        guard = guard.guard
    return guard
