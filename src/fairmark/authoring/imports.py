"""Finds libraries that an assignment's checks or given code import, but that students would not install."""

import ast
import sys
from collections.abc import Iterator

from ..course.dependencies import dependencies
from ..course.environment import Environment
from ..course.layout import Assignment
from ..course.requirements import RUNTIME_LIBRARIES, requirements_of
from ..course.sources import flat_sources
from ..runtime.code import module_of, python_texts
from ..runtime.notebooks.cells import parse_cell


def listed_modules(assignment: Assignment, environment: Environment) -> set[str]:
    """The top-level modules of the standard library, and of the libraries that the assignment lists."""
    names = {*requirements_of(assignment).names, *RUNTIME_LIBRARIES} & environment.installed.keys()
    files = (file for name in names for file in environment.distribution(name).files or [])
    return {"fairmark", *sys.stdlib_module_names, *(file.parts[0].partition(".")[0] for file in files)}


def unlisted_imports(assignment: Assignment, environment: Environment) -> Iterator[str]:
    """A sentence for each such import, with its place."""
    course = dependencies(assignment)
    given = flat_sources(assignment, solved=False)
    checks = {name: path.read_bytes() for name, path in course.items() if name.startswith("graders/")}
    own = {part for name in (*course, *given) for part in module_of(name).split(".")}
    known = (
        listed_modules(assignment, environment) | own | {"checks", "google"}
    )  # a notebook has stand-ins for these
    where = (
        "`requires` in rubric.toml and to " * (assignment.rubric.requires is not None) + "requirements.txt"
    )
    texts = {name: text for each in (given | checks).items() for name, text in python_texts(*each).items()}
    for file, source in texts.items():
        parsed = parse_cell(source.decode("utf-8-sig", "replace"))  # a blank cell need not be valid
        for line, module in required_imports(parsed[1]) if parsed else ():
            if module not in known:
                yield f"{file}:{line} imports {module}, which is not a listed library. Add it to {where}"


def required_imports(node: ast.AST) -> Iterator[tuple[int, str]]:
    """The imports that must succeed: not those for a type checker, nor those whose failure is caught."""
    match node:
        case ast.Import(names=names):
            yield from ((node.lineno, each.name.partition(".")[0]) for each in names)
        case ast.ImportFrom(module=str(module), level=0):
            yield node.lineno, module.partition(".")[0]
        case ast.If(test=test) if ast.unparse(test).endswith("TYPE_CHECKING"):
            pass
        case ast.Try(handlers=handlers) if any(map(_catches_a_missing_module, handlers)):
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from required_imports(child)


def _catches_a_missing_module(handler: ast.ExceptHandler) -> bool:
    caught = ast.unparse(handler.type) if handler.type else ""
    return "ImportError" in caught or "ModuleNotFoundError" in caught
