"""Calls one of fairmark's functions in another Python, such as that of an assignment's environment."""

import importlib
import os
import pickle
import subprocess
from collections.abc import Callable
from typing import Any

from .errors import UserError
from .sandbox.launcher import start_python, trusted_variables

PROTOCOL = 5  # the two ends may be different versions of Python


def call_in[T](python: str, function: Callable[..., T], *arguments: Any) -> T:
    """Gives what `function` returns there, or raises its UserError. What it prints goes to standard error.

    The arguments go by pipe, since anyone can read a command line.
    """
    process = start_python(
        python, "runtime.call.main", trusted_variables(), stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    with process:
        request = pickle.dumps((function.__module__, function.__name__, arguments), PROTOCOL)
        answer, _ = process.communicate(request)
    if not answer:
        raise UserError(f"Python ended with status {process.returncode}")
    value, error = pickle.loads(answer)
    if error:
        raise error
    return value


def main() -> None:
    with os.fdopen(os.dup(0), "rb") as requests, os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)
        module, name, arguments = pickle.load(requests)
        try:
            answer: tuple[Any, UserError | None] = (
                getattr(importlib.import_module(module), name)(*arguments),
                None,
            )
        except UserError as error:
            answer = None, error
        answers.write(pickle.dumps(answer, PROTOCOL))
