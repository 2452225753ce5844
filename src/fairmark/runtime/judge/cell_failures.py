"""Traces a check's failure back to the cell that caused it."""

import re
from dataclasses import dataclass, field

from ..notebooks.plan import CellStep, NotebookPlan
from ..verdicts import Raised, Stop

_MISSING_NAME = re.compile(r"name '(\w+)' is not defined|module '__main__' has no attribute '(\w+)'")


def missing_name(error: BaseException) -> str:
    """The notebook's variable or function whose absence raised this, if any."""
    found = _MISSING_NAME.search(str(error)[:500]) if isinstance(error, NameError | AttributeError) else None
    return (found[1] or found[2]) if found else ""


@dataclass(eq=False)
class CellFailure:
    step: CellStep
    stop: Stop
    lost: list[str]  # the names that the cell did not get to set
    missing: str = ""  # the name whose absence stopped it
    raised: list[Raised] = field(default_factory=list)

    @property
    def summary(self) -> str:
        lines = (f", line {line}" for file, line, _ in self.stop.places if file.endswith(self.step.name))
        return f"{self.step.name}{next(lines, '')}: {self.stop.message[:300]}"

    @property
    def doubt(self) -> str:
        """Why a person should look. A plain exception is the student's, unless the cell ran for them."""
        if self.stop.outcome == "not_attempted":
            return ""
        if self.step.ran_cleanly:
            return f"A cell that was saved without an error stopped here. {self.summary}"
        if self.stop.outcome != "failed" or any("SyntaxError" in each.names for each in self.raised):
            return f"A cell could not be run. {self.summary}"
        return ""


class QuestionFailures:
    """The cells that failed before one task's checks ran."""

    def __init__(self, task: str, plan: NotebookPlan | None, failures: list[CellFailure]) -> None:
        self.task, self.steps = task, plan.steps if plan else [each.step for each in failures]
        ends = (n for n, step in enumerate(self.steps, 1) if task in step.checks_after)
        names = {step.name for step in self.steps[: next(ends, None)]}
        self.failures = [each for each in failures if each.step.name in names]
        self.own = next((each for each in self.failures if task in each.step.tasks), None)

    def root_cause(self, name: str) -> CellFailure | None:
        """The cell that first went wrong on the way to `name`, or else to this question's own failure."""
        root = (name and _cause_of(name, self.failures)) or self.own
        while root and root.missing:
            if not (cause := _cause_of(root.missing, self.failures[: self.failures.index(root)])):
                break
            root = cause
        return root

    def verdict(self, name: str, root: CellFailure) -> Stop:
        """A fault in the answer to another task blocks this one."""
        step, stop = root.step, root.stop
        if stop.outcome == "not_attempted" and stop.places:  # it may have called a placeholder
            step = next((each for each in self.steps if stop.places[-1][0].endswith(each.name)), step)
        outcome = "blocked" if step.tasks and self.task not in step.tasks else stop.outcome
        what = f"`{name}` is not defined, because a cell stopped." if name else "A cell stopped."
        return Stop(outcome, f"{what} {root.summary}", stop.places)


def _cause_of(name: str, failures: list[CellFailure]) -> CellFailure | None:
    """The cell that would have set a name. A placeholder does not say which names it stands for."""
    unwritten = (each for each in reversed(failures) if each.stop.outcome == "not_attempted")
    return next((each for each in reversed(failures) if name in each.lost), next(unwritten, None))
