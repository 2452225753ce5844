"""An autograder for machine-learning coursework. These names are what a check imports."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .judge.compare import as_array, expect_array, expect_equal, expect_raises, expect_text
    from .judge.plan import check
    from .judge.verdicts import fail

__all__ = ["as_array", "check", "expect_array", "expect_equal", "expect_raises", "expect_text", "fail"]


def __getattr__(name: str) -> Any:
    # Lazy, because workers and `fairmark --help` import this package and need no pytest.
    if name not in __all__:
        raise AttributeError(f"module 'fairmark' has no attribute {name!r}")
    home = {"check": "plan", "fail": "verdicts"}.get(name, "compare")
    return getattr(importlib.import_module(f".judge.{home}", __name__), name)
