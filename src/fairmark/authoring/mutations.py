"""The small mistakes that can be made in a piece of Python."""

from collections.abc import Iterator, Mapping
from itertools import accumulate

import libcst as cst
import libcst.matchers as m
from libcst.helpers import get_full_name_for_node
from libcst.metadata import MetadataWrapper, ParentNodeProvider, PositionProvider

Splice = tuple[int, int, str]  # put this text in place of source[start:end]

OPERATORS: Mapping[type, tuple[str, ...]] = {
    cst.Add: ("-",),
    cst.Subtract: ("+",),
    cst.Multiply: ("/",),
    cst.Divide: ("*", "//"),
    cst.FloorDivide: ("/",),
    cst.Modulo: ("//",),
    cst.Power: ("*",),
    cst.MatrixMultiply: ("*",),
    cst.BitAnd: ("|",),
    cst.BitOr: ("&",),
    cst.AddAssign: ("-=", "="),
    cst.SubtractAssign: ("+=",),
    cst.MultiplyAssign: ("/=",),
    cst.DivideAssign: ("*=",),
    cst.LessThan: ("<=", ">"),
    cst.LessThanEqual: ("<", ">="),
    cst.GreaterThan: (">=", "<"),
    cst.GreaterThanEqual: (">", "<="),
    cst.Equal: ("!=",),
    cst.NotEqual: ("==",),
    cst.In: ("not in",),
    cst.NotIn: ("in",),
    cst.Is: ("is not",),
    cst.IsNot: ("is",),
    cst.And: ("or",),
    cst.Or: ("and",),
    cst.Break: ("continue",),
    cst.Continue: ("break",),
}
_PAIRS = [("min", "max"), ("argmin", "argmax"), ("minimum", "maximum"), ("any", "all"), ("lower", "upper")]
OPPOSITES = dict(_PAIRS) | {second: first for first, second in _PAIRS}
AXES = ("axis", "dim")
# Swapping these functions' arguments changes nothing, or cannot run.
UNSWAPPED = ("min", "max", "minimum", "maximum", "isinstance", "getattr", "hasattr", "open", "enumerate")
# Words and progress bars for people to read, which no handout fixes.
PROSE_KEYWORDS = ("help", "description", "metavar")
PROGRESS_BARS = ("tqdm", "trange")


def splices(source: str) -> Iterator[Splice]:
    """Every mutation of the source, in the order of the text."""
    tree = _Tree(source)
    yield from sorted({splice for node in tree.walk(tree.module) for splice in tree.mutate(node)})


def _called(call: cst.Call) -> str:
    return (get_full_name_for_node(call.func) or "").rpartition(".")[2]


