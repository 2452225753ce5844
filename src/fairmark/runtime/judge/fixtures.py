"""The fixtures that a check can ask for."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from ..dataset import DataSet
from ..job import Check
from .marking import Marking
from .run import SubmissionRun
from .student import Student

ORIGINAL_TESTS = "original_tests"  # the folder, beside a file of checks, that holds adopted tests
RUNNING = pytest.StashKey[tuple[SubmissionRun, Check]]()


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """Adopted tests are not checks themselves. The `adopted` fixture runs them."""
    return collection_path.name == ORIGINAL_TESTS or None


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Student | None:
    return request.node.stash[RUNNING][0].student


@pytest.fixture
def marking(request: pytest.FixtureRequest) -> Marking:
    return request.node.stash[RUNNING][0].marking


@pytest.fixture
def adopted(request: pytest.FixtureRequest) -> Callable[[str], None]:
    """Runs one of the adopted tests, given the id that pytest has for it."""
    from .adopted import run_adopted

    run, check = request.node.stash[RUNNING]
    folder, seed = request.path.with_name(ORIGINAL_TESTS), run.suite.seed_for(check, check.id)
    student: Any = run.student
    return lambda test_id: run_adopted(student, run.marking, folder, test_id, seed)


@pytest.fixture
def data(request: pytest.FixtureRequest) -> DataSet:
    return request.node.stash[RUNNING][0].suite.data


@pytest.fixture
def expected(request: pytest.FixtureRequest) -> Callable[[str], Any]:
    return request.node.stash[RUNNING][0].suite.expected


@pytest.fixture
def seed(request: pytest.FixtureRequest) -> int:
    run, check = request.node.stash[RUNNING]
    return run.suite.seed_for(check)


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> Any:
    import numpy as np

    run, check = request.node.stash[RUNNING]
    return np.random.default_rng(run.suite.seed_for(check, request.node.name))
