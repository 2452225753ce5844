"""Sorts a submission's failures by cause, and picks the code to show for each.

The lines that ran are the worker's own claim. Code that is written for the purpose can spell out a hidden
input with them, so all that is shown of hidden checks' runs must fit in a number of bits.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import log2

from ..result import CheckResult, CodeExcerpt
from .locations import CodeUnit, LogicalLine, Outline
from .suspects import suspects_among

MOST_FUNCTIONS = 8  # shown for one cause
MOST_LINES = 120  # shown for one cause
LINE_WIDTH = 200


@dataclass
class Trace:
    """How one case of a check went through the student's code."""

    check: CheckResult
    ran: list[LogicalLine] = field(default_factory=list)  # in the order in which each first ran
    stack: list[LogicalLine] = field(default_factory=list)  # where it stopped, with the innermost last
    is_known: bool = True  # false once it is set aside to keep a hidden check's inputs safe

    @property
    def stop(self) -> LogicalLine | None:
        return self.stack[-1] if self.stack else None


@dataclass
class TraceGroup:
    """Failures that seem to have one cause. The first stands for them all."""

    traces: list[Trace]
    units: list[CodeUnit]
    suspects: list[LogicalLine] = field(default_factory=list)

    def excerpts(self, outline: Outline) -> list[CodeExcerpt]:
        found, room = [], MOST_LINES
        for unit in self.units:
            if room > 0:
                found.append(_excerpt(unit, self.traces[0], self.suspects, outline.constants_of(unit), room))
                room -= len(found[-1].lines)
        return found


def group_traces(
    traces: list[Trace], passes: list[Trace], outline: Outline, hidden_bits: int
) -> list[TraceGroup]:
    """Hidden failures are set aside, the last first, until what would be shown fits in `hidden_bits`."""
    public_passes = [trace for trace in passes if not trace.check.hidden]
    trusted = {statement.unit for trace in public_passes for statement in trace.ran}
    public = [trace for trace in traces if not trace.check.hidden]
    hidden = [trace for trace in traces if trace.check.hidden]
    known = len(hidden) if hidden_bits else 0
    while True:
        unknown = [replace(trace, ran=[], stack=[], is_known=False) for trace in hidden[known:]]
        groups = _grouped([*public, *hidden[:known], *unknown], trusted, outline)
        for group in groups:
            _point(group, passes, outline)
        if sum(_hidden_bits(group, len(groups), outline) for group in groups) <= hidden_bits:
            return groups
        if not known:
            break
        known = known * 2 // 3
    groups = _grouped([*public, *unknown], trusted, outline)
    for group in groups:
        _point(group, public_passes, outline)
    return groups


def _grouped(traces: list[Trace], trusted: set[CodeUnit], outline: Outline) -> list[TraceGroup]:
    groups: list[TraceGroup] = []
    for trace in traces:
        units = _units(trace, trusted, outline)
        if group := next((each for each in groups if _belongs(trace, units, each)), None):
            group.traces.append(trace)
        else:
            groups.append(TraceGroup([trace], units))
    return groups


def _belongs(trace: Trace, units: list[CodeUnit], group: TraceGroup) -> bool:
    first = group.traces[0]
    is_same_task = trace.check.task == first.check.task
    if not trace.is_known:
        is_alike = is_same_task and trace.check.outcome == first.check.outcome
        return is_alike and set(units) <= set(group.units)
    if trace.stop or first.stop:
        if trace.check.outcome == first.check.outcome == "timeout":  # it stops anywhere in its loop
            return units[:1] == group.units[:1]
        return trace.stop is first.stop
    if not (trace.ran or first.ran):
        return is_same_task and trace.check.outcome == first.check.outcome
    if not is_same_task and _is_same_check(trace.check, first.check):
        return not set(units).isdisjoint(group.units)
    return bool(units) and (set(units) == set(group.units) or is_same_task and group.units[:1] == units[:1])


def _is_same_check(one: CheckResult, other: CheckResult) -> bool:
    """Whether they are one check for two tasks, whose titles differ only in the task's id."""
    return one.title.replace(one.task, "") == other.title.replace(other.task, "")


