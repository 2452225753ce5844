"""One definition of a check for several of the standard models."""

import functools
import inspect

from fairmark import check

from .running import RUNS


def for_each(*tasks, weight=1, hint=RUNS, needs_run=True):
    """Turns `def rule(task, ...)` into `dt_rule`, `bnb_rule` and `mnb_rule`, or the checks of `tasks`."""

    def define(function):
        for task in tasks or ("DT", "BNB", "MNB"):
            mark = check(task, weight=weight, hint=hint, requires=[f"{task.lower()}_runs"] * needs_run)
            function.__globals__[f"test_{task.lower()}_{function.__name__}"] = mark(_bound(function, task))
        return function

    return define


def _bound(function, task):
    @functools.wraps(function)
    def test(**fixtures):
        function(task, **fixtures)

    test.__doc__ = f"{task} {function.__doc__}"
    test.__signature__ = inspect.signature(functools.partial(function, task))
    return test
