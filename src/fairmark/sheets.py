"""CSV files as spreadsheets and people save them, and CSV that is safe to open in a spreadsheet."""

import codecs
import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TypeVar

from .cells import day_comes_first, parse_number, parse_time
from .runtime.errors import UserError
from .runtime.text import printable

__all__ = [
    "Column",
    "Ids",
    "Row",
    "Sheet",
    "as_text",
    "day_comes_first",
    "parse_number",
    "parse_time",
    "read_sheet",
    "write_csv",
]

MAX_BYTES = 50 * 2**20
HEADER_WITHIN = 30  # rows that are not empty

Column = str | tuple[str, ...]  # its name, or the names that it may have, best first
Value = TypeVar("Value")

_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]|'*[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")


@dataclass(eq=False)
class Row:
    sheet: "Sheet" = field(repr=False)
    number: int  # as a spreadsheet counts them
    cells: list[str]

    def __getitem__(self, column: Column | int) -> str:
        """The cell's text, trimmed, less the quote that `as_text` adds. Empty if there is no such column."""
        at = column if isinstance(column, int) else self.sheet.column(column)
        text = self.cells[at].strip() if at is not None and at < len(self.cells) else ""
        return text[1:] if text.startswith("'") and _FORMULA.match(text) else text

    def __setitem__(self, column: Column | int, text: str) -> None:
        at = column if isinstance(column, int) else self.sheet.column(column)
        if at is None:
            raise KeyError(column)
        self.cells += [""] * (at + 1 - len(self.cells))
        self.cells[at] = as_text(text)

    def error(self, complaint: str) -> UserError:
        return UserError(printable(f"{self.sheet.path}, row {self.number}: {complaint}"))

    def parse(self, column: Column | int, parser: Callable[[str], Value]) -> Value:
        """A parser's ValueError becomes an error that names the file and the row."""
        try:
            return parser(self[column])
        except ValueError as error:
            raise self.error(str(error)) from None


@dataclass(eq=False)
class Sheet:
    path: Path
    lines: list[list[str]]  # every row as it was read; `header` and each row's `cells` are among them
    header_at: int
    delimiter: str
    bom: bool
    newline: str
    header: list[str] = field(init=False)
    rows: list[Row] = field(init=False)  # those under the header that are not empty

    def __post_init__(self) -> None:
        self.header = self.lines[self.header_at]
        below = islice(enumerate(self.lines, 1), self.header_at + 1, None)
        self.rows = [Row(self, n, cells) for n, cells in below if _width(cells) and cells != self.header]

    def column(self, column: Column) -> int | None:
        """Letter case, spacing and underscores in a header do not matter."""
        keys = [_key(cell) for cell in self.header]
        for name in _names(column):
            if keys.count(_key(name)) > 1:
                raise UserError(f"{self.path} has two columns named {name!r}; remove one")
            if _key(name) in keys:
                return keys.index(_key(name))
        return None

    def to_bytes(self) -> bytes:
        """The sheet as it came, but for the cells that were set."""
        return _encode(self.lines, self.delimiter, self.newline, self.bom)


def read_sheet(path: Path, *required: Column) -> Sheet:
    """Read a sheet. Its header is the fullest row near the top that has the required columns."""
    text = _read_text(path)
    bom, text = text.startswith("\ufeff"), text.lstrip("\ufeff")
    tops = [(delimiter, at, cells) for delimiter in ",;\t" for at, cells in _top_rows(text, delimiter)]
    if not tops:
        raise UserError(f"{path} is empty")

    def lacking(cells: list[str]) -> list[Column]:
        keys = set(map(_key, cells))
        return [column for column in required if keys.isdisjoint(map(_key, _names(column)))]

    delimiter, at, header = min(tops, key=lambda top: (len(lacking(top[2])), -sum(map(_has_text, top[2]))))
    if absent := lacking(header):
        wanted = " or ".join(map(repr, _names(absent[0])[:4]))
        found = ", ".join(repr(cell[:40]) for cell in header[:12])
        raise UserError(f"{path} needs a column named {wanted}; row {at + 1} has {found}")
    lines: list[list[str]] = []
    try:
        for cells in _reader(text, delimiter, strict=True):
            lines.append(cells)
    except csv.Error as error:
        raise UserError(f"{path}, row {len(lines) + 1}: a quotation mark is out of place ({error})") from None
    sheet = Sheet(path, lines, at, delimiter, bom, "\r\n" if "\r\n" in text else "\n")
    for row in sheet.rows:
        if _width(row.cells) > len(header):
            raise row.error(
                f"it has more cells than the header; put quotes round any that holds {delimiter!r}"
            )
    return sheet


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise UserError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB for a sheet")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError(f'{path} is a workbook; save it as "CSV UTF-8"')
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UserError(f'{path}, line {line}: the text is not UTF-8; save it as "CSV UTF-8"') from None


def _reader(text: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=strict)


def _top_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    with suppress(csv.Error):
        yield from islice(
            (row for row in enumerate(_reader(text, delimiter)) if _width(row[1])), HEADER_WITHIN
        )


def _has_text(cell: str) -> bool:
    return bool(cell.strip())


def _width(cells: list[str]) -> int:
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1].strip()), 0)


def _names(column: Column) -> tuple[str, ...]:
    return (column,) if isinstance(column, str) else column


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", name).casefold()).lstrip("'")


def as_text(text: str) -> str:
    """Put a quote before what a spreadsheet would run as a formula. Numbers stay numbers."""
    text = printable(text.replace("\r\n", "\n"))
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def write_csv(rows: Iterable[Sequence[object]], *, bom: bool = False) -> bytes:
    """UTF-8 with commas; None is an empty cell. Excel needs `bom` to show names outside ASCII."""
    safe = (["" if cell is None else as_text(str(cell)) for cell in row] for row in rows)
    return _encode(safe, ",", "\n", bom)


def _encode(rows: Iterable[Sequence[str]], delimiter: str, newline: str, bom: bool) -> bytes:
    out = io.StringIO()
    # A spreadsheet set to split at semicolons must not find a formula in the middle of a cell.
    plain, quoted = (
        csv.writer(out, delimiter=delimiter, lineterminator=newline, quoting=quoting)
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    )
    for row in rows:
        (quoted if any(re.search(r"[,;\t]\s*[=+\-@]|\r", cell) for cell in row) else plain).writerow(row)
    return codecs.BOM_UTF8 * bom + out.getvalue().encode()


class Ids:
    """Finds a known id after a spreadsheet or a typist has changed its case or dropped its leading zeros."""

    def __init__(self, known: Iterable[str]) -> None:
        self.known = set(known)
        self._alike = defaultdict(list)
        for student in sorted(self.known):
            self._alike[self._loosely(student)].append(student)

    @staticmethod
    def _loosely(text: str) -> str:
        text = unicodedata.normalize("NFC", text).strip().removeprefix("'").casefold()
        number = re.fullmatch(r"0*(\d+)(\.0+)?", text)
        return number[1] if number else text

    def find(self, text: str) -> str | None:
        """None if it is nobody's. Raises ValueError if it could be either of two."""
        if text in self.known:
            return text
        if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.I):
            raise ValueError(f"a spreadsheet has rounded the id {text!r}; format that column as text")
        alike = self._alike.get(self._loosely(text), [])
        if len(alike) > 1:
            raise ValueError(f"the id {text!r} could be {alike[0]!r} or {alike[1]!r}; write it exactly")
        return alike[0] if alike else None
