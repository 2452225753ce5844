"""What is left of code when its names, comments, layout and order are taken away.

A *shape* is the hash of a piece of syntax tree in which the author's own names are all alike. A
statement's *traits* are its shape, the shapes of its larger expressions, and its shape paired with that
of the block around it and with those of the statements that set its variables. None depends on position.
"""

import ast
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ..runtime.code import python_texts
from ..runtime.notebooks.cells import DamagedNotebook

MAX_BYTES = 1_000_000  # of Python in one submission
TOP_LEVEL = "top level"

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_BLOCKS = {"body", "orelse", "finalbody", "handlers", "cases"}
_COMPOUND = (ast.stmt, ast.ExceptHandler, ast.match_case)
_NO_LOGIC = (ast.Import, ast.ImportFrom, ast.Pass, ast.Global, ast.Nonlocal)
_UNORDERED = (ast.Add, ast.Mult, ast.Eq, ast.NotEq)
_IGNORED_FIELDS = {"ctx", "annotation", "returns", "type_params", "simple"}
_OWN_NAME, _PROSE = hash("own name"), hash("prose")


@dataclass
class Statement:
    """A simple statement, or the head of a compound one."""

    lines: range
    shape: int
    traits: list[int]


@dataclass
class Unit:
    """A function or method, or all of a file that lies outside them."""

    file: str
    name: str
    source: list[str]  # the whole file's lines
    lines: list[int] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)

    def traits(self) -> list[int]:
        return [trait for statement in self.statements for trait in statement.traits]


@dataclass
class Code:
    units: list[Unit] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # what could not be compared, and why

    def traits(self) -> dict[int, None]:
        """An ordered set, so that sums over it come out the same on every run."""
        return dict.fromkeys(trait for unit in self.units for trait in unit.traits())


def read_shapes(submission: Mapping[str, bytes]) -> Code:
    """Reduce a submission's Python files and notebooks. They are parsed, never run."""
    code, parsed, room = Code(), [], MAX_BYTES
    files: dict[str, bytes] = {}
    for name, content in submission.items():
        try:
            files |= python_texts(name, content)
        except DamagedNotebook as why:
            code.unread.append(f"{name}: {why}")
    for name in sorted(files, key=lambda n: (len(files[n]), n)):
        room -= len(files[name])
        if room < 0:
            code.unread.append(f"{name}: past the limit of {MAX_BYTES:,} bytes of Python")
            continue
        source = re.split(r"\r\n?|\n", files[name].decode("utf-8-sig", "replace"))
        parsed.append((name, source, _parse_what_parses(name, source, code.unread)))
    shaper = _Shaper([node for _, _, body in parsed for node in body])
    for name, source, body in parsed:
        top = Unit(name, TOP_LEVEL, source)
        code.units.append(top)
        for node in body:
            try:
                shaper.add_outer(node, top, code.units)
            except RecursionError:
                code.unread.append(f"{name}, line {node.lineno}: nested too deeply")
    return code


def _parse(source: list[str]) -> list[ast.stmt] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse("\n".join(source)).body
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None


def _parse_what_parses(name: str, source: list[str], unread: list[str]) -> list[ast.stmt]:
    """A syntax error hides only the top-level function or class that it is in."""
    if (whole := _parse(source)) is not None:
        return whole
    starts = sorted({0, *(n for n, line in enumerate(source) if line.startswith(("def ", "class ")))})
    body: list[ast.stmt] = []
    for start, end in zip(starts, [*starts[1:], len(source)], strict=True):
        part = _parse(source[start:end])
        if part is None:
            unread.append(f"{name}, lines {start + 1} to {end}: not valid Python")
        body += [ast.increment_lineno(node, start) for node in part or []]
    return body


def _inner_statements(node: ast.AST) -> Iterator[ast.AST]:
    for name in node._fields:
        if name in _BLOCKS:
            yield from getattr(node, name)


