"""Reads an nbgrader source notebook: a test cell becomes a task, and any other grade a manual item."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...runtime.errors import UserError
from ...runtime.notebooks.cells import cell_name
from ...runtime.notebooks.matching import code_lines
from .notebook import AdoptedNotebook, CellTest, as_id, indent_of, python_cells, region, written_region

DELIMITERS = {"solution": "SOLUTION", "test": "HIDDEN TESTS", "mark_scheme": "MARK SCHEME"}
CODE_STUB = ["# YOUR CODE HERE", "raise NotImplementedError()"]
TEXT_STUB = "YOUR ANSWER HERE"


def is_nbgrader(cells: list[dict[str, Any]]) -> bool:
    return any(_role(cell).get("grade") or _role(cell).get("task") for cell in cells)


def _role(cell: dict[str, Any]) -> dict[str, Any]:
    return cell["metadata"].get("nbgrader") or {}


def read_nbgrader(path: Path, prefix: str = "") -> AdoptedNotebook:
    """`prefix` goes before every id, where an assignment has several notebooks."""
    return _NbgraderSource(path, prefix).convert()


class _NbgraderSource:
    def __init__(self, path: Path, prefix: str) -> None:
        self.path, self.prefix = path, prefix
        self.cells = python_cells(path)
        self.notebook = AdoptedNotebook(path, takes_named_files=True)
        configs = (folder / "nbgrader_config.py" for folder in path.resolve().parents)
        config = next((each.read_text("utf-8", "replace") for each in configs if each.is_file()), "")
        self.delimiters = dict(re.findall(r"""(?m)^c\.\w+\.(\w+)_delimeter *= *["'](.+)["']""", config))

    def convert(self) -> AdoptedNotebook:
        for number, cell in enumerate(self.cells):
            role = _role(cell)
            if (
                role.get("checksum")
                and role.get("solution")
                and cell["source"].strip() == "\n".join(CODE_STUB)
            ):
                raise UserError(
                    f"{self.path} is the students' copy; adopt the one in nbgrader's source/ folder"
                )
            guidance = [
                line for inside, lines in self._parts(number, "mark_scheme") if inside for line in lines
            ]
            if guidance:
                cell["source"] = self._without(number, "mark_scheme")
            if self._is_test(number):
                self._add_test(number)
                continue
            if role.get("grade") or role.get("task"):
                self._add_manual_item(number, "\n".join(guidance[1:-1]))
            cell["source"] = self._without(number, "test")
            self.notebook.add(cell, self._with_regions(number), editable=not role.get("locked"))
        return self.notebook

    def _id(self, number: int) -> str:
        return self.prefix + as_id(_role(self.cells[number]).get("grade_id") or f"cell_{number + 1}")

    def _is_test(self, number: int) -> bool:
        cell, role = self.cells[number], _role(self.cells[number])
        is_graded = cell["cell_type"] == "code" and role.get("grade") and not role.get("solution")
        return bool(is_graded and code_lines(cell["source"]))

    def _parts(self, number: int, kind: str) -> Iterator[tuple[bool, list[str]]]:
        """A cell's lines in runs: those from a delimiter to its partner, and those between."""
        begin, end = (
            self.delimiters.get(f"{side}_{kind}", f"{side.upper()} {DELIMITERS[kind]}")
            for side in ("begin", "end")
        )
        lines: list[str] = []
        inside = False
        for line in self.cells[number]["source"].split("\n"):
            if begin in line and not inside:
                yield False, lines
                lines, inside = [line], True
            elif begin in line:
                break
            elif end in line and inside:
                yield True, [*lines, line]
                lines, inside = [], False
            elif end not in line:
                lines.append(line)
        if inside:
            raise UserError(f"{cell_name(str(self.path), number + 1)}: {begin} has no {end}")
        yield False, lines

    def _without(self, number: int, kind: str) -> str:
        return "\n".join(line for inside, lines in self._parts(number, kind) if not inside for line in lines)

    def _with_regions(self, number: int) -> str:
        cell, role = self.cells[number], _role(self.cells[number])
        is_code = cell["cell_type"] == "code"
        ids = [self._id(number)] if role.get("grade") or role.get("task") else []
        ids += self._tests_of(number) if is_code else []
        parts = list(self._parts(number, "solution"))
        if role.get("solution") and len(parts) == 1:
            parts = [(True, ["", *parts[0][1], ""])]
        whole: list[str] = []
        for inside, lines in parts:
            if not inside:
                whole += lines
            elif is_code:
                indent = indent_of(lines[0])
                whole += region(lines[1:-1], ids, [indent + line for line in CODE_STUB], indent)
            else:
                whole += written_region(lines[1:-1], ids, TEXT_STUB)
        if (
            ids
            and not any(inside for inside, _ in parts)
            and not role.get("solution")
            and self._id(number) in ids
        ):
            whole += region([], ids[:1], []) if is_code else written_region([], ids[:1], "")
        return "\n".join(whole)

    def _tests_of(self, number: int) -> list[str]:
        """The next run of test cells below a solution, up to the solution after that."""
        tests: list[str] = []
        for later in range(number + 1, len(self.cells)):
            if self._is_test(later):
                tests.append(self._id(later))
            elif (
                tests
                and _role(self.cells[later]).get("solution")
                and self.cells[later]["cell_type"] == "code"
            ):
                break
        return tests

    def _add_manual_item(self, number: int, guidance: str) -> None:
        role, name = _role(self.cells[number]), self._id(number)
        item = {"id": name, "title": name, "marks": role.get("points") or 0}
        self.notebook.manual.append(item | ({"guidance": guidance} if guidance else {}))
        if not (role.get("solution") or role.get("task")):
            self.notebook.notes.append(f"The graded cell {name} has no test code, so it is a manual item.")

    def _add_test(self, number: int) -> None:
        cell, name, notebook = self.cells[number], self._id(number), self.notebook
        whole, visible = cell["source"], self._without(number, "test")
        if re.search(r"(?m)^\s*#+ *(?:HASHED )?AUTOTEST", whole):
            notebook.notes.append(
                f"The AUTOTEST lines of {name} make no tests here. Run `nbgrader generate_assignment "
                "--source_with_tests`, and adopt the notebook that it writes."
            )
        title, position = _title(visible) or name, len(notebook.cells)
        notebook.tasks.append({"id": name, "title": title, "marks": _role(cell).get("points") or 0})
        if code_lines(visible) == code_lines(whole):
            notebook.tests.append(CellTest(name, name, title, whole, position, is_cell=True))
        else:
            if _tests_something(visible):
                public = CellTest(
                    name, f"{name}_visible", f"{title} (the visible part)", visible, position, 0
                )
                notebook.tests.append(public)
            notebook.tests.append(CellTest(name, name, title, whole, position, hidden=True, is_cell=True))
        notebook.add(cell, f"# CHECK {name}\n{visible}".rstrip())


def _statements(source: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except SyntaxError:
        return []


def _title(source: str) -> str:
    """The first line of the cell's docstring."""
    docstring = ast.get_docstring(ast.Module(_statements(source), [])) or ""
    return docstring.strip().partition("\n")[0][:100]


def _tests_something(source: str) -> bool:
    """Whether it is more than a docstring, imports and a message of success."""
    idle = re.compile(r"""(?:import|from) .*|(?:print\()?(['"]).*\1\)?""", re.DOTALL)
    return not all(idle.fullmatch(ast.unparse(each)) for each in _statements(source))
