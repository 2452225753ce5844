"""Writes a notebook's tests as checks, with what each needs of the cells above it."""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...course.markers import BEGIN, END
from ...runtime.judge.notebooks import module_name
from ...runtime.notebooks.cells import parse_cell
from ...runtime.worker.notebook import bound_by
from .hazards import must_be_confined
from .notebook import AdoptedNotebook, CellTest

HEADER = '''"""The tests of {0}, as they were written. Each is the text that follows the notebook's name."""

{1}from fairmark import check, run_cell_test
'''


@dataclass
class _Needs:
    setup: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    takes: list[str] = field(default_factory=list)
    sets: list[str] = field(default_factory=list)
    inside: bool = False


@dataclass
class _Binding:
    """Where a name was last set. Only a given import or function can be repeated in the judge."""

    order: int
    statement: ast.stmt
    text: str
    is_given: bool
    hidden_test: str = ""  # the source of the hidden test that set it, which the notebook does not have

    @property
    def is_repeatable(self) -> bool:
        return self.is_given and isinstance(self.statement, ast.Import | ast.ImportFrom | ast.FunctionDef)


def check_name(test_id: str) -> str:
    return re.sub(r"\W", "_", test_id, flags=re.ASCII)


class CheckWriter:
    def __init__(self, notebook: AdoptedNotebook, helpers: dict[str, str]) -> None:
        self.notebook = notebook
        self.helpers = helpers  # the text of the course's own modules, by name
        self.inside: list[str] = []  # the checks that must never run in the judge

    def file(self, hidden: bool) -> str:
        """Empty if there are no such tests."""
        checks = [self._check(test) for test in self.notebook.tests if test.hidden == hidden]
        imports = "from pathlib import Path\n\n" * bool(hidden and self.notebook.hidden_files)
        header = HEADER.format(re.sub(r'["\\]', "", self.notebook.path.name), imports)
        return "\n\n".join([header, *checks]) if checks else ""

    def _check(self, test: CellTest) -> str:
        name, marks = check_name(test.id), self._marks(test.task)
        options = [_literal(test.task)] + [f"weight={test.weight!r}"] * (test.weight != 1)
        options += [f"hint={_literal(test.hint)}"] * bool(test.hint)
        options += [f"requires={json.dumps(list(map(check_name, test.requires)))}"] * bool(test.requires)
        scores = test.is_cell and marks and _may_give_part_marks(test.source)
        head = f"@check({', '.join(options)})\ndef test_{name}(student{', marking' * bool(scores)}):\n"
        head += f"    {json.dumps(test.title, ensure_ascii=False)}\n"
        if not test.source:
            return head
        needs = self._needs(test)
        self.inside += [name] * needs.inside
        lines = ["student", _literal(module_name(self.notebook.path.name)), _literal(test.source)]
        lines += [f"output={_literal(test.output)}"] if test.output is not None else []
        lines += [f"setup={_literal('\n'.join(needs.setup))}"] * bool(needs.setup)
        for key in ("before", "takes", "sets"):
            lines += [f"{key}=[{', '.join(map(_literal, getattr(needs, key)))}]"] * bool(getattr(needs, key))
        lines += ['files=Path(__file__).with_name("files")'] * bool(
            test.hidden and self.notebook.hidden_files
        )
        call = "run_cell_test(\n" + "".join(f"        {line},\n" for line in lines) + "    )\n"
        if not scores:
            return f"{head}    {call}"
        reason = f'f"The test gave {{points:g}} of its {marks:g} points."'
        award = "    if points is not None and points >= 0:\n"
        award += f"        marking.award(points / {marks!r}, {reason})\n"
        return f"{head}    points = {call}{award}"

    def _marks(self, task: str) -> float:
        return next(each["marks"] for each in self.notebook.tasks if each["id"] == task)

    def _needs(self, test: CellTest) -> _Needs:
        parsed = parse_cell(test.source)
        if not parsed or parsed[0] != test.source:
            return _Needs(inside=True)  # it has magics, which only the worker can run
        bindings, needs = self._bindings(test), _Needs()
        needs.before = [each.source for each in self._changed_by(test, parsed[1], bindings)]
        trees = [parsed[1], *map(ast.parse, needs.before)]
        repeated = {each.order: each for name, each in bindings.items() if name[0] == "*" and each.is_given}
        seen = set(
            bound_by([each for each in parsed[1].body if isinstance(each, ast.Import | ast.ImportFrom)])
        )
        for tree in trees:  # it grows as helpers are found
            for name in sorted(_names_read(tree) & bindings.keys() - seen):
                seen.add(name)
                binding = bindings[name]
                if binding.is_repeatable:
                    repeated[binding.order] = binding
                    trees.append(ast.Module([binding.statement], []))
                elif not binding.hidden_test:
                    needs.takes.append(name)
                    needs.inside |= isinstance(binding.statement, ast.Import | ast.ImportFrom)
                elif binding.hidden_test not in needs.before:
                    needs.before.insert(0, binding.hidden_test)
                    trees.append(ast.parse(binding.hidden_test))
        needs.setup = [repeated[order].text for order in sorted(repeated)]
        needs.setup += [self.notebook.before_each_cell] * bool(self.notebook.before_each_cell)
        needs.inside |= must_be_confined(trees, self.helpers)
        if test.is_cell:
            changed = {
                n.id for n in ast.walk(parsed[1]) if isinstance(n, ast.Name) and type(n.ctx) is not ast.Load
            }
            needs.sets = sorted(changed & _read_by_answers(bindings))
        return needs

    def _bindings(self, test: CellTest) -> dict[str, _Binding]:
        hidden = {each.after_cells: each for each in self.notebook.tests if each.hidden and each.is_cell}
        bindings: dict[str, _Binding] = {}
        order = 0
        for number, cell in enumerate(self.notebook.cells[: test.after_cells]):
            sources = [(cell["source"], "")] if cell["cell_type"] == "code" else []
            if test.hidden and number in hidden:
                sources.append((hidden[number].source, hidden[number].source))
            for source, hidden_test in sources:
                for statement, text, in_region in _statements(source):
                    if hidden_test and text in cell["source"]:
                        continue
                    is_import = isinstance(statement, ast.Import | ast.ImportFrom)
                    is_given = not in_region and (is_import or number not in self.notebook.answer_cells)
                    is_given |= is_import and any(b.is_given and b.text == text for b in bindings.values())
                    binding = _Binding(order := order + 1, statement, text, is_given, hidden_test)
                    bindings |= {
                        f"*{text}" if name == "*" else name: binding for name in bound_by([statement])
                    }
        return bindings

    def _changed_by(self, test: CellTest, tree: ast.AST, bindings: dict[str, _Binding]) -> Iterator[CellTest]:
        """Otter runs a question's tests one after another, on the same objects."""
        objects = {
            name for name in _names_read(tree) if name in bindings and not bindings[name].is_repeatable
        }
        for earlier in self.notebook.tests[: self.notebook.tests.index(test)]:
            if (
                earlier.task == test.task
                and earlier.output is not None
                and (test.hidden or not earlier.hidden)
            ):
                body = ast.parse(earlier.source).body
                silent = body[:-1] if earlier.output else body
                if any(_has_effect(each) and objects & _names_read(each) for each in silent):
                    yield earlier


