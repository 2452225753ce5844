"""Decides which adopted checks can be judged outside the student's process, by trying them both ways."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from msgspec.structs import replace

from ...course.layout import Assignment
from ...course.sources import flat_sources
from ...data.sets import open_data
from ...pool.local import LocalPool
from ...runtime.job import Job
from ...runtime.result import CheckResult, Result
from ...runtime.sandbox.isolation import isolation_problem
from ..mutants import Mutant, mutants_of

Track = Callable[[Iterator[Result], int], Iterable[Result]]


@dataclass
class Placement:
    checks: list[str]
    inside: dict[str, str] = field(default_factory=dict)  # the reason, by the check's id
    failing: dict[str, str] = field(default_factory=dict)  # what the reference gets wrong, by the check's id
    free: list[str] = field(default_factory=list)  # the checks that give marks to the blank skeleton
    mutants_tried: int = 0
    mutants: int = 0


def place_checks(assignment: Assignment, most_mutants: int, jobs: int | None, track: Track) -> Placement:
    """A check that the rubric already puts inside stays there."""
    isolation = "none" if isolation_problem("sandbox") else "sandbox"  # only the author's own code runs
    solved, everything = flat_sources(assignment, solved=True), mutants_of(assignment)
    mutants = _spread(everything, most_mutants)
    with LocalPool(assignment, open_data(assignment, None, 0), 0, jobs, isolation) as pool:
        ids = [check.id for check in pool.listing.checks]
        placement = Placement(ids, mutants_tried=len(mutants), mutants=len(everything))
        trials = [
            Job(student="the reference", files=solved, reveal=True, timed=True),
            Job(student="the blank skeleton", files=flat_sources(assignment, solved=False), reveal=True),
        ]
        (reference, reference_inside), (blank, _) = pairs = _both_ways(pool, trials, track)
        caps = {name: 2 + 5 * reference.check_seconds.get(name, 0) for name in ids}
        trials = [
            Job(
                student=f"mutant {number}, of {mutant.place}",
                files=solved | {mutant.file: mutant.source.encode()},
                tasks=mutant.tasks[:2],
                reveal=True,
                cpu_caps=caps,
            )
            for number, mutant in enumerate(mutants, 1)
        ]
        pairs += _both_ways(pool, trials, track)
    only_outside = {a.id for a, b in _checks(reference, reference_inside) if _passes(a) and not _passes(b)}
    for outside, inside in pairs:
        for first, second in _checks(outside, inside):
            # Inside, a test that expects any exception is satisfied by a placeholder. Outside is fairer.
            is_fairer = first.outcome == "not_attempted" and outside is not reference
            if first.id not in only_outside and not is_fairer and (reason := _difference(first, second)):
                placement.inside.setdefault(first.id, f"on {outside.student}, {reason}")
    fixed = (name for name, rule in assignment.rubric.checks.items() if rule.inside)
    placement.inside |= dict.fromkeys(fixed, "it does something that must happen beside the student's code")
    placement.failing = {
        a.id: b.message for a, b in _checks(reference, reference_inside) if not (_passes(a) or _passes(b))
    }
    placement.free = [check.id for check in blank.checks if check.marks]
    return placement


def _spread(mutants: list[Mutant], most: int) -> list[Mutant]:
    """Some for each task in turn, evenly through its code. One that may never end would only cost time."""
    by_task: dict[str, list[Mutant]] = defaultdict(list)
    for mutant in (each for each in mutants if not each.may_loop or len(mutants) <= most):
        by_task["".join(mutant.tasks[:1])].append(mutant)
    shuffled = [sorted(own, key=lambda m: own.index(m) * 0.618 % 1) for own in by_task.values()]
    return [each for each in chain.from_iterable(zip_longest(*shuffled)) if each][:most]


def _both_ways(pool: LocalPool, trials: list[Job], track: Track) -> list[tuple[Result, Result]]:
    jobs = [*trials, *(replace(job, student=f"{job.student} inside", all_inside=True) for job in trials)]
    results = {result.student: result for result in track(pool.mark(jobs), len(jobs))}
    return [(results[job.student], results[f"{job.student} inside"]) for job in trials]


def _checks(outside: Result, inside: Result) -> Iterator[tuple[CheckResult, CheckResult]]:
    return zip(outside.checks, inside.checks, strict=True)


def _passes(check: CheckResult) -> bool:
    return check.outcome == "passed"


def _difference(outside: CheckResult, inside: CheckResult) -> str:
    if outside.inside and _passes(outside):
        return "it passes only inside"
    if (_passes(outside), outside.marks) == (_passes(inside), inside.marks):
        return ""
    if _passes(outside):
        return "it gives marks outside that it does not give inside"
    return f"it fails only outside: {' '.join(outside.message.split())[:160]}"
