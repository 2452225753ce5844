"""Letting a student's code load a model without raising the limit of every check that uses it."""

from collections.abc import Callable
from typing import Any

from .student import Student

RELOADS = 3


def warm_up(student: Student, action: Callable[[], Any], cpu_seconds: float) -> None:
    """Call `action`, a handle to a function in the worker, with a CPU limit of its own.

    The check's own limit then starts afresh. Three times what `action` took is added to it, for code that
    loads its model again on every call.
    """
    assert student.worker, "a handle belongs to a worker"
    watchdog = student.worker.host.watchdog
    before = watchdog.allow(cpu_seconds).cpu
    action()
    watchdog.allow(student.cpu_seconds + RELOADS * max(0.0, watchdog.meter.usage().cpu - before))
