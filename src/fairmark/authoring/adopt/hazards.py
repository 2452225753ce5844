"""Finds tests that would turn a student's value into code or a path, and so must never run in the judge."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

_RUNS_CODE = re.compile(
    r"eval|exec|execute|executescript|query|read_sql\w*|sympify|simplify|parse_expr|lambdify|get_ipython"
    r"|__import__|import_module|system|popen|subprocess|runpy|pickle|dill|joblib|marshal|read_pickle|allow_pickle"
)
_OPENS_FILE = re.compile(r"open|load\w*|read_\w+|imread|genfromtxt|fromfile|connect|Path|listdir|glob|remove")
_USES_PATH = re.compile(r"(read|write)_(text|bytes)|unlink|iterdir")


def must_be_confined(trees: list[ast.Module], helpers: dict[str, str]) -> bool:
    """`helpers` are the course's own modules. The parts of them that the test names count too."""
    nodes = [node for tree in trees for node in ast.walk(tree)]
    words = {word for node in nodes for word in words_of(node)}
    parts = [
        statement
        for name in words & helpers.keys()
        for statement in ast.parse(helpers[name]).body
        if isinstance(statement, ast.FunctionDef | ast.ClassDef)
    ]
    while used := [each for each in parts if each.name in words or "*" in words]:
        parts = [each for each in parts if each not in used]
        nodes += [node for each in used for node in ast.walk(each)]
        words = {word for node in nodes for word in words_of(node)}
    fixed = _fixed_names(nodes)
    return any(_is_hazard(node, fixed) for node in nodes)


def _fixed_names(nodes: list[ast.AST]) -> set[str]:
    """The names that are bound once, to a path that no student's value has a part in."""
    bound = Counter(node.arg for node in nodes if isinstance(node, ast.arg))
    bound.update(node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    values = {
        node.targets[0].id: node.value
        for node in nodes
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
    }
    fixed = {"__file__", "os", "Path", "pathlib", "str", "dirname", "abspath"} - bound.keys()
    while new := {n for n in values.keys() - fixed if bound[n] == 1 and _is_fixed(values[n], fixed)}:
        fixed |= new
    return fixed


def _is_fixed(node: ast.AST, fixed: set[str]) -> bool:
    return all(each.id in fixed for each in ast.walk(node) if isinstance(each, ast.Name))


def words_of(node: ast.AST) -> Iterator[str]:
    for field in ("id", "attr", "module", "arg", "name"):
        if isinstance(text := getattr(node, field, None), str):
            yield from text.split(".")


def _is_hazard(node: ast.AST, fixed: set[str]) -> bool:
    match node:
        case ast.Call(
            func=ast.Attribute(attr="eval" | "execute" | "query"), args=[] | [ast.Constant()], keywords=[]
        ):
            return False  # a torch module's mode, or text that the test itself supplies
        case ast.Call(func=ast.Attribute(value=path, attr=name)) if _USES_PATH.fullmatch(name):
            return not _is_fixed(path, fixed)
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=arguments, keywords=keywords):
            first = [*arguments, *(each.value for each in keywords)][:1]
            is_computed = not all(_is_fixed(each, fixed) for each in first)
            opens = _OPENS_FILE.fullmatch(name) and name not in ("loads", "load_state_dict")
            return bool(_RUNS_CODE.fullmatch(name) or opens and is_computed)
        case ast.alias() | ast.ImportFrom() | ast.keyword():
            return any(map(_RUNS_CODE.fullmatch, words_of(node)))
    return False
