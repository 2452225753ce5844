"""An autograder for machine-learning coursework. These names are what a check imports.

PYTEST_DONT_REWRITE: fairmark.pth imports this before pytest can.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .runtime.judge.cell_tests import run_cell_test
    from .runtime.judge.checks import check
    from .runtime.judge.compare import as_array, expect_array, expect_equal, expect_raises, expect_text
    from .runtime.judge.warming import warm_up
    from .runtime.verdicts import fail

__all__ = [
    "as_array",
    "check",
    "expect_array",
    "expect_equal",
    "expect_raises",
    "expect_text",
    "fail",
    "run_cell_test",
    "warm_up",
]

# pytest loads this package through its entry point. A skeleton's pytest.ini turns that off.
pytest_plugins = ["fairmark.authoring.plugin"]


def __getattr__(name: str) -> Any:
    # Lazy, because workers and `fairmark --help` import this package and need no pytest.
    if name not in __all__:
        raise AttributeError(f"module 'fairmark' has no attribute {name!r}")
    homes = {"check": "judge.checks", "fail": "verdicts"}
    homes |= {"run_cell_test": "judge.cell_tests", "warm_up": "judge.warming"}
    home = homes.get(name, "judge.compare")
    return getattr(importlib.import_module(f".runtime.{home}", __name__), name)
