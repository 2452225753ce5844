"""The first steps of training. The marks are for accuracy, which a hidden check measures."""

import numpy as np
import pytest

from fairmark import check, fail

from . import tools
from .flags import read_flags

TASKS = ["BOW", "GLOVE"]
ONCE_IT_RUNS = [pytest.param(t, marks=check(t, weight=0, requires=f"{t.lower()}_runs")) for t in TASKS]


@pytest.fixture
def model(student, data, algo):
    """The student's Model, stopped after 30 steps of training."""
    flags = read_flags(student.files, algo)

    def start(limit):
        model = tools.build(student, flags.text(tools.offered_width(data, flags)), limit=limit)
        model.load_dataset()
        model.training(steps=30)
        return model

    try:
        return start(limit=300)
    except Exception:  # the code may count on having all the reviews
        return start(limit=None)


@pytest.mark.parametrize("algo", [pytest.param(task, marks=check(task, weight=0)) for task in TASKS])
def test_runs(model):
    """The {task} model loads the reviews, starts to train and scores a batch"""
    tools.class_scores(model.predict(), 3)


@pytest.mark.parametrize("algo", ONCE_IT_RUNS)
def test_learns(model):
    """{task} training updates the network, with a loss that fits its output"""
    assert model.changed is True, "training() left the weights of self.model as they were."
    if model.loss < -0.01:
        fail(
            f"The loss of the last steps was {model.loss:.3g}, but no cross-entropy is negative.",
            tools.MISFIT,
        )
    assert not np.isnan(model.predict()).any(), "After a few steps, the network's scores are NaN."


@pytest.mark.parametrize("algo", ONCE_IT_RUNS)
def test_clears_gradients(model):
    """{task} training clears the gradients between steps"""
    if model.reuses_gradients is not False:
        fail("A step's gradient was added to that of the step before.", tools.ZERO_GRAD)


@pytest.mark.parametrize("algo", ONCE_IT_RUNS)
def test_flags(student, algo):
    """Any flags that you hand in for {task} can be read"""
    faults = read_flags(student.files, algo).faults
    assert not faults, f"{faults[0]}. The marker uses the default for a flag that it cannot read."