class _Shaper:
    """Hashes one submission's syntax. Library names count; names that the author chose do not."""

    def __init__(self, body: list[ast.stmt]) -> None:
        self.variables: set[str] = set()
        self.members: set[str] = set()
        self.imported: dict[str, str] = {}
        self.found: list[int] = []  # of the statement in hand: the shapes of its larger expressions,
        self.reads: list[str] = []  # the variables that it reads,
        self.writes: list[str] = []  # those that it sets,
        self.last_line = 0  # and where it ends
        for node in ast.walk(ast.Module(body, [])):
            if isinstance(node, ast.Name):
                if isinstance(node.ctx, ast.Store):
                    self.variables.add(node.id)
            elif isinstance(node, ast.Attribute):
                if isinstance(node.ctx, ast.Store):
                    self.members.add(node.attr)
            elif isinstance(node, ast.arg):
                self.variables.add(node.arg)
            elif isinstance(node, (*_FUNCTIONS, ast.ClassDef, ast.ExceptHandler)):
                self.variables.add(node.name or "")
                self.members.add(node.name or "")
            elif isinstance(node, ast.alias):
                self.imported[node.asname or node.name] = node.name.rpartition(".")[2]

    def add_outer(self, node: ast.AST, top: Unit, units: list[Unit], prefix: str = "") -> None:
        """Give each function and method a unit of its own, and the rest to `top`."""
        assert isinstance(node, ast.stmt)
        if isinstance(node, ast.ClassDef):
            for inner in node.body:
                self.add_outer(inner, top, units, f"{prefix}{node.name}.")
            return
        unit = top
        if isinstance(node, _FUNCTIONS):
            unit = Unit(top.file, prefix + node.name, top.source)
            units.append(unit)
        before = len(unit.statements)
        self._add(node, unit, 0, {})
        if len(unit.statements) > before:
            unit.lines += range(node.lineno, (node.end_lineno or node.lineno) + 1)

    def _add(self, node: ast.AST, unit: Unit, around: int, set_by: dict[str, int]) -> None:
        if isinstance(node, _NO_LOGIC) or isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return
        first_line = (node.pattern if isinstance(node, ast.match_case) else node).lineno  # type: ignore[attr-defined]
        self.found, self.reads, self.writes, self.last_line = [], [], [], first_line
        shape = self._shape(node)
        flows = [hash((set_by[name], shape)) for name in self.reads if name in set_by]
        traits = [shape, hash(("in", around, shape)), *flows, *self.found]
        inner = list(_inner_statements(node))
        last_line = self.last_line if inner else getattr(node, "end_lineno", first_line)
        unit.statements.append(Statement(range(first_line, last_line + 1), shape, traits))
        set_by.update(dict.fromkeys(self.writes, shape))
        for statement in inner:
            self._add(statement, unit, shape, set_by)

    def _shape(self, node: object) -> int:
        """The common ways to respell an expression, such as `x += y` and `a > b`, get one shape."""
        match node:
            case ast.Name(name, use):
                if self.imported.get(name, name) in self.variables:
                    (self.writes if isinstance(use, ast.Store) else self.reads).append(name)
                    return _OWN_NAME
                return hash(self.imported.get(name, name))
            case ast.Constant(value):
                self.last_line = max(self.last_line, node.end_lineno or 0)
                return _PROSE if isinstance(value, str) and " " in value.strip() else hash(("is", value))
            case ast.Attribute(ast.Name(name), member) if name in self.imported:
                return _OWN_NAME if member in self.members else hash(member)
            case ast.Attribute(owner, member):
                return hash((self._shape(owner), _OWN_NAME if member in self.members else member))
            case list():
                return hash(tuple(map(self._shape, node)))
            case ast.Call(function, arguments, keywords):
                named = sorted(self._shape(keyword.value) for keyword in keywords)
                shape = hash(("call", self._shape(function), self._shape(arguments), *named))
            case ast.AugAssign(target, operator, value):
                return self._shape(ast.Assign([target], ast.BinOp(target, operator, value)))
            case ast.AnnAssign(target, _, ast.expr() as value):
                return self._shape(ast.Assign([target], value))
            case ast.Compare(left, [ast.Gt() | ast.GtE() as test], [right]):
                return self._shape(
                    ast.Compare(right, [ast.Lt() if type(test) is ast.Gt else ast.LtE()], [left])
                )
            case ast.BinOp(left, kind, right) | ast.Compare(left, [kind], [right]):
                sides = [self._shape(left), self._shape(right)]
                shape = hash((type(kind), *(sorted(sides) if isinstance(kind, _UNORDERED) else sides)))
            case ast.arg(name):
                self.writes.append(name)
                return _OWN_NAME
            case ast.AST():
                skipped = _IGNORED_FIELDS | _BLOCKS if isinstance(node, _COMPOUND) else _IGNORED_FIELDS
                parts = [
                    self._shape(getattr(node, name, None)) for name in node._fields if name not in skipped
                ]
                shape = hash((type(node), *parts))
            case _:
                return 0  # an absent part, or a name that is being defined
        if isinstance(node, ast.expr):
            self.found.append(shape)
            self.last_line = max(self.last_line, getattr(node, "end_lineno", 0) or 0)
        return shape
