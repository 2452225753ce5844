"""The pytest hooks and fixtures that run a check, the same under `pytest` and under `fairmark mark`."""

import hashlib
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

import pytest

from ..course.dataset import DataSet
from ..results.record import CheckResult
from ..text import printable
from .marking import Marking
from .plan import Check, make_plan
from .setting import Setting
from .sitting import Sitting
from .student import Student


@dataclass
class Paper:
    """An assignment's collected checks, and the submission that is sitting them."""

    setting: Setting
    checks: list[Check]
    sitting: Sitting

    @staticmethod
    def of(setting: Setting, items: list[pytest.Function]) -> "Paper":
        paper = Paper(setting, make_plan(setting, items), Sitting(setting, {}))
        for check in paper.checks:
            for item in check.items:
                item.stash[CASE] = paper, check
                item.add_marker(pytest.mark.timeout(30 * check.cpu_seconds + 600))
                _settle_hypothesis(item, paper.seed(check, check.id), shrink=not check.hidden)
        return paper

    def seed(self, check: Check, purpose: str = "") -> int:
        secret = self.setting.seed if check.hidden else "public"
        return int.from_bytes(hashlib.sha256(f"{secret} {purpose}".encode()).digest()[: 16 if purpose else 4])


CASE = pytest.StashKey[tuple[Paper, Check]]()


def _settle_hypothesis(item: pytest.Function, seed: int, shrink: bool) -> None:
    """Make a property's examples depend on the seed alone, and not on the clock or on earlier runs."""
    if not getattr(item.function, "is_hypothesis_test", False):
        return
    from hypothesis import HealthCheck, Phase, Verbosity, settings
    from hypothesis.internal.conjecture import providers

    # It would mix in the constants of whichever modules happen to have been imported.
    providers._get_local_constants = lambda: providers._local_constants
    own = item.function._hypothesis_internal_use_settings
    is_chosen = getattr(item.function, "_hypothesis_internal_settings_applied", False)
    item.function._hypothesis_internal_use_seed = seed
    item.function._hypothesis_internal_use_settings = settings(
        own,
        max_examples=own.max_examples if is_chosen and own.max_examples != settings().max_examples else 25,
        derandomize=False,
        database=None,
        deadline=None,
        phases=[Phase.explicit, Phase.generate] + [Phase.shrink] * shrink,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )


def render(record: CheckResult) -> str:
    parts = [f"{record.title} (task {record.task}): {record.outcome.replace('_', ' ')}", record.message]
    lines = record.output.splitlines()
    output = "\n".join(lines if len(lines) <= 24 else [*lines[:8], "...", *lines[-15:]])
    labelled = {"Tried": record.tried, "Where": record.where, "Hint": record.hint, "Printed": output}
    parts += [f"{label}: " + text.rstrip().replace("\n", "\n  ") for label, text in labelled.items() if text]
    return printable("\n".join(parts))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Function) -> None:
    if CASE in item.stash:
        paper, check = item.stash[CASE]
        paper.sitting.begin(check, item)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item: pytest.Item) -> Generator[None, None, None]:
    try:
        return (yield)
    finally:
        if CASE in item.stash:
            item.stash[CASE][0].sitting.end()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> pytest.TestReport | None:
    """Record the outcome, and report it in the student's terms in place of a traceback of the check."""
    if CASE not in item.stash:
        return None
    paper, check = item.stash[CASE]
    failure = None
    if call.excinfo or call.when == "call":
        record = paper.sitting.record(check, call.excinfo.value if call.excinfo else None)
        failure = None if record.outcome == "passed" else render(record)
    outcome: Any = "failed" if failure else "passed"
    when: Any = "call" if failure and call.when == "setup" else call.when  # pytest would call it an error
    return pytest.TestReport(item.nodeid, item.location, {}, outcome, failure, when, duration=call.duration)


def _case(request: pytest.FixtureRequest) -> tuple[Paper, Check]:
    return request.node.stash[CASE]


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Student | None:
    return _case(request)[0].sitting.student


@pytest.fixture
def marking(request: pytest.FixtureRequest) -> Marking:
    return _case(request)[0].sitting.marking


@pytest.fixture
def data(request: pytest.FixtureRequest) -> DataSet:
    return _case(request)[0].setting.data


@pytest.fixture
def expected(request: pytest.FixtureRequest) -> Callable[[str], Any]:
    return _case(request)[0].setting.expected


@pytest.fixture
def seed(request: pytest.FixtureRequest) -> int:
    paper, check = _case(request)
    return paper.seed(check)


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> Any:
    import numpy as np

    paper, check = _case(request)
    return np.random.default_rng(paper.seed(check, request.node.name))
