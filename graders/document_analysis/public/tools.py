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
        hint = f"The check needs {what} to be one finite number, and it was not."
        fail(f"Expected {what} to be one finite number, but got {array.ravel()[:5].tolist()}.", hint)
    return float(array.item())


def as_pair(value, what):
    if not isinstance(value, tuple | list) or len(value) != 2:
        fail(f"Expected {what}, but got {value!r:.200}.", f"The result is not {what}.")
    return value


def first_that_runs(*attempts):
    """The result of the first attempt that raises no error. If all do, the first error is raised."""
    errors = []
    for attempt in attempts:
        try:
            return attempt()
        except Exception as error:
            errors.append(error)
    raise errors[0]


def with_either_helper(test):
    """Run a check with a stand-in for the earlier task that this one calls; if it fails, with `own=True`.

    Code may rely on a habit of the student's own earlier task, so a pass with that one counts too.
    """

    @functools.wraps(test)
    def either(**fixtures):
        first_that_runs(lambda: test(**fixtures), lambda: test(**fixtures, own=True))

    return either
