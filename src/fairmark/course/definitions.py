"""Finds checks that are written but that pytest would pass over in silence."""

import ast
from fnmatch import fnmatch
from pathlib import Path

from ..runtime.errors import UserError
from .layout import Assignment


def check_definitions(assignment: Assignment) -> None:
    """A check that pytest would never run is an error: its marks would move."""
    places: dict[str, str] = {}
    for path in sorted(assignment.grader.rglob("*.py")):
        parts = path.relative_to(assignment.grader).parts
        if parts[0] == "variants" or any(part.startswith(".") for part in parts):
            continue
        for function, decorator in _checks_in(path):
            place, name = f"{path}:{decorator.lineno}", function.name.removeprefix("test_")
            if not isinstance(decorator, ast.Call):
                raise UserError(f'{place}: @check needs its task, as in @check("1")')
            if not function.name.startswith("test"):
                raise UserError(f"{place}: a check's name starts with test_, or it never runs: test_{name}")
            if not any(fnmatch(path.name, pattern) for pattern in ("test_*.py", "*_test.py")):
                raise UserError(f"{place}: a file of checks is called test_*.py, or they never run")
            if places.setdefault(name, place) != place:
                raise UserError(f"{place}: the check {name!r} is also defined at {places[name]}")


def _checks_in(path: Path) -> list[tuple[ast.FunctionDef, ast.expr]]:
    try:
        tree = ast.parse(path.read_bytes(), path)
    except SyntaxError as error:
        raise UserError(f"{path}:{error.lineno}: SyntaxError: {error.msg}") from None
    return [
        (node, decorator)
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
        for decorator in node.decorator_list
        if ast.unparse(getattr(decorator, "func", decorator)) in ("check", "fairmark.check")
    ]
