"""Finds tests that would turn a student's value into code or a path, and so must never run in the judge."""

import ast
import re
from collections.abc import Iterator

_RUNS_CODE = re.compile(
    r"eval|exec|execute|executescript|query|read_sql\w*|sympify|simplify|parse_expr|lambdify|get_ipython"
    r"|__import__|import_module|system|popen|subprocess|runpy|pickle|dill|joblib|marshal|read_pickle|allow_pickle"
)
_OPENS_FILE = re.compile(r"open|load\w*|read_\w+|imread|genfromtxt|fromfile|connect|Path|listdir|glob|remove")


def must_be_confined(trees: list[ast.Module], helpers: dict[str, str]) -> bool:
    """`helpers` are the course's own modules. The parts of them that the test names count too."""
    nodes = [node for tree in trees for node in ast.walk(tree)]
    words = {word for node in nodes for word in _words(node)}
    parts = [
        statement
        for name in words & helpers.keys()
        for statement in ast.parse(helpers[name]).body
        if isinstance(statement, ast.FunctionDef | ast.ClassDef)
    ]
    while used := [each for each in parts if each.name in words or "*" in words]:
        parts = [each for each in parts if each not in used]
        nodes += [node for each in used for node in ast.walk(each)]
        words = {word for node in nodes for word in _words(node)}
    return any(map(_is_hazard, nodes))


def _words(node: ast.AST) -> Iterator[str]:
    for field in ("id", "attr", "module", "arg", "name"):
        if isinstance(text := getattr(node, field, None), str):
            yield from text.split(".")


def _is_hazard(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(attr="eval"), args=[]):  # a torch module's mode
            return False
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=arguments, keywords=keywords):
            first = [*arguments, *(each.value for each in keywords)][:1]
            is_computed = any(not isinstance(each, ast.Constant) for each in first)
            opens = _OPENS_FILE.fullmatch(name) and name not in ("loads", "load_state_dict")
            return bool(_RUNS_CODE.fullmatch(name) or opens and is_computed)
        case ast.alias() | ast.ImportFrom() | ast.keyword():
            return any(map(_RUNS_CODE.fullmatch, _words(node)))
    return False
