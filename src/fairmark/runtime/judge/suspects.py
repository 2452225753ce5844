"""Singles out the few lines that set failing checks apart from passing ones."""

import ast
from collections import Counter

from .locations import CodeUnit, LogicalLine

MOST_SUSPECTS = 3
_CONDITIONS = (ast.If, ast.While, ast.For, ast.AsyncFor, ast.match_case)
_JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)


def suspects_among(failing: list[list[LogicalLine]], passing: list[list[LogicalLine]]) -> list[LogicalLine]:
    """Of the statements that every failing check ran, those that the fewest passing checks did.

    At most half of the passing checks that entered its function may have run one. The conditions that lead
    to them are added if there is room. There are none if more than three would be left, or if the failing
    checks ran a function that no passing one finished, since the fault could be anywhere in that.
    """
    passing = [_finished(ran) for ran in passing]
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


def _finished(ran: list[LogicalLine]) -> list[LogicalLine]:
    """Less the functions that were interrupted, as when a check stops training after a few steps.

    What such a run left out says nothing of its input.
    """
    seen = set(ran)

    def is_interrupted(unit: CodeUnit) -> bool:
        stops = (each.previous for each in unit.statements if each not in seen)
        return any(stop in seen and not _may_jump(stop) for stop in stops if stop)

    interrupted = set(filter(is_interrupted, {each.unit for each in ran}))
    return [each for each in ran if each.unit not in interrupted]


def _may_jump(statement: LogicalLine) -> bool:
    is_in_try = bool(_nearest_guard(statement, (ast.Try, ast.TryStar)))
    return is_in_try or any(isinstance(node, _JUMPS) for node in ast.walk(statement.node))


def _condition_of(statement: LogicalLine) -> LogicalLine | None:
    """The nearest `if`, loop or `case` around it. A `try` or a `with` decides nothing by itself."""
    return _nearest_guard(statement, _CONDITIONS)


def _nearest_guard(statement: LogicalLine, kinds: tuple[type[ast.AST], ...]) -> LogicalLine | None:
    guard = statement.guard
    while guard and not isinstance(guard.node, kinds):
        guard = guard.guard
    return guard
