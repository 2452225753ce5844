"""From collected pytest items to checks: their order, prerequisites and exact marks."""

import inspect
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import pytest

from ..errors import UserError
from ..job import Check, with_prerequisites
from ..rubric import exact, line_of
from ..suite import CheckSuite


def check(
    task: str, *, weight: float = 1, hint: str = "", requires: Sequence[str] = (), after: Sequence[str] = ()
) -> Any:
    """Make a test function, or one `pytest.param` of it, a check of `task`.

    The docstring's first line is the title. The check is blocked unless those in `requires` pass. It runs
    whether or not those in `after` pass, and `marking.failed_earlier` lists the ones that did not. A
    task's id in `after` stands for all of that task's checks.
    """
    requires, after = ([ids] if isinstance(ids, str) else list(ids) for ids in (requires, after))
    return pytest.mark.fairmark.with_args(task=task, weight=weight, hint=hint, requires=requires, after=after)


def check_id(item: pytest.Function) -> str:
    """The function's name without `test_`. A case that is a check of its own has its task in front."""
    name = item.originalname.removeprefix("test_")
    marks = item.callspec.marks if hasattr(item, "callspec") else []
    return next((f"{mark.kwargs['task']}_".lower() for mark in marks if mark.name == "fairmark"), "") + name


def read_checks(suite: CheckSuite, items: list[pytest.Function]) -> tuple[list[Check], list[Check]]:
    """The checks in running order, and those that the rubric drops.

    Public checks come first, so that nothing of a hidden one can reach them.
    """
    checks: dict[str, Check] = {}
    for item in items:
        new = _read(suite, item)
        known = checks.setdefault(new.id, new)
        if known.location != new.location:
            raise UserError(f"{new.location}: the check {new.id!r} is also defined at {known.location}")
        known.cases += 1
    if not suite.is_skeleton:
        for name in suite.rubric.checks.keys() - checks.keys():
            raise UserError(f"{line_of(suite.grader / 'rubric.toml', name)}: there is no check {name!r}")
    for each in checks.values():
        each.after = [name for named in each.after for name in _checks_called(named, each, checks)]
        for name in each.requires + each.after:
            if name not in checks:
                raise UserError(f"{each.location}: it requires {name!r}, and there is no such check")
            if checks[name].hidden and not each.hidden:
                raise UserError(f"{each.location}: a public check cannot require the hidden check {name!r}")
    dropped = {name for name, rule in suite.rubric.checks.items() if rule.weight == 0}
    kept = {name: each for name, each in checks.items() if name not in dropped}
    for each in kept.values():
        each.requires = [name for name in each.requires if name in kept]
        each.after = [name for name in each.after if name in kept]
    _share_marks(suite, list(kept.values()))
    tasks = [task.id for task in suite.rubric.tasks]
    ordered = sorted(kept.values(), key=lambda each: (each.hidden, tasks.index(each.task)))
    return with_prerequisites(ordered, ordered), [each for each in checks.values() if each.id in dropped]


def _checks_called(name: str, later: Check, checks: dict[str, Check]) -> list[str]:
    """What a name in `later`'s `after` stands for: one check, or those of a task that can run before it."""
    of_task = [each for each in checks.values() if each.task == name]
    if name in checks or not of_task:
        return [name]
    return [each.id for each in of_task if each is not later and (later.hidden or not each.hidden)]


def _read(suite: CheckSuite, item: pytest.Function) -> Check:
    line = (item.location[1] or 0) + 1
    location = f"{item.path}:{line}"
    mark = item.get_closest_marker("fairmark")
    if mark is None:
        raise UserError(f'{location}: {item.originalname} needs @check("TASK") above it')
    task, weight = mark.kwargs["task"], mark.kwargs["weight"]
    if task not in (tasks := [each.id for each in suite.rubric.tasks]):
        raise UserError(f"{location}: the rubric has no task {task!r}; it has {', '.join(map(repr, tasks))}")
    if not isinstance(weight, int | float) or not 0 <= weight < math.inf:
        raise UserError(f"{location}: a weight is a number, 0 or more, not {weight!r}")
    title = (inspect.getdoc(item.function) or "").partition("\n")[0].strip()
    if not title:
        raise UserError(f"{location}: {item.originalname} needs a docstring, which is its title")
    folder = item.path.relative_to(suite.grader).parts[0]
    if not suite.is_skeleton and folder not in ("public", "hidden"):
        raise UserError(f"{location}: a check belongs in {suite.grader / 'public'} or in hidden/ beside it")
    name = check_id(item)
    rule = suite.rubric.checks.get(name)
    return Check(
        id=name,
        task=task,
        title=title.replace("{task}", task),
        hidden=folder == "hidden" and not suite.is_skeleton,
        hint=mark.kwargs["hint"],
        weight=exact(rule.weight if rule and rule.weight is not None else weight),
        requires=list(mark.kwargs["requires"]),
        after=list(mark.kwargs["after"]),
        cpu_seconds=(rule and rule.cpu_seconds) or suite.rubric.limits.cpu_seconds,
        path=str(item.path),
        line=line,
        function=item.originalname,
    )


def _share_marks(suite: CheckSuite, checks: list[Check]) -> None:
    if suite.fixed_marks is not None:
        for each in checks:
            each.max_marks = Fraction(suite.fixed_marks.get(each.id, 0)).limit_denominator(10**6)
        return
    for task in suite.rubric.tasks:
        own = [each for each in checks if each.task == task.id]
        weights = sum(each.weight for each in own)
        if task.marks and not weights:
            where = line_of(suite.grader / "rubric.toml", f'"{task.id}"')
            raise UserError(f"{where}: task {task.id!r} has marks, but no check that carries any")
        for each in own:
            each.max_marks = exact(task.marks) * each.weight / (weights or 1)
