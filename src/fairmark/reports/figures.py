"""What the class report says about a class. A student is known here by their row in its table."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..gradebook.store import digest
from ..runtime.result import CheckResult, Result, is_short

MOST_BINS = 12


@dataclass
class Bin:
    """Totals from `low` up to `high`, which only the last bin includes."""

    low: float
    high: float
    rows: list[int] = field(default_factory=list)


@dataclass
class CheckRate:
    check: CheckResult
    passed: int = 0
    short: list[int] = field(default_factory=list)  # the rows of those who did not earn it all

    @property
    def rate(self) -> float:
        return self.passed / (self.passed + len(self.short))


@dataclass
class Cause:
    check: CheckResult  # of one student, as an example
    exception: str
    rows: list[int] = field(default_factory=list)
    messages: Counter[str] = field(default_factory=Counter)

    @property
    def example(self) -> str:
        """The commonest message, unless it says no more than the outcome does."""
        return "" if self.check.outcome == "not_attempted" else self.messages.most_common(1)[0][0]


def exception_in(check: CheckResult) -> str:
    """The name of the exception that the check's message speaks of, if any."""
    raised = re.search(r"\b[A-Z]\w{0,60}(?:Error|Exception)\b", check.message[:300])
    return raised[0] if raised and check.outcome != "not_attempted" else ""


def cause_key(check: CheckResult) -> str:
    """The same for failures of one check that seem to have one cause."""
    return digest([check.outcome, exception_in(check), check.hint])[:8]


def distribution(totals: dict[int, float], most: float) -> list[Bin]:
    """Bins of a round width, from 0 to the maximum."""
    top = max(most, *totals.values(), 0.01)
    widths = (step * 10**power for power in range(10) for step in (1, 2, 5))  # in hundredths, so exact
    width = next(width for width in widths if width * MOST_BINS >= top * 100)
    bins = [Bin(n * width / 100, (n + 1) * width / 100) for n in range(math.ceil(round(top * 100) / width))]
    bins[-1].high = top
    for row, total in totals.items():
        bins[min(round(total * 100) // width, len(bins) - 1)].rows.append(row)
    return bins


class CheckFigures:
    """Pass rates and causes of failure, gathered a result at a time so that none need be kept."""

    def __init__(self) -> None:
        self.students = 0
        self.unconfined = False
        self.rates: dict[str, dict[str, CheckRate]] = defaultdict(dict)  # by task, then by check
        self.scores: dict[str, dict[int, float]] = defaultdict(dict)  # by name, then by row
        self._causes: dict[tuple[str, ...], Cause] = {}

    def add(self, row: int, result: Result) -> None:
        self.students += bool(result.checks)
        self.unconfined |= bool(result.checks) and result.isolation == "none"
        for check in result.checks:
            if check.outcome != "error":  # our fault, which counts neither way
                self._count(row, check)
        for name, score in result.scores.items():
            self.scores[name][row] = score
        for check in _first_failures(result.checks):
            self._group(row, check)

    @property
    def causes(self) -> list[Cause]:
        """Real mistakes before work that was not attempted, and then the commonest first."""
        return sorted(self._causes.values(), key=lambda c: (c.check.outcome == "not_attempted", -len(c.rows)))

    def _count(self, row: int, check: CheckResult) -> None:
        rates = self.rates[check.task]
        if check.id not in rates:
            rates[check.id] = CheckRate(check)
        if is_short(check):
            rates[check.id].short.append(row)
        else:
            rates[check.id].passed += 1

    def _group(self, row: int, check: CheckResult) -> None:
        which = "" if check.outcome == "not_attempted" else check.id
        key = (check.task, which, cause_key(check))
        if key not in self._causes:
            self._causes[key] = Cause(check, exception_in(check))
        self._causes[key].rows.append(row)
        self._causes[key].messages[check.message[:300]] += 1


def _first_failures(checks: Sequence[CheckResult]) -> list[CheckResult]:
    """The first in each task, but one in all for a fault that spoils several, such as a syntax error."""
    by_task: dict[str, CheckResult] = {}
    for check in sorted(checks, key=lambda check: check.hidden):  # a public check says more
        if is_short(check) and check.outcome not in ("blocked", "error"):
            by_task.setdefault(check.task, check)
    by_fault: dict[tuple[str, ...], CheckResult] = {}
    for check in by_task.values():
        by_fault.setdefault((check.message, check.where) if check.where else (check.task,), check)
    return list(by_fault.values())
