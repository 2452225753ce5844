"""Which tasks' checks an edit can affect, so that a variant need not be marked on the others.

A blank function ends any check that calls it. So a check that keeps its marks while a function is blank
never calls that function, and no edit inside it can change that check's outcome.
"""

import ast
from collections.abc import Iterator

from ..runtime.job import Check
from ..runtime.result import Result
from .trials import losses

Files = dict[str, bytes]
Function = tuple[str, str]  # its file, and its dotted name


class Reach:
    def __init__(self, solved: Files, blanks: list[tuple[Files, Result]], checks: list[Check]) -> None:
        """`blanks` has the files and the result of each submission that leaves one task blank."""
        self.solved = solved
        self.tasks = list(dict.fromkeys(check.task for check in checks))
        self.affected: dict[Function, set[str]] = {}
        for files, result in blanks:
            # A later check may call the function only when an earlier one has passed.
            reached = {check.id for check in losses(result)}
            for check in checks:  # each comes after those that it names
                if reached.intersection(check.requires + check.after):
                    reached.add(check.id)
            tasks = {check.task for check in checks if check.id in reached}
            for function, node in (_changed_functions(solved, files) or {}).items():
                if _only_raises(node):
                    self.affected.setdefault(function, set()).update(tasks)

    def of(self, files: Files) -> set[str]:
        """The tasks on which `files` could get other outcomes than the reference."""
        changed = _changed_functions(self.solved, files)
        if not changed or not all(self.affected.get(function) for function in changed):
            return set(self.tasks)
        return {task for function in changed for task in self.affected[function]}


def _changed_functions(before: Files, after: Files) -> dict[Function, ast.FunctionDef] | None:
    """The new version of each function that differs, or None if anything else does."""
    changed = {}
    for name in before.keys() | after.keys():
        if before.get(name) == after.get(name):
            continue
        if not (name.endswith(".py") and name in before and name in after):
            return None
        try:
            compile(after[name], name, "exec", dont_inherit=True)
            old, new = (list(_statements(ast.parse(files[name]).body)) for files in (before, after))
        except SyntaxError:
            return None
        if [path for path, _ in old] != [path for path, _ in new]:
            return None
        for (path, first), (_, second) in zip(old, new, strict=True):
            if ast.dump(first) != ast.dump(second):
                if not isinstance(second, ast.FunctionDef):
                    return None
                changed[name, path] = second
    return changed


def _statements(body: list[ast.stmt], prefix: str = "") -> Iterator[tuple[str, ast.AST]]:
    """The parts of a module and of its classes. Only a function has a name."""
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from (("", part) for part in (*node.decorator_list, *node.bases, *node.keywords))
            yield from _statements(node.body, f"{prefix}{node.name}.")
        elif isinstance(node, ast.FunctionDef):
            yield from (("", decorator) for decorator in node.decorator_list)
            yield prefix + node.name, node
        else:
            yield "", node


def _only_raises(function: ast.FunctionDef) -> bool:
    body = function.body[1:] if ast.get_docstring(function) else function.body
    return isinstance(body[0], ast.Raise) if body else False
