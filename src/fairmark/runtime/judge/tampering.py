"""Reads a submission, without running it, for code that could interfere with a test in its own process."""

import ast
import contextlib
import warnings
from collections.abc import Iterator
from fnmatch import fnmatch

from ..code import python_texts

RUNNERS = {"builtins", "doctest", "hypothesis", "pluggy", "pytest", "unittest", "math"}
# These reach other code's frames, modules or objects, or run text whose meaning cannot be read here.
REACHING = {
    *("_pytest", "pluggy", "fairmark", "builtins", "__builtins__", "__subclasses__", "meta_path", "ctypes"),
    *("_getframe", "currentframe", "_current_frames", "f_back", "f_globals", "f_locals", "tb_frame"),
    *("get_objects", "get_referrers", "settrace", "setprofile", "addaudithook", "displayhook"),
    *("exec", "__import__", "import_module", "mock", "ANY", "MonkeyPatch"),
}
COMPARISONS = ("assert*", "*close", "array_eq*", "equal", "approx", "raises", "fail*", "__code__")


def suspicious_code(files: dict[str, bytes], given: dict[str, bytes]) -> list[str]:
    """Each such use with its place, less those that the files were given with and the student's own tests."""
    found = []
    for file, content in files.items():
        is_test = any(fnmatch(file.rpartition("/")[2], each) for each in ("test_*.py", "conftest.py"))
        module = file.rpartition("/")[2].removesuffix(".py").encode()
        if is_test and not any(module in text for name, text in files.items() if name != file):
            continue
        if file.partition("/")[0].removesuffix(".py") in {*RUNNERS, "_pytest", "numpy"} and file not in given:
            found.append(f"{file} takes the name of a library")
        allowed = {use for _, use in _uses_in(file, given[file])} if file in given else set()
        found += [f"{place} {use}" for place, use in _uses_in(file, content) if use not in allowed]
    return found


def _uses_in(file: str, content: bytes) -> Iterator[tuple[str, str]]:
    with contextlib.suppress(ValueError):  # a damaged notebook does not run either
        for name, text in python_texts(file, content).items():
            with contextlib.suppress(SyntaxError, RecursionError), warnings.catch_warnings(action="ignore"):
                for line, use in sorted(_uses(ast.parse(text))):
                    yield f"{name}, line {line},", use


def _uses(tree: ast.Module) -> Iterator[tuple[int, str]]:
    imported: dict[str, str] = {}  # the top-level module of each imported name
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                steps = f"{getattr(node, 'module', None) or ''}.{alias.name}".strip(".").split(".")
                imported[alias.asname or alias.name.partition(".")[0]] = steps[0]
                yield from ((node.lineno, f"imports {step}") for step in steps if step in REACHING)
    for node in ast.walk(tree):
        match node:
            case (
                ast.Attribute(value=owner, attr=name, ctx=ast.Store())
                | ast.Call(func=ast.Name(id="setattr"), args=[owner, ast.Constant(value=str(name)), _])
            ) if _root(owner) in imported and any(fnmatch(name, each) for each in COMPARISONS):
                yield node.lineno, f"replaces {name}"
            case (
                ast.Attribute(value=owner, ctx=ast.Store())
                | ast.Call(func=ast.Name(id="setattr" | "vars"), args=[owner, *_])
            ) if imported.get(_root(owner)) in RUNNERS:
                yield node.lineno, f"changes {imported[_root(owner)]}"
            case ast.Attribute(value=ast.Name(id=owner), attr="modules" | "stack" as name) if imported.get(
                owner
            ) in ("sys", "inspect"):
                yield node.lineno, f"uses {owner}.{name}"
            case ast.Attribute(attr=name) if name in REACHING - {"exec", "ANY", "mock"}:
                yield node.lineno, f"uses {name}"
            case ast.Name(id="exec" | "__import__" | "__builtins__" as name):
                yield node.lineno, f"uses {name}"
            case ast.Attribute(value=ast.Name(id=owner), attr=name) if imported.get(owner) in (
                "unittest",
                "pytest",
            ) and name in ("mock", "approx", "skip", "xfail", "exit"):
                yield node.lineno, f"uses {owner}.{name}"


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
