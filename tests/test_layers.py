"""Imports run one way, no two classes share a name, and the harness knows no assignment."""

import ast
import graphlib
from collections import Counter, defaultdict
from importlib.util import resolve_name

from fairmark.course.layout import PACKAGE, Course

FILES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if "bundled" not in path.relative_to(PACKAGE).parts
}
TREES = {module: ast.parse(path.read_bytes()) for module, path in FILES.items()}


def imported_by(module):
    """The harness's modules that `module` imports, at its top or inside a function."""
    package = module if FILES[module].name == "__init__.py" else module.rpartition(".")[0]
    found = set()
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            found |= {name if (name := f"{source}.{each.name}") in FILES else source for each in node.names}
    return found & FILES.keys() - {module, "fairmark"}


def imported_under(package):
    inside = [module for module in FILES if f"{module}.".startswith(f"{package}.")]
    return {each for module in inside for each in imported_by(module)} - set(inside)


def test_no_two_modules_need_each_other():
    order = list(graphlib.TopologicalSorter({each: imported_by(each) for each in FILES}).static_order())
    assert order.index("fairmark.runtime.wire.codec") < order.index("fairmark.pool.local")


def test_no_two_packages_need_each_other():
    needs = defaultdict(set)
    for module in FILES.keys() - {"fairmark"}:
        package = module.split(".")[1]
        needs[package] |= {each.split(".")[1] for each in imported_by(module)} - {package}
    order = list(graphlib.TopologicalSorter(needs).static_order())
    assert order.index("runtime") < order.index("pool") < order.index("pipeline") < order.index("cli")


def test_the_runtime_imports_nothing_above_it():
    assert imported_under("fairmark.runtime") == set()


def test_confined_code_imports_only_the_wire():
    assert {each.split(".")[2] for each in imported_under("fairmark.runtime.worker")} == {"wire"}
    assert imported_under("fairmark.runtime.wire") == set()


def test_no_two_classes_share_a_name():
    names = Counter(
        node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_the_harness_names_no_assignment():
    source = "".join(path.read_text() for path in FILES.values())
    assert [name for name in Course.bundled().names() if name in source] == []
