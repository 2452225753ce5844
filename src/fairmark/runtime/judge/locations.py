"""A submission's code as functions and statements, so that a line that ran can be placed in it."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from importlib.util import decode_source
from itertools import pairwise
from typing import Any

from ..code import python_texts
from ..notebooks.cells import parse_cell
from .formatting import encodable

MAX_SOURCE = 300_000  # bytes in a file that is worth parsing for feedback

_STUB = re.compile(r'raise NotImplementedError\("Task ([^"]*)"\)')
_HIT = re.compile(r"(?m)^(\d{1,9}) (.+)$")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_BODIES = ("body", "handlers", "cases", "orelse", "finalbody")


@dataclass(eq=False)
class LogicalLine:
    """One logical line. That of a compound statement is its header."""

    unit: "CodeUnit"
    first: int
    last: int
    node: Any
    guard: "LogicalLine | None"  # the `if`, loop or other header that it lies under
    previous: "LogicalLine | None" = None  # the one before it in the same block

    @cached_property
    def parts(self) -> list[ast.AST]:
        """Every node of the logical line."""
        fields = [value for name, value in ast.iter_fields(self.node) if name not in _BODIES]
        roots = [each for value in fields for each in (value if isinstance(value, list) else [value])]
        return [node for root in roots if isinstance(root, ast.AST) for node in ast.walk(root)]


@dataclass(eq=False)
class CodeUnit:
    """A function or a method. The one with no name is all that a file holds outside them."""

    source: "Source"
    name: str
    lines: list[int] = field(default_factory=list)  # less a docstring's
    statements: list[LogicalLine] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        """Its code, less the layout."""
        lines = (self.source.lines[number - 1].strip() for number in self.lines)
        return "\n".join(line for line in lines if line and not line.startswith("#"))


class Source:
    """One file, or one cell of a notebook. It has no units if it cannot be parsed."""

    def __init__(self, file: str, content: bytes) -> None:
        self.file = file
        try:
            text = decode_source(content)
        except (SyntaxError, UnicodeError, LookupError):
            text = decode_source(b"#\n#\n" + content.decode(errors="replace").encode())[4:]
        self.lines = encodable(text).split("\n")
        self.top = CodeUnit(self, "")
        self.units: list[CodeUnit] = []
        self.statement_at: dict[int, LogicalLine] = {}
        if len(content) <= MAX_SOURCE and (parsed := parse_cell(text)):
            self.units.append(self.top)
            self._read(parsed[1].body, self.top, None, "")
            self.top.lines = sorted({n for s in self.top.statements for n in self._top_level_lines(s)})

    def _read(self, nodes: list[Any], unit: CodeUnit, guard: LogicalLine | None, prefix: str) -> None:
        pending = [(node, unit, guard, prefix) for node in reversed(nodes)]
        before: dict[ast.AST, ast.AST] = {}
        made: dict[ast.AST | None, LogicalLine] = {}
        while pending:  # a long chain of `elif` nests too deeply for recursion
            node, unit, guard, prefix = pending.pop()
            inner = [each for name in _BODIES for each in getattr(node, name, ())]
            for block in (getattr(node, name, ()) for name in ("body", "orelse", "finalbody")):
                before |= {later: earlier for earlier, later in pairwise(filter(_has_code, block))}
            if unit is self.top and isinstance(node, _FUNCTIONS):
                unit, guard = self._add_function(node, prefix), None
            elif unit is self.top and isinstance(node, ast.ClassDef):
                prefix += f"{node.name}."
            elif _has_code(node):
                first = _first_line(node)
                last = max(first, _first_line(inner[0]) - 1) if inner else node.end_lineno
                while last > first and self.lines[last - 1].strip()[:1] in ("", "#"):
                    last -= 1
                guard = made[node] = LogicalLine(unit, first, last, node, guard, made.get(before.get(node)))
                if first not in self.statement_at:  # `if x: return` is one line, and reports as one
                    unit.statements.append(guard)
                for number in range(first, last + 1):
                    self.statement_at.setdefault(number, guard)
            pending += [(each, unit, guard, prefix) for each in reversed(inner)]

    def _add_function(self, node: Any, prefix: str) -> CodeUnit:
        start = node.body[0]
        has_docstring = ast.get_docstring(node, clean=False) is not None and start.lineno > node.lineno
        docstring = range(start.lineno, start.end_lineno + 1) if has_docstring else ()
        lines = [
            number for number in range(_first_line(node), node.end_lineno + 1) if number not in docstring
        ]
        self.units.append(CodeUnit(self, prefix + node.name, lines))
        return self.units[-1]

    def _top_level_lines(self, statement: LogicalLine) -> Iterator[int]:
        yield from range(statement.first, statement.last + 1)
        if self.lines[statement.first - 2].strip() in ("else:", "finally:") and statement.first > 1:
            yield statement.first - 1


def _first_line(node: Any) -> int:
    starts = [node.pattern] if isinstance(node, ast.match_case) else [node]
    return int(min(each.lineno for each in (*starts, *getattr(node, "decorator_list", ()))))


def _has_code(node: ast.AST) -> bool:
    if isinstance(node, ast.Expr):
        return not isinstance(node.value, ast.Constant)
    if isinstance(node, ast.AnnAssign):
        return node.value is not None
    return not isinstance(node, ast.Global | ast.Nonlocal)


@lru_cache(maxsize=256)  # the same for every submission
def _skeleton_units(file: str, blank: bytes) -> list[CodeUnit]:
    return [unit for name, text in python_texts(file, blank).items() for unit in Source(name, text).units]


class Outline:
    """The student's files, each parsed when it is first needed, beside the skeleton that they began as."""

    def __init__(
        self, files: Mapping[str, bytes], blanks: Mapping[str, bytes], cell_tasks: Mapping[str, Iterable[str]]
    ) -> None:
        """`cell_tasks` has the tasks that each cell of a notebook answers."""
        self.files, self.cell_tasks = files, cell_tasks
        self._sources: dict[str, Source] = {}
        self._given: set[str] = set()
        self._stubs: dict[tuple[str, str], list[str]] = defaultdict(list)  # tasks, by file and function
        for unit in (unit for file, blank in blanks.items() for unit in _skeleton_units(file, blank)):
            for tasks in (stubs := _STUB.findall(unit.text)):
                self._stubs[unit.source.file, unit.name] += tasks.split(", ")
            if not stubs:
                self._given.add(unit.text)

    def source(self, file: str) -> Source | None:
        if file not in self._sources and file in self.files:
            self._sources[file] = Source(file, self.files[file])
        return self._sources.get(file)

    @cached_property
    def size(self) -> int:
        """The number of lines in the submission."""
        return sum(len(text.splitlines()) for text in self.files.values())

    @cached_property
    def functions(self) -> int:
        """No fewer than the number of its units."""
        return sum(text.count(b"def") + 1 for text in self.files.values())

    def statement(self, file: str, line: int) -> LogicalLine | None:
        source = self.source(file)
        return source.statement_at.get(line) if source else None

    def statements_in(self, report: str) -> list[LogicalLine]:
        """Those that a worker's report names, in order. It may say anything, so the rest is passed over."""
        found = (self.statement(file.replace("\\", "/"), int(line)) for line, file in _HIT.findall(report))
        return list(dict.fromkeys(filter(None, found)))

    def is_own(self, unit: CodeUnit) -> bool:
        """Whether the student wrote or changed it."""
        return unit.text not in self._given

    def tasks_of(self, unit: CodeUnit) -> list[str]:
        """The tasks that it answers. A helper answers none."""
        file = unit.source.file
        return [*self.cell_tasks[file]] if file in self.cell_tasks else self._stubs.get((file, unit.name), [])

    def answers_to(self, task: str) -> list[CodeUnit]:
        files = [file for file, tasks in self.cell_tasks.items() if task in tasks]
        files += [file for (file, _), tasks in self._stubs.items() if task in tasks]
        units = (unit for source in map(self.source, dict.fromkeys(files)) if source for unit in source.units)
        return [unit for unit in units if unit.lines and task in self.tasks_of(unit)]

    def constants_of(self, unit: CodeUnit) -> list[LogicalLine]:
        """The assignments, outside any function, to the names that a function uses, and to those they use."""
        found: list[LogicalLine] = []
        used = None
        for each in reversed(unit.source.top.statements if unit.name else []):
            if not each.guard and isinstance(each.node, ast.Assign | ast.AnnAssign):
                used = used or {name for statement in unit.statements for name in _names(statement, ast.Load)}
                if _names(each, ast.Store) & used:
                    found.insert(0, each)
                    used |= _names(each, ast.Load)
        return found


def _names(statement: LogicalLine, use: type[ast.expr_context]) -> set[str]:
    nodes = (node for node in statement.parts if isinstance(node, ast.Name | ast.Attribute))
    return {node.id if isinstance(node, ast.Name) else node.attr for node in nodes if type(node.ctx) is use}
