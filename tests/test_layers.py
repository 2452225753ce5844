"""Imports run one way, and the harness knows no assignment."""

import graphlib
import re
from collections import defaultdict

from fairmark.course.layout import PACKAGE, Course


def imports():
    found = defaultdict(set)
    for path in PACKAGE.glob("*/**/*.py"):
        package, *rest = path.relative_to(PACKAGE).parts
        found[package] |= set(re.findall(rf"from \.{{{len(rest) + 1}}}(\w+)", path.read_text())) - {package}
    return found


def test_no_two_packages_need_each_other():
    order = list(graphlib.TopologicalSorter(imports()).static_order())
    assert order.index("wire") < order.index("judge") < order.index("marker") < order.index("cli")


def test_confined_code_imports_only_the_wire():
    assert (imports()["worker"], imports()["wire"]) == ({"wire"}, set())


def test_the_harness_names_no_assignment():
    source = "".join(path.read_text() for path in PACKAGE.rglob("*.py"))
    assert [name for name in Course.bundled().names() if name in source] == []