def _statements(source: str) -> Iterator[tuple[ast.stmt, str, bool]]:
    """A cell's top-level statements, each with its text and whether any of it is in a solution region."""
    if not (parsed := parse_cell(source)):
        return
    lines, hidden_lines, is_open = parsed[0].split("\n"), set(), False
    for number, line in enumerate(lines, 1):
        is_open = bool(BEGIN.fullmatch(line.strip())) or is_open and line.strip() != END
        hidden_lines |= {number} if is_open else set()
    for statement in parsed[1].body:
        first = min([statement.lineno, *(each.lineno for each in getattr(statement, "decorator_list", ()))])
        span = range(first, (statement.end_lineno or first) + 1)
        is_function = isinstance(statement, ast.FunctionDef)
        text = "\n".join(lines[first - 1 : span.stop - 1]) if is_function else ast.unparse(statement)
        yield statement, text, not hidden_lines.isdisjoint(span)


def _names_read(tree: ast.AST) -> set[str]:
    return {
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and type(node.ctx) is not ast.Store
    }


def _read_by_answers(bindings: dict[str, _Binding]) -> set[str]:
    """The globals that the functions and classes of the reference's answers use."""
    found = set()
    for binding in bindings.values():
        if not binding.is_repeatable and isinstance(
            node := binding.statement, ast.FunctionDef | ast.ClassDef
        ):
            own = {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)} | set(
                bound_by(node.body)
            )
            found |= _names_read(node) - own
    return found


def _has_effect(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Call)
    stores = (each for each in ast.walk(statement) if isinstance(each, ast.Attribute | ast.Subscript))
    return any(type(each.ctx) is not ast.Load for each in stores)


def _may_give_part_marks(source: str) -> bool:
    """nbgrader takes a number that ends the cell for its points."""
    last = (parse_cell(source) or ("", ast.Module([], [])))[1].body[-1:]
    return any(
        isinstance(each, ast.Expr) and not re.match(r"print\(|[\w.]*assert", ast.unparse(each))
        for each in last
    )


def _literal(text: str) -> str:
    """Several lines are shown as they are, wherever Python's quoting allows it."""
    if "\n" in text or '"' in text:
        for quotes in ("'''", '"""'):
            literal = f"r{quotes}{text}{quotes}"
            if quotes not in text and not text.endswith((quotes[0], "\\")) and "\r" not in text:
                return literal
    return json.dumps(text, ensure_ascii=False)
