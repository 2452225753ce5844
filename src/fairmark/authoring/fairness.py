"""What the variants' results, taken together, say about an assignment's checks and limits."""

from collections import defaultdict
from collections.abc import Iterator

from ..runtime.job import Check
from ..runtime.result import Result
from .trials import Finding, Trial, failures, note

# A limit fits its check if it is within these multiples of what the slowest right solution needs.
LEAST_HEADROOM, MOST_HEADROOM = 3, 20
LEAST_SECONDS = 2  # no limit this short is called too high
BEARABLE_SECONDS = 20  # what an endless loop may waste on one task's high limits, unreported

Marked = list[tuple[Trial, Result]]


def checks_that_fall_together(marked: Marked) -> Iterator[Finding]:
    """Checks that no wrong variant tells apart may be charging twice for one fault."""
    failed_by = defaultdict(list)
    for trial, result in marked:
        for check in failures(result) if trial.group == "wrong" else []:
            if check.max_marks:
                failed_by[check.id].append(trial.name)
    groups = defaultdict(list)
    for name, variants in failed_by.items():
        groups[tuple(variants)].append(name)
    lines = [
        f"{', '.join(names)} (failed by {', '.join(variants)})"
        for variants, names in groups.items()
        if len(names) > 1
    ]
    if lines:
        yield note("wrong", "together", "these checks always fall together", lines)


def attempts_scored_as_blank(marked: Marked) -> Iterator[Finding]:
    for trial, result in marked:
        tasks = [task.id for task in result.tasks if task.max_marks and task.marks == 0]
        if tasks and trial.group == "wrong" and not trial.deserves_zero:
            yield note("wrong", trial.name, f"scores the same as a blank on task {', '.join(tasks)}", [])


def generous_limit(seconds_needed: float) -> float:
    return max(LEAST_SECONDS, MOST_HEADROOM * seconds_needed)


def limits_that_do_not_fit(marked: Marked, checks: list[Check]) -> Iterator[Finding]:
    needs: dict[str, tuple[float, str]] = {}  # by the check's id: the most seconds, and who needed them
    for trial, result in marked:
        for name, seconds in result.check_seconds.items() if trial.group in ("reference", "right") else ():
            needs[name] = max(needs.get(name, (0, "")), (seconds, trial.name))

    def line(check: Check) -> str:
        seconds, solution = needs[check.id]
        return f"{check.id}: the limit is {check.cpu_seconds:g} s, and {solution} needs {seconds:.2f} s"

    for task in dict.fromkeys(check.task for check in checks):
        timed = [check for check in checks if check.task == task and check.id in needs]
        high = [check for check in timed if check.cpu_seconds > generous_limit(needs[check.id][0])]
        if (waste := sum(check.cpu_seconds for check in high)) > BEARABLE_SECONDS:
            summary = f"limits far above what right code needs let an endless loop run for {waste:g} s"
            yield note("limits", f"task {task}", summary, [line(check) for check in high])
        if low := [check for check in timed if check.cpu_seconds < LEAST_HEADROOM * needs[check.id][0]]:
            summary = "slower right code could run out of time"
            yield note("limits", f"task {task}", summary, [line(check) for check in low])
