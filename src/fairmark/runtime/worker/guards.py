"""Guards a test that runs in the student's own process against their objects and against tampering."""

import ast
import builtins
import marshal
import math
import operator
import re
import sys
from collections.abc import Callable, Iterator
from itertools import islice
from types import CodeType, FunctionType
from typing import Any

from ..wire.decoys import AGREES, agrees_with_anything, is_plainly_true

WATCH = "__fairmark_watch__"  # the name by which guarded code calls `watch`
_COMPARING = re.compile(r"assert|.*(close|equal|equiv)|approx", re.IGNORECASE)
_SAMPLES = (5717171, 0.5717171, "?", ["?"], ("?",), {"?": 0}, {"?"})
_METHODS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__sub__", "__rsub__")
_RUNNERS = (
    "builtins",
    "math",
    "doctest",
    "unittest",
    "pytest",
    "_pytest",
    "pluggy",
    "hypothesis",
    "fairmark",
)
_TESTING = ("numpy", "numpy.testing", "torch", "torch.testing", "pandas.testing")

test_files: set[str] = set()  # the file names under which tests were compiled
objections: list[str] = []  # kept, so that a test cannot swallow one


def guard(tree: ast.Module, rewrite: Callable[[ast.Module], None] | None = None) -> ast.Module:
    """Pass whatever the code compares through `watch`. `rewrite` is pytest's, which must come first."""
    tested = {
        _place(child)
        for node in ast.walk(tree)
        if not isinstance(node, ast.Assign | ast.Subscript | ast.Attribute)
        for child in ast.iter_child_nodes(node)
        if isinstance(child, ast.Compare)
    }
    if rewrite:
        rewrite(tree)
    methods = {
        target.id: node.value.attr  # pytest keeps a method in a variable before it calls it
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Attribute)
        for target in node.targets
        if isinstance(target, ast.Name) and _COMPARING.match(node.value.attr)
    }
    patterns = {
        id(each) for node in ast.walk(tree) if isinstance(node, ast.pattern) for each in ast.walk(node)
    }
    for node in [each for each in ast.walk(tree) if id(each) not in patterns]:
        if isinstance(node, ast.Compare) and not isinstance(node.ops[0], ast.Is | ast.IsNot):
            is_tested = _place(node) in tested
            node.left, *node.comparators = (_watched(e, is_tested) for e in (node.left, *node.comparators))
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
            node.left, node.right = _watched(node.left, False), _watched(node.right, False)
        elif isinstance(node, ast.Call):
            name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
            if _COMPARING.match(methods.get(name, name)):
                is_tested = "Equal" in name
                node.args = [e if isinstance(e, ast.Starred) else _watched(e, is_tested) for e in node.args]
    return tree


def _place(node: ast.expr) -> tuple[Any, ...]:
    return tuple(getattr(node, name, None) for name in ("lineno", "col_offset", "end_col_offset"))


def _watched(node: ast.expr, is_tested: bool) -> ast.expr:
    if isinstance(node, ast.Constant):
        return node
    name, flag = (ast.copy_location(e, node) for e in (ast.Name(WATCH, ast.Load()), ast.Constant(is_tested)))
    return ast.copy_location(ast.Call(name, [node, flag], []), node)


def execute(code: CodeType, namespace: dict[str, Any]) -> None:
    test_files.add(code.co_filename)
    namespace[WATCH] = watch
    exec(code, namespace)


def execute_in(code: bytes, module: Any) -> None:
    execute(marshal.loads(code), vars(module))


def watch(value: Any, is_tested: bool) -> Any:
    """Gives `value`, unless it is or holds an object of the student's that agrees with anything.

    `is_tested` says that the comparison's result is taken as true or false, whatever its type.
    """
    for each in islice(_objects_in(value, 0), 50):
        is_true = bool if is_tested else is_plainly_true
        trials = [("eq", sample) for sample in _SAMPLES]
        trials += [(name, _SAMPLES[0]) for name in ("lt", "le", "gt", "ge", "sub")]
        if any(agrees_with_anything(each, name, sample, is_true) for name, sample in trials):
            objections.append(AGREES)
            raise AssertionError(AGREES)
    return value


