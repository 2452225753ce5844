"""Code as numbered lines, in colour, with those of the skeleton told from the student's own."""

import difflib
import io
import tokenize
from typing import NamedTuple

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from ...runtime.text import printable

MOST_LINES = 5_000
LONGEST_LINE = 2_000
MOST_COLOURED = 100_000  # characters
_LEXER, _FORMATTER = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)


class CodeLine(NamedTuple):
    number: int
    html: Markup
    is_given: bool  # it came with the skeleton


class CodeListing(NamedTuple):
    name: str  # of the file or the cell, as a comment on one of its lines names it
    lines: list[CodeLine]
    left_off: int  # lines past the limit


def source_encoding(content: bytes) -> str:
    try:
        return tokenize.detect_encoding(io.BytesIO(content).readline)[0]
    except SyntaxError:
        return "utf-8"


def source_text(content: bytes) -> str:
    """As Python reads it, with one kind of line ending."""
    try:
        text = content.decode(source_encoding(content), errors="replace")
    except LookupError, UnicodeError:  # the file names a codec that is not for text
        text = content.decode(errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def split_lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")


def listing(name: str, text: str, skeleton: str = "", *, is_python: bool = True) -> CodeListing:
    whole = split_lines(text)
    lines = [printable(line[:LONGEST_LINE]) + "…" * (len(line) > LONGEST_LINE) for line in whole[:MOST_LINES]]
    joined = "\n".join(lines) + "\n"
    if is_python and len(joined) <= MOST_COLOURED:
        html = [Markup(line) for line in highlight(joined, _LEXER, _FORMATTER).split("\n")]
    else:
        html = list(map(escape, lines))
    given = _given_lines(lines, split_lines(skeleton)) if skeleton else set()
    shown = [CodeLine(at + 1, html[at], at in given) for at in range(len(lines))]
    return CodeListing(name, shown, len(whole) - len(lines))


def _given_lines(lines: list[str], skeleton: list[str]) -> set[int]:
    """Lines count only in the skeleton's order, so that a student's own `return x` is not dimmed."""
    own, theirs = (
        [(at, line.rstrip()) for at, line in enumerate(each) if line.strip()] for each in (lines, skeleton)
    )
    matcher = difflib.SequenceMatcher(None, [line for _, line in theirs], [line for _, line in own])
    return {
        own[at][0] for _, start, size in matcher.get_matching_blocks() for at in range(start, start + size)
    }
