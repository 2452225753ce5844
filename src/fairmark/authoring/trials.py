"""Submissions whose marks are known beforehand, and what it means when they get others."""

import json
import textwrap
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import partial

from ..course.layout import Assignment
from ..course.sources import answer_to, flat_sources
from ..runtime.code import read_code
from ..runtime.errors import UserError
from ..runtime.feedback import explain
from ..runtime.job import Listing
from ..runtime.result import CheckResult, Result
from .variants import Variants, Wrong, apply_edits

MOST_CHECKS_SHOWN = 4


@dataclass
class Finding:
    """One thing that verify tried."""

    group: str
    name: str
    summary: str
    ok: bool = True
    details: list[str] = field(default_factory=list)
    is_note: bool = False  # for the author to judge; it does not fail the run


def note(group: str, name: str, summary: str, details: list[str]) -> Finding:
    return Finding(group, name, summary, True, details, is_note=True)


Verdict = tuple[str, list[str]]  # a summary, and the faults if there are any


@dataclass
class Trial:
    group: str
    name: str
    files: Callable[[], dict[str, bytes]]
    verdict: Callable[[Result], Verdict]
    tasks: Collection[str] = ()  # those that it is about; all, if empty
    deserves_zero: bool = False

    def finding(self, result: Result) -> Finding:
        if result.status == "error":
            return Finding(self.group, self.name, "could not be marked", False, list(result.reviews))
        summary, faults = self.verdict(result)
        return Finding(self.group, self.name, summary, not faults, faults)


def release_trials(assignment: Assignment) -> list[Trial]:
    tasks = [task.id for task in assignment.rubric.tasks]
    stubbed = [task for task in tasks if any(region.in_function for region in answer_to(assignment, task))]
    return [
        Trial("reference", "reference", partial(flat_sources, assignment, solved=True), _full_marks),
        Trial(
            "skeleton",
            "skeleton",
            partial(flat_sources, assignment, solved=False),
            partial(_no_marks, stubbed),
        ),
    ]


def blank_trials(assignment: Assignment) -> Iterator[Trial]:
    for task in assignment.rubric.tasks:
        blanked = {each for region in answer_to(assignment, task.id) for each in region.tasks}
        files = partial(flat_sources, assignment, solved=True, blank=[task.id])
        yield Trial(
            "blank", f"blank-{task.id}", files, partial(_loses_only_blank, task.id, blanked), [task.id]
        )


def variant_trials(
    assignment: Assignment, variants: Variants, listing: Listing, *, on_real_data: bool
) -> Iterator[Trial]:
    solved = flat_sources(assignment, solved=True)
    for folder in variants.folders:
        yield Trial("right", folder.name, partial(read_code, folder, assignment.rubric), _full_marks)
    for variant, place in variants.edited:

        def files(edits: list = variant.edits, place: str = place) -> dict[str, bytes]:
            try:
                return apply_edits(solved, edits)
            except UserError as error:
                raise UserError(f"{place}: {error}") from None

        if isinstance(variant, Wrong):
            fails, tasks = _promised_losses(variant, place, listing)
            optional = variant.depends_on_data if on_real_data else []
            verdict = partial(_loses_exactly, fails if variant.fails else None, optional, tasks)
            yield Trial("wrong", variant.name, files, verdict, tasks, variant.deserves_zero)
        else:
            yield Trial("right", variant.name, files, _full_marks)


def _promised_losses(variant: Wrong, place: str, listing: Listing) -> tuple[list[str], list[str]]:
    """The checks that a variant should fail, less any that the rubric drops, and the tasks that it costs."""
    task_of = {check.id: check.task for check in listing.checks}
    dropped = {check.id for check in listing.dropped}
    fails = [name for name in variant.fails if name not in dropped]
    for name in fails:
        if name not in task_of:
            raise UserError(f"{place}: `fails` names {name!r}, and there is no such check")
    return fails, [*dict.fromkeys([*(task_of[name] for name in fails), *variant.loses])]


def losses(result: Result) -> list[CheckResult]:
    return [c for c in result.checks if c.outcome != "passed" or (c.marks or 0) < c.max_marks - 1e-9]


