"""Marks the solution regions of a Python file: from another tool's markers, from a starter, or everywhere."""

import ast
import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from ...course.markers import END, resembles_boundary

BEGIN = "# BEGIN SOLUTION"
_WHAT = r"(?:OF[ _]+)?(?:YOUR[ _]+|STUDENT[ _]+)?(?:SOLUTION|SOLN|CODE|ANSWER|ASSIGN\d)"
_BEGINS = re.compile(
    rf"(?i)\s*#\W*(?:(?:BEGIN|START)[ _-]*{_WHAT}|{_WHAT}[ _-]*(?:BEGINS?|STARTS?)\b|YOUR CODE HERE)"
)
_ENDS = re.compile(rf"(?i)\s*#\W*(?:END[ _-]*{_WHAT}|{_WHAT}[ _-]*ENDS?\b)")
_ONE_LINE = re.compile(r"(?<=\S)\s+#+ *SOLUTION\b.*")
_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef

Block = list[ast.stmt]
LineEdit = tuple[int, int, list[str]]  # the lines from one index up to another, and what takes their place


def _start(node: ast.stmt) -> int:
    return next(iter(getattr(node, "decorator_list", ())), node).lineno - 1


def _end(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno


def _indent(line: str) -> str:
    return line.removesuffix(line.lstrip())


def _blocks(node: ast.AST) -> list[Block]:
    """An `elif` counts as a further block of its `if`."""
    clauses = [*getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    blocks = [getattr(node, "body", []), *(clause.body for clause in clauses)]
    blocks += _blocks(_elif(node)) if _elif(node) else [getattr(node, "orelse", [])]
    return [block for block in (*blocks, getattr(node, "finalbody", [])) if block]


def _elif(node: ast.AST) -> ast.If:
    following = node.orelse[0] if isinstance(node, ast.If) and len(node.orelse) == 1 else None
    is_elif = isinstance(following, ast.If) and following.col_offset == getattr(node, "col_offset", 0)
    return following if is_elif else None  # type: ignore[return-value]


def _without_docstring(block: Block) -> Block:
    match block:
        case [ast.Expr(value=ast.Constant(value=str())), *rest]:
            return rest
    return block


def _one_statement_a_line(text: str) -> str:
    """`def f(): pass` becomes two lines, so that a region can be whole lines."""
    lines = text.split("\n")
    blocks = [
        block for node in ast.walk(ast.parse(text)) if isinstance(node, ast.stmt) for block in _blocks(node)
    ]
    for number, column in sorted(
        {(block[0].lineno - 1, block[0].col_offset) for block in blocks}, reverse=True
    ):
        head, rest = lines[number].encode()[:column].decode(), lines[number].encode()[column:].decode()
        if head.strip():
            lines[number : number + 1] = [head.rstrip(), f"{_indent(head)}    {rest}"]
    return "\n".join(lines)


def _region(lines: list[str], indent: str) -> list[str]:
    kept = [line for line in lines if not _is_boundary(line)]
    return [indent + BEGIN, *(_ONE_LINE.sub("", line) for line in kept), indent + END]


def _is_boundary(line: str) -> bool:
    return line.lstrip().startswith("#") and resembles_boundary(line)


def _edited(lines: list[str], edits: list[LineEdit]) -> str:
    result, done = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        result += [line for line in lines[done:start] if not _is_boundary(line)] + new
        done = max(done, end)
    return "\n".join(result + [line for line in lines[done:] if not _is_boundary(line)])


def has_markers(text: str) -> bool:
    return bool(_marked_spans(text.split("\n")))


def _marked_spans(lines: list[str]) -> list[tuple[int, int]]:
    """Raises ValueError, with the line's number, at a solution's marker that has no partner."""
    spans: list[tuple[int, int]] = []
    begin = None
    for number, line in enumerate([*lines, BEGIN]):
        if _ENDS.match(line):
            if begin is None and _is_boundary(line):
                raise ValueError(number + 1)
            spans += [] if begin is None else [(begin, number + 1)]
            begin = None
        elif _BEGINS.match(line):
            is_open = begin is not None and _is_boundary(lines[begin])
            if is_open and _is_boundary(line):
                raise ValueError((begin or 0) + 1)
            begin = begin if is_open else number
        elif begin is None and _ONE_LINE.search(line) and not line.lstrip().startswith("#"):
            spans.append((number, number + 1))
    return spans


def from_markers(text: str) -> str:
    """A region that holds part of a statement grows to hold all of it."""
    lines = (text := _one_statement_a_line(text)).split("\n")
    tree = ast.parse(text)
    regions: list[tuple[int, int, str]] = []
    for begin, end in _marked_spans(lines):
        code = [number for number in range(begin, end) if lines[number].strip()[:1] not in ("", "#")]
        if code and (inside := _covering(tree.body, code[0], code[-1])):
            span = (
                min(begin, _start(inside[0])),
                max(end, _end(inside[-1])),
                _indent(lines[_start(inside[0])]),
            )
            while regions and regions[-1][1] > span[0]:
                earlier = regions.pop()
                span = min(earlier[0], span[0]), max(earlier[1], span[1]), min(earlier[2], span[2], key=len)
            regions.append(span)
    return _edited(lines, [(start, end, _region(lines[start:end], indent)) for start, end, indent in regions])


def _covering(block: Block, first: int, last: int) -> Block:
    """The fewest neighbouring statements that hold these lines."""
    touched = [node for node in block if _start(node) <= last and _end(node) > first]
    for inner in _blocks(touched[0]) if len(touched) == 1 else ():
        if _start(inner[0]) <= first and _end(inner[-1]) > last:
            return _covering(inner, first, last)
    return touched


def every_function(text: str) -> str:
    lines = (text := _one_statement_a_line(text)).split("\n")
    bodies = [_without_docstring(node.body) for _, node in functions(ast.parse(text).body)]
    heads = [node.body[0] for _, node in functions(ast.parse(text).body)]
    edits = []
    for head, body in zip(heads, bodies, strict=True):
        if body:
            start = _start(body[0])
            while start > (_end(head) if _start(head) != _start(body[0]) else 0) and _is_remark(
                lines[start - 1]
            ):
                start -= 1
            edits.append(
                (
                    start,
                    _end(body[-1]),
                    _region(lines[start : _end(body[-1])], _indent(lines[_start(body[0])])),
                )
            )
    return _edited(lines, edits)


def _is_remark(line: str) -> bool:
    return line.strip()[:1] in ("", "#")


def whole_file(text: str) -> str:
    return "\n".join([*_region(text.rstrip().split("\n"), ""), ""]) if ast.parse(text).body else text


def functions(block: Block, prefix: str = "") -> Iterator[tuple[str, ast.FunctionDef | ast.AsyncFunctionDef]]:
    """The functions and methods that are not inside another function, by their qualified names."""
    for node in block:
        if isinstance(node, _FUNCTIONS):
            yield prefix + node.name, node
        else:
            for inner in _blocks(node):
                yield from functions(
                    inner, f"{prefix}{node.name}." if isinstance(node, ast.ClassDef) else prefix
                )


def from_starter(solution: str, starter: str) -> str:
    """The starter's own text, with a region for each run of statements that only the solution has.

    Nothing of the solution stands outside a region, not even a comment, but for a changed signature.
    """
    solution, starter = _one_statement_a_line(solution), _one_statement_a_line(_mended(starter))
    merge = _StarterMerge(solution.split("\n"), starter.split("\n"))
    merge.blocks(ast.parse(solution).body, ast.parse(starter).body, in_function=False)
    return _edited(merge.given, merge.edits)


def _mended(starter: str) -> str:
    """A starter may have gaps that do not compile, such as `total = ` or a loop with no body."""
    lines = starter.split("\n")
    for _ in range(len(lines)):
        try:
            ast.parse("\n".join(lines))
            break
        except SyntaxError as error:
            number = min(error.lineno or 1, len(lines)) - 1
            if header := re.search(r"expected an indented block .* on line (\d+)", error.msg):
                after = next(
                    n
                    for n in range(int(header[1]), len(lines) + 1)
                    if lines[n - 1].split("#")[0].rstrip().endswith(":")
                )
                while after < len(lines) and lines[after].lstrip().startswith("#"):
                    after += 1
                lines.insert(after, f"{_indent(lines[int(header[1]) - 1])}    pass")
            else:
                is_header = lines[number].split("#")[0].rstrip().endswith(":")
                lines[number] = _indent(lines[number]) + ("if ...:" if is_header else "pass")
    return "\n".join(lines)


class _StarterMerge:
    def __init__(self, solved: list[str], given: list[str]) -> None:
        self.solved, self.given = solved, given
        self.edits: list[LineEdit] = []

    def blocks(self, solved: Block, whole: Block, in_function: bool) -> None:
        solved, given = _without_docstring(solved), _without_docstring(whole)
        order = {_key(node): place for place, node in enumerate(given) if isinstance(node, _DEFINITIONS)}
        paired = iter(sorted((n for n in solved if _key(n) in order), key=lambda node: order[_key(node)]))
        solved = [next(paired) if _key(node) in order else node for node in solved]
        indent = _indent(self.given[_start(whole[0])]) if whole else ""
        matcher = SequenceMatcher(None, [*map(_key, given)], [*map(_key, solved)], autojunk=False)
        for kind, a, b, c, d in matcher.get_opcodes() if solved else ():
            if kind == "equal":
                for own, other in zip(solved[c:d], given[a:b], strict=True):
                    self._statements(own, other, in_function)
                continue
            # Outside a function there is no placeholder, so the starter's `answer = None` stays.
            stays = ast.Import | ast.ImportFrom | ast.Assign | ast.AnnAssign | _DEFINITIONS
            gone = [node for node in given[a:b] if in_function or not isinstance(node, stays)]
            self.edits += [(_start(node), _end(node), []) for node in gone]
            if c < d:
                at = self._place(whole, len(whole) - len(given) + b, indent, a == b and in_function)
                self.edits.append((at, at, _region(self._lines(solved[c:d], indent), indent)))

    def _place(self, block: Block, index: int, indent: str, after_remarks: bool) -> int:
        """Where new lines go, before the statement at `index`: after any "your code here"."""
        if not index:
            return _start(block[0]) if block else len(self.given) - 1
        at = _end(block[index - 1])
        while after_remarks and at < len(self.given) and self.given[at].startswith(f"{indent}#"):
            at += 1
        return at

    def _lines(self, nodes: Block, indent: str) -> list[str]:
        own = _indent(self.solved[_start(nodes[0])])
        lines: list[str] = []
        for before, node in zip([None, *nodes], nodes, strict=False):
            gap = self.solved[_end(before) : _start(node)] if before else []
            is_same_line = before and _end(before) > _start(node) >= _start(before)
            lines += gap if all(map(_is_remark, gap)) else []
            lines += self.solved[_end(before) if before and is_same_line else _start(node) : _end(node)]
        return lines if own == indent else [indent + line.removeprefix(own) if line else "" for line in lines]

    def _statements(self, solved: ast.stmt, given: ast.stmt, in_function: bool) -> None:
        if isinstance(solved, _DEFINITIONS) and _signature(solved) != _signature(given):
            own, indent = (
                _indent(lines[_start(n)]) for lines, n in ((self.solved, solved), (self.given, given))
            )
            header = [
                indent + line.removeprefix(own) for line in self.solved[slice(*_header(solved, self.solved))]
            ]
            self.edits.append((*_header(given, self.given), header))
        for own_block, other in zip(_blocks(solved), _blocks(given), strict=True):
            self.blocks(own_block, other, in_function or isinstance(solved, _FUNCTIONS))


def _header(node: ast.stmt, lines: list[str]) -> tuple[int, int]:
    end = _start(_blocks(node)[0][0])
    while _is_remark(lines[end - 1]):
        end -= 1
    return _start(node), end


def _signature(node: ast.stmt) -> list[str]:
    """Less its annotations."""
    parts = [*getattr(node, "decorator_list", ()), *getattr(node, "bases", ())]
    if isinstance(node, _FUNCTIONS):
        parts += [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        parts += [ast.Name(each.arg) for each in ast.walk(node.args) if isinstance(each, ast.arg)]
    return [ast.unparse(part) for part in parts]


def _key(node: ast.stmt) -> str:
    """Statements with the same key are the same, but for what is in their blocks."""
    if isinstance(node, _DEFINITIONS):
        return f"{type(node).__name__} {node.name}"
    lines = ast.unparse(node).split("\n")
    is_nested = isinstance(node, ast.Match)
    return "\n".join(line for line in lines if is_nested or not line.startswith(" "))


def name_tasks(text: str, tasks_of: Callable[[str | None, list[str]], list[str]]) -> str:
    """Put tasks in each marker. `tasks_of` takes the function around a region, and those in it."""
    lines, found = text.split("\n"), list(functions(ast.parse(text).body))
    for begin in (number for number, line in enumerate(lines) if line.strip() == BEGIN):
        end = next(number for number in range(begin, len(lines)) if lines[number].strip() == END)
        around = next((name for name, node in found if node.lineno <= begin < _end(node)), None)
        inside = [name for name, node in found if begin < _start(node) < end]
        lines[begin] = " ".join([lines[begin], *tasks_of(around, inside)])
    return "\n".join(lines)
