"""Digests of what each check depends on, by which a regrade runs only the checks that have changed."""

import ast
import hashlib
import re
from collections import Counter
from pathlib import Path

import msgspec

from ..runtime.rubric import Late, Rubric
from ..runtime.suite import CheckDigests
from .dependencies import dependencies
from .layout import Assignment

NOT_CHECKS = {"demo.toml", "rubric.toml"}


def course_files(assignment: Assignment) -> dict[str, bytes]:
    """All that marks depend on beside the rubric, by the path in the course."""
    files = dependencies(assignment).items()
    return {name: path.read_bytes() for name, path in files if path.name not in NOT_CHECKS}


def check_digests(assignment: Assignment, rubric: Rubric) -> CheckDigests:
    """A test function depends on itself, on its file's other code, and on all code that files share.

    Marks and weights count for nothing, since they change no outcome.
    """
    files = course_files(assignment)
    code = {name: text.decode(errors="replace") for name, text in files.items() if name.endswith(".py")}
    functions, others = {}, {name: _digest(content) for name, content in files.items()}
    uses = Counter(word for text in code.values() for word in re.findall(r"\btest_\w+", text))
    for name, text in code.items():
        stem = Path(name).stem
        is_test_file = name.startswith(f"graders/{assignment.name}/") and stem.startswith("test_")
        if is_test_file and (found := _digests_in(text, uses)):
            rest, functions[name] = found
            others[name] = rest if uses[stem] else ""  # another file may import its helpers
    tasks = [task.id for task in rubric.tasks]
    rules = msgspec.structs.replace(rubric, title="", report="", manual=[], late=Late(), tasks=[], checks={})
    return CheckDigests(_digest([rules, tasks, others]), functions)


def _digests_in(text: str, uses: Counter[str]) -> tuple[str, dict[str, str]] | None:
    """That of the code outside the test functions, and one for each of them by its name.

    Under "" is that of the whole file, for tests that are made in any other way.
    """
    try:
        tree = ast.parse(text)
    except SyntaxError, ValueError:
        return None  # collecting the checks will say what is wrong
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        if ast.unparse(call.func) in ("check", "fairmark.check"):
            call.keywords = [each for each in call.keywords if each.arg != "weight"]
    tests = {
        node.name: node
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
        and node.name.startswith("test_")
        and uses[node.name] == 1  # or it is also some other test's helper
    }
    rest = _digest([ast.dump(node) for node in tree.body if node not in tests.values()])
    digests = {name: _digest([rest, ast.dump(node)]) for name, node in tests.items()}
    return rest, digests | {"": _digest([rest, digests])}


def _digest(value: object) -> str:
    return hashlib.sha256(value if isinstance(value, bytes) else ascii(value).encode()).hexdigest()[:24]