def failures(result: Result) -> list[CheckResult]:
    """The checks that ran and did not earn their full marks."""
    return [check for check in losses(result) if check.outcome != "blocked"]


def describe(check: CheckResult) -> str:
    """A check that lost marks."""
    kind = "hidden" if check.hidden else "public"
    outcome = "part marks" if check.outcome == "passed" else check.outcome
    heading = f"task {check.task}, {check.id} ({kind}, {outcome}): {check.title}"
    return f"{heading}\n{textwrap.indent(explain(check), '  ')}".rstrip()


def _some(checks: list[CheckResult]) -> list[str]:
    """The first few in full, causes before the checks that they blocked, and the rest by name."""
    checks = sorted(checks, key=lambda check: check.outcome == "blocked")
    rest = ", ".join(check.id for check in checks[MOST_CHECKS_SHOWN:])
    return [describe(check) for check in checks[:MOST_CHECKS_SHOWN]] + ([f"and {rest}"] if rest else [])


def _tasks(checks: list[CheckResult]) -> str:
    return ", ".join(dict.fromkeys(check.task for check in checks)) or "nothing"


def _score(result: Result) -> str:
    return f"{result.total:g} / {result.max:g}"


def _full_marks(result: Result) -> Verdict:
    if lost := losses(result):
        return f"{_score(result)}, but should get full marks", _some(lost)
    return "; review: ".join([_score(result), *result.reviews]), []


def _no_marks(stubbed: list[str], result: Result) -> Verdict:
    if earning := [check for check in result.checks if check.marks]:
        advice = "Put all of the answer between markers, and make each check call the student's code."
        return f"{_score(result)}, but should get none", [*_some(earning), advice]
    if tried := [
        c
        for c in result.checks
        if c.task in stubbed and c.outcome not in ("not_attempted", "blocked", "passed")
    ]:
        return f"{_score(result)}, but every check should say not_attempted or blocked", _some(tried)
    return _score(result), []


def _loses_only_blank(task: str, blanked: set[str], result: Result) -> Verdict:
    """Tasks that share a region fall together, and a check may be blocked by one that it requires."""
    if not blanked:
        return "nothing to blank", [f"No region starts `# BEGIN SOLUTION {task}`."]
    if kept := [check for check in result.checks if check.task == task and check.marks]:
        return f"task {task} is blank, but still earns marks", _some(kept)
    others = [check for check in losses(result) if check.task not in blanked]
    if fallen := [check for check in others if check.outcome != "blocked"]:
        advice = (
            f"Patch a stand-in for task {task} into these checks, or name one of its checks in `requires`."
        )
        return f"also loses {_tasks(fallen)}", [*_some(fallen), advice]
    own = [check for check in losses(result) if check.task in blanked]
    return f"loses {_tasks(own)}" + (f", and blocks {_tasks(others)}" if others else ""), []


def _loses_exactly(fails: list[str] | None, optional: list[str], tasks: list[str], result: Result) -> Verdict:
    """A variant that names only tasks has no `fails`, and may fail any check of those tasks."""
    lost = [check for check in losses(result) if check.max_marks]
    failed = [check.id for check in failures(result)]
    marked = [task.id for task in result.tasks if task.id in tasks]
    faults = [
        f"No check of task {task} catches it and carries marks."
        for task in marked
        if all(check.task != task for check in lost)
    ]
    unnamed = [check for check in lost if check.task not in tasks]
    if fails is not None:
        unnamed += [check for check in failures(result) if check.id not in fails and check not in unnamed]
        faults += [
            f"It should fail {check.id}, which {'was blocked' if check.outcome == 'blocked' else 'passed'}."
            for check in result.checks
            if check.id in fails and check.id not in failed + optional
        ]
    faults += _some(unnamed)
    summary = f"{_score(result)}, fails = {json.dumps(failed)}"
    if blocked := [check for check in lost if check.outcome == "blocked"]:
        summary += f", which blocks {len(blocked)} of task {_tasks(blocked)}"
    if faults:
        summary += (
            f", but should fail {', '.join(fails)}" if fails else f", but should lose {', '.join(marked)}"
        )
    return summary, faults
