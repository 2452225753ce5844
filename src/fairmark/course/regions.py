"""Finds the solution regions of a reference file, and makes its imports flat."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

import libcst as cst
from libcst.helpers import get_full_name_for_node
from libcst.metadata import MetadataWrapper, ParentNodeProvider, PositionProvider

from ..runtime.errors import UserError
from .markers import BEGIN, END, resembles_boundary
from .pieces import Piece

BOUNDARY_LINE = re.compile(r"^[ \t]*# (?:BEGIN|END) SOLUTION\b.*\n?", re.MULTILINE)


def cut(source: bytes, path: Path, task_ids: Collection[str], depth: int = 0) -> list[Piece]:
    """The file with flat imports, as pieces. A doubtful marker is an error: it could leak an answer.

    `depth` is the number of the students' packages that the file is in.
    """
    try:
        text = source.decode("utf-8-sig").replace("\r\n", "\n")
        compile(text, path, "exec", dont_inherit=True)
    except UnicodeDecodeError:
        raise UserError(f"{path}: save it as UTF-8") from None
    except SyntaxError as error:
        raise UserError(f"{path}:{error.lineno or 1}: {error.msg}") from None
    file = _File(path, text)
    regions = [file.region(begin, end, task_ids) for begin, end in file.boundaries()]
    texts = BOUNDARY_LINE.split(file.module.visit(_Flatten(file, depth)).code)
    pieces = [Piece(texts[0])]
    for region, inside, after in zip(regions, texts[1::2], texts[2::2], strict=True):
        pieces += [Piece(inside, region.stub, region.tasks, region.in_function), Piece(after)]
    return pieces


class _File:
    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.lines = text.split("\n")
        wrapper = MetadataWrapper(cst.parse_module(text), unsafe_skip_copy=True)
        self.module = wrapper.module
        self.positions = wrapper.resolve(PositionProvider)
        self.parents = wrapper.resolve(ParentNodeProvider)
        self.statements = [node for node in self.positions if isinstance(node, cst.BaseStatement)]

    def error(self, line: int, message: str) -> UserError:
        return UserError(f"{self.path}:{line}: {message}")

    def span(self, node: cst.CSTNode) -> tuple[int, int]:
        first = next(iter(getattr(node, "decorators", ())), node)
        return self.positions[first].start.line, self.positions[node].end.line

    def boundaries(self) -> Iterator[tuple[int, int]]:
        comments = {
            place.start.line: node.value.rstrip()
            for node, place in self.positions.items()
            if isinstance(node, cst.Comment)
        }
        begin = None
        for number, line in enumerate(self.lines, 1):
            comment = comments.get(number, "")
            if not comment and BOUNDARY_LINE.match(line):
                raise self.error(number, "this marker is inside a string")
            if comment != END and not BEGIN.fullmatch(comment):
                if resembles_boundary(comment):
                    raise self.error(number, f"{comment!r} is not `# BEGIN SOLUTION TASK` or `{END}`")
            elif line.strip() != comment:
                raise self.error(number, "a marker needs a line of its own")
            elif comment == END and begin is None:
                raise self.error(number, "END SOLUTION has no BEGIN SOLUTION")
            elif begin is None:
                begin = number
            elif comment == END:
                yield begin, number
                begin = None
            else:
                break
        if begin is not None:
            raise self.error(begin, "BEGIN SOLUTION has no END SOLUTION")

    def region(self, begin: int, end: int, task_ids: Collection[str]) -> Piece:
        """All but the text of the region between two marker lines."""
        tasks = tuple(self.lines[begin - 1].split()[3:])
        for task in tasks:
            if task not in task_ids:
                raise self.error(begin, f"no task {task!r} in the rubric; it has {', '.join(task_ids)}")
        inside = self._statements_between(begin, end)
        scope = block = self.parents[inside[0]]
        while not isinstance(scope, cst.FunctionDef | cst.ClassDef | cst.Module):
            scope = self.parents[scope]
        indent = self._indent(begin)
        if not isinstance(scope, cst.FunctionDef):
            emptied = (
                isinstance(block, cst.IndentedBlock) and block.body[-1] is inside[-1] and self._all_cut(block)
            )
            return Piece("", f"{indent}pass\n" if emptied else "", tasks)
        if not tasks:
            raise self.error(begin, "name the task, as in `# BEGIN SOLUTION 1`")
        message = f"Task {', '.join(tasks)}".replace("\\", "\\\\").replace('"', '\\"')
        return Piece("", f'{indent}raise NotImplementedError("{message}")\n', tasks, in_function=True)

    def _statements_between(self, begin: int, end: int) -> list[cst.BaseStatement]:
        """The outermost statements between two lines, which must be neighbours in one block."""
        starting = [node for node in self.statements if begin < self.span(node)[0] < end]
        if not starting:
            raise self.error(begin, "the markers must enclose at least one whole statement")
        block = self.parents[min(starting, key=lambda node: self.span(node)[0])]
        inside = sorted((node for node in starting if self.parents[node] is block), key=self.span)
        first, last = self.span(inside[0])[0], self.span(inside[-1])[1]
        margins = self.lines[begin : first - 1] + self.lines[last : end - 1]
        if (
            last > end
            or any(line.partition("#")[0].strip() for line in margins)
            or not self._indent(begin) == self._indent(first) == self._indent(end)
        ):
            raise self.error(
                begin, "the markers must enclose whole statements of one block, at their indentation"
            )
        return inside

    def _all_cut(self, block: cst.IndentedBlock) -> bool:
        pairs = list(self.boundaries())
        return all(any(begin < self.span(node)[0] < end for begin, end in pairs) for node in block.body)

    def _indent(self, number: int) -> str:
        line = self.lines[number - 1]
        return line.removesuffix(line.lstrip())


class _Flatten(cst.CSTTransformer):
    """`from .a import b` becomes `from a import b`, and `from . import a` becomes `import a`.

    Inside a package, a relative import changes only if it reaches up to the reference's own folder.
    """

    def __init__(self, file: _File, depth: int) -> None:
        self.file, self.depth = file, depth

    def visit_Import(self, node: cst.Import) -> None:
        for alias in node.names:
            self._refuse_outside(node, alias.evaluated_name)

    def leave_ImportFrom(self, original: cst.ImportFrom, updated: cst.ImportFrom) -> cst.BaseSmallStatement:
        name = get_full_name_for_node(original.module) if original.module else ""
        self._refuse_outside(original, "." * len(original.relative) + (name or ""))
        if len(updated.relative) <= self.depth:
            return updated
        if updated.module:
            return updated.with_changes(relative=())
        if isinstance(updated.names, cst.ImportStar):
            raise self.file.error(self.file.span(original)[0], "`from . import *` has no flat form")
        names = [alias.with_changes(comma=cst.MaybeSentinel.DEFAULT) for alias in updated.names]
        return cst.Import(names=names, semicolon=updated.semicolon)

    def _refuse_outside(self, node: cst.CSTNode, name: str) -> None:
        if name.startswith("." * (self.depth + 2)) or name.partition(".")[0] in ("assignments", "graders"):
            message = f"students will not have {name}; import this folder's files as `from .file import name`"
            raise self.file.error(self.file.span(node)[0], message)
