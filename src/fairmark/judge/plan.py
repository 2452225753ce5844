"""From collected pytest items to checks: their order, prerequisites and exact marks."""

import inspect
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import pytest

from ..course.rubric import exact, line_of
from ..errors import UserError
from .setting import Setting


def check(task: str, *, weight: float = 1, hint: str = "", requires: Sequence[str] = ()) -> Any:
    """Make a test function a check of `task`. Its docstring's first line is the title."""
    needs = [requires] if isinstance(requires, str) else list(requires)
    return pytest.mark.fairmark.with_args(task=task, weight=weight, hint=hint, requires=needs)


@dataclass
class Check:
    id: str
    task: str
    title: str
    hidden: bool
    hint: str
    weight: Fraction
    requires: list[str]
    cpu_seconds: float
    location: str
    max_marks: Fraction = Fraction(0)
    items: list[pytest.Function] = field(default_factory=list)


def make_plan(setting: Setting, items: list[pytest.Function]) -> list[Check]:
    """The checks in running order. Public ones come first, so nothing of a hidden one can reach them."""
    checks: dict[str, Check] = {}
    for item in items:
        new = _read(setting, item)
        known = checks.setdefault(new.id, new)
        if known.location != new.location:
            raise UserError(f"{new.location}: the check {new.id!r} is also defined at {known.location}")
        known.items.append(item)
    if not setting.is_skeleton:
        for name in setting.rubric.checks.keys() - checks.keys():
            raise UserError(f"{line_of(setting.grader / 'rubric.toml', name)}: there is no check {name!r}")
    for each in checks.values():
        for name in each.requires:
            if name not in checks:
                raise UserError(f"{each.location}: it requires {name!r}, and there is no such check")
            if checks[name].hidden and not each.hidden:
                raise UserError(f"{each.location}: a public check cannot require the hidden check {name!r}")
    dropped = {name for name, rule in setting.rubric.checks.items() if rule.weight == 0}
    kept = {name: each for name, each in checks.items() if name not in dropped}
    for each in kept.values():
        each.requires = [name for name in each.requires if name in kept]
    _share_marks(setting, list(kept.values()))
    tasks = [task.id for task in setting.rubric.tasks]
    return with_prerequisites(sorted(kept.values(), key=lambda c: (c.hidden, tasks.index(c.task))), kept)


def with_prerequisites(wanted: list[Check], checks: dict[str, Check]) -> list[Check]:
    """`wanted`, each after the checks that it requires, and all public checks before the hidden."""
    ordered: dict[str, Check] = {}

    def visit(each: Check, path: tuple[str, ...]) -> None:
        if each.id in path:
            raise UserError(f"{each.location}: checks require each other: {' > '.join((*path, each.id))}")
        if each.id not in ordered:
            for name in each.requires:
                visit(checks[name], (*path, each.id))
            ordered[each.id] = each

    for each in wanted:
        visit(each, ())
    return sorted(ordered.values(), key=lambda each: each.hidden)


def _read(setting: Setting, item: pytest.Function) -> Check:
    location = f"{item.path}:{(item.location[1] or 0) + 1}"
    mark = item.get_closest_marker("fairmark")
    if mark is None:
        raise UserError(f'{location}: {item.originalname} needs @check("TASK") above it')
    task, weight = mark.kwargs["task"], mark.kwargs["weight"]
    if task not in (tasks := [each.id for each in setting.rubric.tasks]):
        raise UserError(f"{location}: the rubric has no task {task!r}; it has {', '.join(map(repr, tasks))}")
    if not isinstance(weight, int | float) or not 0 <= weight < math.inf:
        raise UserError(f"{location}: a weight is a number, 0 or more, not {weight!r}")
    title = (inspect.getdoc(item.function) or "").partition("\n")[0].strip()
    if not title:
        raise UserError(f"{location}: {item.originalname} needs a docstring, which is its title")
    folder = item.path.relative_to(setting.grader).parts[0]
    if not setting.is_skeleton and folder not in ("public", "hidden"):
        raise UserError(f"{location}: a check belongs in {setting.grader / 'public'} or in hidden/ beside it")
    name = item.originalname.removeprefix("test_")
    rule = setting.rubric.checks.get(name)
    return Check(
        id=name,
        task=task,
        title=title,
        hidden=folder == "hidden" and not setting.is_skeleton,
        hint=mark.kwargs["hint"],
        weight=exact(rule.weight if rule and rule.weight is not None else weight),
        requires=list(mark.kwargs["requires"]),
        cpu_seconds=(rule and rule.cpu_seconds) or setting.rubric.limits.cpu_seconds,
        location=location,
    )


def _share_marks(setting: Setting, checks: list[Check]) -> None:
    if setting.fixed_marks is not None:
        for each in checks:
            each.max_marks = Fraction(setting.fixed_marks.get(each.id, 0)).limit_denominator(10**6)
        return
    for task in setting.rubric.tasks:
        own = [each for each in checks if each.task == task.id]
        weights = sum(each.weight for each in own)
        if task.marks and not weights:
            where = line_of(setting.grader / "rubric.toml", f'"{task.id}"')
            raise UserError(f"{where}: task {task.id!r} has marks, but no check that carries any")
        for each in own:
            each.max_marks = exact(task.marks) * each.weight / (weights or 1)