def _objects_in(value: Any, depth: int) -> Iterator[Any]:
    """Those whose comparisons are the student's code."""
    kind = type(value)
    if kind in (int, float, str, bool, type(None)) or depth > 6:
        return
    if kind.__module__ != "builtins" or vars(builtins).get(kind.__name__) is not kind:
        methods = (getattr(kind, name, None) for name in _METHODS)
        if any(_is_students(method) for method in methods):
            yield value
    if isinstance(value, dict):
        items: Any = dict.values(value)
    elif isinstance(value, list | tuple | set):
        items = value
    else:
        items = value.flat if kind.__name__ == "ndarray" and value.dtype.kind == "O" else ()
    for item in islice(items, 1000):
        yield from _objects_in(item, depth + 1)


def _is_students(function: Any) -> bool:
    """Whether it was written neither in a library nor in a test."""
    function = getattr(function, "__func__", function)
    if type(function) is not FunctionType:
        return False
    file = function.__code__.co_filename
    is_installed = file.startswith((sys.base_prefix, "<frozen", _RUNTIME)) or "-packages" in file
    return not is_installed and file not in test_files


_RUNTIME = __file__.rpartition("worker")[0]


def audit(folder: str) -> tuple[list[str], list[str]]:
    """The objections since the last audit, and the parts of the test runner that have been replaced."""
    raised = objections[:]
    objections.clear()
    return raised, [*islice(_replaced(folder), 5), *_failures_that_pass()]


def _replaced(folder: str) -> Iterator[str]:
    for name, module in list(sys.modules.items()):
        if name in _TESTING or name.partition(".")[0] in _RUNNERS:
            members = list(getattr(module, "__dict__", {}).items())
            classes = [each for _, each in members if issubclass(type(each), type)]
            owners = [(name, members)]
            owners += [(c.__name__, list(vars(c).items())) for c in classes if c.__module__ == name]
            for owner, attributes in owners:
                for attribute, value in attributes:
                    function = value.__func__ if type(value) in (staticmethod, classmethod) else value
                    if type(function) is FunctionType and function.__code__.co_filename.startswith(folder):
                        is_test = function.__code__.co_filename in test_files
                        yield from () if is_test else [f"{owner}.{attribute}"]


def _failures_that_pass() -> Iterator[str]:
    """Comparisons that must fail, in the libraries that the tests have imported."""
    trials: dict[str, Callable[[], Any]] = {
        "math.isclose": lambda: math.isclose(1, 2),
        "abs, len, all or any": lambda: (abs(-2), len("ab"), all([0]), any([0])) != (2, 2, False, False),
        "isinstance": lambda: isinstance(1, str),
    }
    if unittest := sys.modules.get("unittest"):
        case = unittest.TestCase()
        for name, arguments in {
            **dict.fromkeys(["Equal", "AlmostEqual", "Greater", "GreaterEqual", "Is"], (1, 2)),
            **dict.fromkeys(["ListEqual", "CountEqual", "In"], ([1], [2])),
            "True": (0,),
            "False": (1,),
            "Less": (2, 1),
            "IsNone": (1,),
            "Raises": (KeyError, int),
        }.items():
            trials[f"TestCase.assert{name}"] = _passing(case, f"assert{name}", *arguments)
    if pytest := sys.modules.get("pytest"):
        trials["pytest.approx"] = lambda: operator.eq(pytest.approx(1), 2)
    if np := sys.modules.get("numpy"):
        for name in ("allclose", "isclose", "array_equal"):
            trials[f"numpy.{name}"] = lambda name=name: getattr(np, name)(1, 2)  # type: ignore[misc]
    if testing := sys.modules.get("numpy.testing"):
        for name in ("assert_allclose", "assert_array_equal"):
            trials[f"numpy.testing.{name}"] = _passing(testing, name, 1, 2)
    for name, trial in trials.items():
        try:
            if trial():
                yield name
        except AssertionError:
            continue


def _passing(owner: Any, name: str, *arguments: Any) -> Callable[[], bool]:
    return lambda: [getattr(owner, name)(*arguments)] != []