def _units(trace: Trace, trusted: set[CodeUnit], outline: Outline) -> list[CodeUnit]:
    """The student's own functions that the check ran, the likeliest to hold the fault first."""
    task = trace.check.task
    stack = [statement.unit for statement in reversed(trace.stack)]
    ran = [unit for unit in dict.fromkeys(s.unit for s in trace.ran) if outline.is_own(unit)]
    of_task = [unit for unit in ran if task in outline.tasks_of(unit)] or outline.answers_to(task) * (not ran)
    helpers = [unit for unit in ran if not outline.tasks_of(unit)]
    likely = sorted(
        [*of_task, *helpers], key=lambda unit: (not unit.name and unit in helpers, unit in trusted)
    )
    # Another task's function matters if it is what this check adds to those that pass.
    is_tried = not trusted.isdisjoint(of_task)
    others = [unit for unit in ran if not of_task or is_tried and unit not in trusted]
    return list(dict.fromkeys([*filter(outline.is_own, stack), *likely, *others]))[:MOST_FUNCTIONS]


def _point(group: TraceGroup, passes: list[Trace], outline: Outline) -> None:
    if group.traces[0].stop or group.traces[0].check.outcome not in ("failed", "passed"):
        return
    tasks = {trace.check.task for trace in group.traces}
    failing = [
        [each for each in trace.ran if outline.is_own(each.unit)] for trace in group.traces if trace.is_known
    ]
    passing = [trace.ran for trace in passes if trace.check.task in tasks]
    group.suspects = suspects_among(failing, passing) if failing else []
    units = dict.fromkeys([*(statement.unit for statement in group.suspects), *group.units])
    group.units = list(units)[:MOST_FUNCTIONS]


def _hidden_bits(group: TraceGroup, groups: int, outline: Outline) -> float:
    """The length of a code that would spell out all that the group shows of hidden checks' runs."""
    first, place = group.traces[0], log2(outline.size + 1)
    bits = 2 + len(group.suspects) * place
    bits += log2(groups + 1) * sum(trace.check.hidden and trace.is_known for trace in group.traces)
    if first.check.hidden and first.is_known:
        ran = set(first.ran)
        bits += log2(MOST_FUNCTIONS + 1)
        for unit in group.units:
            count = len(unit.statements)
            changes = sum(a != b for a, b in pairwise([True, *(s in ran for s in unit.statements)]))
            bits += log2(outline.functions + 1) + 2 + min(count, (changes + 1) * log2(count + 1))
            bits += log2(count + 1) * any(statement.unit is unit for statement in first.stack)
    return bits


def _excerpt(
    unit: CodeUnit, trace: Trace, suspects: list[LogicalLine], constants: list[LogicalLine], room: int
) -> CodeExcerpt:
    stop = next((each for each in reversed(trace.stack) if each.unit is unit), None)
    own = [each for each in suspects if each.unit is unit]
    focus = next((each.first for each in (stop, *own) if each), 0)
    numbers = sorted(sorted(unit.lines, key=lambda number: abs(number - focus))[:room])
    shown = {*numbers, *list(_lines_of(constants))[: room // 4]}
    excerpt = CodeExcerpt(
        file=unit.source.file,
        function=unit.name,
        lines={number: unit.source.lines[number - 1].rstrip()[:LINE_WIDTH] for number in sorted(shown)},
        stopped=stop.first if stop else 0,
        suspects=[(each.first, each.last) for each in own],
    )
    ran = set(trace.ran)
    # A worker that is ended makes no last report, and a module's top level runs before any check.
    if trace.check.outcome in ("failed", "passed") and unit.statements[:1] and unit.statements[0] in ran:
        excerpt.ran = [n for n in _lines_of(s for s in unit.statements if s in ran) if n in shown]
        excerpt.not_run = [n for n in _lines_of(s for s in unit.statements if s not in ran) if n in shown]
    return excerpt


def _lines_of(statements: Iterable[LogicalLine]) -> Iterable[int]:
    return (number for statement in statements for number in range(statement.first, statement.last + 1))
