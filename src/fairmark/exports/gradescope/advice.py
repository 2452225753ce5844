"""Which of Gradescope's settings an autograder needs. Running out of memory or time there scores 0."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from ...runtime.result import Result
from ...runtime.rubric import Rubric


class Container(NamedTuple):
    cpus: float
    memory_mb: int

    def __str__(self) -> str:
        return f"{self.cpus:.1f} CPU, {self.memory_mb / 1024:g} GB"


# The first of each is Gradescope's default.
CONTAINERS = (Container(0.5, 768), Container(1, 1536), Container(2, 3072), Container(4, 6144))
MINUTES = (10, 20, 30, 40)
HEADROOM = 1.25  # a student's right answer is seldom as lean as the reference


@dataclass
class Needs:
    """What marking the reference took, from a cold start."""

    memory_mb: float
    cpu_seconds: float
    result: Result


def advice(rubric: Rubric, needs: Needs) -> list[str]:
    lines = [
        f"Marking the reference took {needs.memory_mb:,.0f} MB and {needs.cpu_seconds:,.0f} s of CPU.",
        f"Autograder points: {needs.result.max:g}.",
    ]
    if rubric.manual:
        lines.append(f"Manual items, to add to the outline: {sum(item.marks for item in rubric.manual):g}.")
    roomy_enough = [each for each in CONTAINERS if each.memory_mb >= needs.memory_mb * HEADROOM]
    if not roomy_enough:
        return [*lines, "That is more memory than Gradescope offers: use less data, or `fairmark mark`."]
    task, looping = _costliest_task(rubric, needs.result)
    cpu_seconds = needs.cpu_seconds * HEADROOM + looping + rubric.limits.cell_seconds * bool(rubric.notebooks)
    in_time = [each for each in roomy_enough if _minutes(cpu_seconds, each)]
    container = (in_time or [each for each in roomy_enough if each.cpus >= 1])[0]
    lines.append(f"Container: {container}{' (the default)' if container == CONTAINERS[0] else ''}.")
    cap = rubric.limits.memory_mb
    if container.memory_mb < needs.memory_mb + cap:
        spare = container.memory_mb - needs.memory_mb
        lines[-1] += (
            f" A check may use {spare:,.0f} MB more than the reference; the rubric allows {cap:,.0f}."
        )
    if minutes := _minutes(cpu_seconds, container):
        return [*lines, f"Timeout: {minutes} minutes, enough for any one task's checks to run to their caps."]
    problem = f"Code that loops in task {task} would outlast it, and score 0 in all: use `fairmark mark`."
    return [*lines, f"Timeout: {MINUTES[-1]} minutes, the longest. {problem}"]


def _costliest_task(rubric: Rubric, result: Result) -> tuple[str, float]:
    """The task whose checks' CPU caps add up to most, and that sum."""
    caps: Counter[str] = Counter()
    for check in result.checks:
        rule = rubric.checks.get(check.id)
        caps.update({check.task: (rule and rule.cpu_seconds) or rubric.limits.cpu_seconds})
    return caps.most_common(1)[0]


def _minutes(cpu_seconds: float, container: Container) -> int | None:
    """One submission's checks run in turn, so a second CPU saves no time."""
    return next((each for each in MINUTES if each * 60 * min(container.cpus, 1) >= cpu_seconds), None)
