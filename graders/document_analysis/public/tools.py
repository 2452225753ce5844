"""What the checks of several tasks share."""

import functools

import numpy as np

from fairmark import as_array, fail


def probes(student, module, name):
    student.module(module)  # so that a fault in the file is reported as such
    return student.probes(name)


def as_number(value, what):
    """A number, or an array that holds just one."""
    array = as_array([value] if isinstance(value, int | float | np.number) else value, what)
    if array.size != 1 or not np.isfinite(array).all():
        fail(f"Expected {what} to be one finite number, but got {array.ravel()[:5].tolist()}.")
    return float(array.item())


def as_pair(value, what):
    if not isinstance(value, tuple | list) or len(value) != 2:
        fail(f"Expected {what}, but got {value!r:.200}.")
    return value


def with_either_helper(test):
    """Run a check with a stand-in for the earlier task that this one calls; if it fails, with `own=True`.

    Code may rely on a habit of the student's own earlier task, so a pass with that one counts too.
    """

    @functools.wraps(test)
    def either(**fixtures):
        try:
            test(**fixtures)
        except Exception as failure:
            try:
                test(**fixtures, own=True)
            except Exception:
                raise failure from None

    return either