class _Tree:
    def __init__(self, source: str) -> None:
        wrapper = MetadataWrapper(cst.parse_module(source), unsafe_skip_copy=True)
        self.source, self.module = source, wrapper.module
        self.positions = wrapper.resolve(PositionProvider)
        self.parents = wrapper.resolve(ParentNodeProvider)
        self.line_starts = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]

    def walk(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        if not self._has_no_behaviour(node):
            yield node
            for child in node.children:
                yield from self.walk(child)

    def _has_no_behaviour(self, node: cst.CSTNode) -> bool:
        match node, self.parents.get(node):
            case cst.Annotation() | cst.Import() | cst.ImportFrom() | cst.Expr(value=cst.SimpleString()), _:
                return True
            case cst.Arg(keyword=cst.Name(keyword)), cst.Call() as call:
                return keyword in PROSE_KEYWORDS or _called(call) in PROGRESS_BARS
            case cst.Arg(), cst.Call() as call:
                return isinstance(self.parents[call], cst.Raise)
        return False

    def span(self, node: cst.CSTNode) -> tuple[int, int]:
        start, end = self.positions[node].start, self.positions[node].end
        return self.line_starts[start.line - 1] + start.column, self.line_starts[end.line - 1] + end.column

    def text(self, node: cst.CSTNode) -> str:
        return self.source[slice(*self.span(node))]

    def mutate(self, node: cst.CSTNode) -> Iterator[Splice]:
        for text in self._replacements(node):
            yield *self.span(node), text
        match node:
            case cst.Call():
                yield from self._mutate_call(node)
            case cst.Slice():
                for bound in filter(None, (node.lower, node.upper)):
                    yield from self._off_by_one(bound)
            case cst.For(iter=items) | cst.CompFor(iter=items):
                listed = f"({self.text(items)})" if isinstance(items, cst.Tuple) else self.text(items)
                yield *self.span(items), f"list({listed})[:1]"
            case cst.If(test=test) | cst.IfExp(test=test) | cst.CompIf(test=test):
                if isinstance(test, cst.Name | cst.Attribute | cst.Call):  # others have an operator to change
                    yield *self.span(test), f"not {self.text(test)}"

    def _replacements(self, node: cst.CSTNode) -> tuple[str, ...]:
        match node:
            case cst.Integer():
                return () if self._is_axis(node) else (str(node.evaluated_value + 1),)
            case cst.Float():
                return (str(node.evaluated_value * 2 or 1.0),)
            case cst.Name("True" | "False"):
                return (str(node.value == "False"),)
            case cst.SimpleString():
                opening = len(node.prefix + node.quote)
                return (f"{node.value[:opening]}X{node.value[opening:]}",)
            case cst.FormattedStringText():
                return (f"X{node.value}",) if self._is_literal_text(node) else ()
            case cst.UnaryOperation(operator=cst.Not() | cst.Minus() | cst.BitInvert()):
                operand = self.text(node).removeprefix(self.text(node.operator).strip()).lstrip()
                return () if self._is_axis(node) else (operand,)
            case cst.Assign(targets=[cst.AssignTarget(target=cst.Name(name))]):
                return ("pass",) if self._is_rebound(node, name) else ()
            case cst.AnnAssign(target=cst.Attribute(), value=cst.BaseExpression()):
                return ("pass",)
            case cst.Expr() | cst.Assign() | cst.AugAssign() | cst.Return() | cst.Raise() | cst.Del():
                return ("pass",)
        return OPERATORS.get(type(node), ())

    def _mutate_call(self, call: cst.Call) -> Iterator[Splice]:
        name = _called(call)
        if name in OPPOSITES:
            end = self.span(call.func)[1]
            yield end - len(name), end, OPPOSITES[name]
        if name in ("strip", "lstrip", "rstrip") and isinstance(call.func, cst.Attribute):
            yield self.span(call.func.dot)[0], self.span(call)[1], ""
        if name == "sorted" and len(call.args) == 1:
            yield *self.span(call.func), "list"
        plain = [arg for arg in call.args if not arg.keyword and not arg.star]
        if name == "range" and plain:
            yield from self._off_by_one(plain[min(1, len(plain) - 1)].value)
        if len(plain) > 1 and name not in UNSWAPPED and not self._has_no_behaviour(plain[0]):
            (start, gap), (resume, end) = self.span(plain[0]), self.span(plain[1])
            yield start, end, self.source[resume:end] + self.source[gap:resume] + self.source[start:gap]
        for arg in call.args:
            if self._is_axis(arg.value):
                yield *self.span(arg.value), "1" if self.text(arg.value) == "0" else "0"

    def _off_by_one(self, bound: cst.CSTNode) -> Iterator[Splice]:
        if not isinstance(bound, cst.Integer):  # a literal is mutated as a constant
            yield *self.span(bound), f"{self.text(bound)} - 1"

    def _is_axis(self, node: cst.CSTNode) -> bool:
        parent = self.parents[node]
        if isinstance(parent, cst.UnaryOperation):
            return self._is_axis(parent)
        return isinstance(parent, cst.Arg) and parent.keyword is not None and parent.keyword.value in AXES

    def _is_literal_text(self, node: cst.FormattedStringText) -> bool:
        """In an f-string, as against in one of its format specifications."""
        return isinstance(self.parents[node], cst.FormattedString)

    def _is_rebound(self, node: cst.CSTNode, name: str) -> bool:
        """Dropping a name's only assignment is a NameError, which says nothing about the checks."""
        while not isinstance(node, cst.FunctionDef | cst.Module):
            node = self.parents[node]
        target = m.Name(name)
        return len(m.findall(node, m.AssignTarget(target) | m.Param(target) | m.For(target))) > 1
