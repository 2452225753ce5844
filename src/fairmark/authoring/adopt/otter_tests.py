"""Reads one of otter's test cells, and shares a question's points among its tests as otter does."""

import ast
import re
from dataclasses import dataclass
from typing import Any

import yaml

_CONFIG = re.compile(
    r'(?is)(?:.\s*=\s*)?"{1,3}\s*#\s*BEGIN\s*TEST\s*CONFIG[^\n]*\n(.*?)"{1,3}\s*#\s*END\s*TEST\s*CONFIG[^\n]*\n?'
)


@dataclass
class OtterCase:
    source: str
    output: str | None  # None for a test that is a function
    hidden: bool
    points: float | None
    failure_message: str


def read_test(cell: dict[str, Any], is_doctest: bool) -> OtterCase:
    source = cell["source"]
    header = _CONFIG.match(source)
    config = dict(yaml.safe_load(header[1]) or {}) if header else {}
    source = source[header.end() :] if header else source
    is_hidden = not header and bool(re.match(r"(?i)\s*#.*\bhidden\b", source.partition("\n")[0]))
    statements = ast.parse(source).body
    if is_doctest:
        output: str | None = "".join(
            "".join(each.get("text", "")) + "".join(each.get("data", {}).get("text/plain", ""))
            for each in cell.get("outputs", [])
        )
    else:
        output, source = None, _with_call(source, statements)
    hidden, message = bool(config.get("hidden", is_hidden)), str(config.get("failure_message") or "")
    return OtterCase(source, output, hidden, config.get("points"), message)


def _with_call(source: str, statements: list[ast.stmt]) -> str:
    """Otter calls the function itself, with the notebook's variables of its parameters' names."""
    if not (statements and isinstance(function := statements[0], ast.FunctionDef)):
        raise ValueError("it does not start with a function")
    names = [each.arg for each in (*function.args.args, *function.args.kwonlyargs)]
    arguments = ", ".join(f"{name}={'globals()' if name == 'env' else name}" for name in names)
    definition = "\n".join(source.split("\n")[: function.end_lineno])
    return f"{definition}\n\n{function.name}({arguments});"


def points_of(total: Any, given: list[float | None]) -> list[float]:
    """Tests without points of their own share what is left of the question's, which is 1 if nothing says."""
    if isinstance(total, list):
        if len(total) != len(given):
            raise ValueError(f"there are {len(given)} tests, but points for {len(total)}")
        total, given = None, total
    elif isinstance(total, dict):
        total = total.get("each", 1) * len(given)
    stated = sum(each or 0 for each in given)
    left = (total if total is not None else stated or 1) - stated
    if left < -1e-9:
        raise ValueError("the tests have more points than the question")
    return [max(left, 0) / given.count(None) if each is None else each for each in given]
