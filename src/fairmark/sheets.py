"""Reading sheets as people save them (CSV, text or a workbook), and writing CSV that is safe to open."""

import codecs
import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from itertools import islice
from pathlib import Path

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
    "heading_key",
    "parse_number",
    "parse_time",
    "read_sheet",
    "write_csv",
]

MAX_BYTES = 50 * 2**20
HEADER_WITHIN = 30  # rows that are not empty

Column = str | tuple[str, ...]  # its name, or the names that it may have, best first

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx and .ods files start, and .xls files
# What Excel saves text as: Unicode, or the code page of the language that Windows is set to.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"]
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

    def parse[Value](self, column: Column | int, parser: Callable[[str], Value]) -> Value:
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
    delimiter: str = ","
    bom: bool = False
    newline: str = "\n"
    is_utf16: bool = False
    header: list[str] = field(init=False)
    keys: list[str] = field(init=False)  # the `heading_key` of each column
    rows: list[Row] = field(init=False)  # those under the header that are not empty

    def __post_init__(self) -> None:
        self.header = self.lines[self.header_at]
        self.keys = self._own_keys = list(map(heading_key, self.header))
        below = islice(enumerate(self.lines, 1), self.header_at + 1, None)
        self.rows = [Row(self, n, cells) for n, cells in below if _width(cells) and cells != self.header]

    def column(self, column: Column) -> int | None:
        """Letter case, spacing and underscores in a header do not matter."""
        for name in _names(column):
            for keys in (self.keys, self._own_keys):
                if keys.count(heading_key(name)) > 1:
                    raise UserError(f"{self.path} has two columns named {name!r}; remove one")
                if heading_key(name) in keys:
                    return keys.index(heading_key(name))
        return None

    def rename(self, names: dict[int, str]) -> None:
        """Let these columns answer to these names too. The header's cells stay as they are."""
        new = {at: heading_key(name) for at, name in names.items()}
        self.keys = [new.get(at, "" if key in new.values() else key) for at, key in enumerate(self.keys)]

    def to_bytes(self, *, quote_all: bool = False) -> bytes:
        """The sheet as UTF-8 text, laid out as it came but for the cells that were set."""
        return _encode(self.lines, self.delimiter, self.newline, self.bom, quote_all)


def read_sheet(path: Path, *required: Column, ragged: bool = False) -> Sheet:
    """Read a sheet. Its header is the fullest row near the top that has the required columns.

    A row with more cells than the header is refused, unless `ragged` leaves that to the caller.
    """
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise UserError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB for a sheet")
    sheet = (_from_workbook if content.startswith(_WORKBOOK) else _from_text)(path, content, required)
    for row in sheet.rows:
        if _width(row.cells) > len(sheet.header) and not ragged:
            raise row.error(
                f"it has more cells than the header; put quotes round any that holds {sheet.delimiter!r}"
            )
    return sheet


def _from_workbook(path: Path, content: bytes, required: Sequence[Column]) -> Sheet:
    from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

    try:
        book = load_workbook(io.BytesIO(content))
        tabs = {
            tab.name: [
                list(map(_cell_text, cells))
                for cells in book.get_sheet_by_name(tab.name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
            ]
            for tab in book.sheets_metadata
            if tab.visible == SheetVisibleEnum.Visible
        }
    except CalamineError as error:
        raise UserError(f"{path} cannot be read as a workbook ({error}); save it as .xlsx or CSV") from None
    tops = [(name, at, cells) for name, lines in tabs.items() for at, cells in _top_rows(lines)]
    fitting = list(dict.fromkeys(name for name, _, cells in tops if not _lacking(cells, required)))
    if required and fitting[1:]:
        raise UserError(f"{path} has two sheets that could be meant, {fitting[0]!r} and {fitting[1]!r}")
    name, at = _find_header(path, tops, required)
    return Sheet(path, tabs[name], at)


def _cell_text(value: object) -> str:
    if isinstance(value, float):  # a spreadsheet shows 15 digits, and keeps whole numbers as floats
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    return value.isoformat() if isinstance(value, date) else str(value)


def _from_text(path: Path, content: bytes, required: Sequence[Column]) -> Sheet:
    from charset_normalizer import from_bytes

    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    if not readings:
        raise UserError(f'{path} is not text; save it as "CSV UTF-8"')
    # Valid Unicode is never anything else. Of code pages that read equally well, the commonest is taken.
    best = min(readings, key=lambda r: (r.encoding[:3] != "utf", r.chaos, _ENCODINGS.index(r.encoding)))
    text = str(best).lstrip("\ufeff")
    tops = [(each, at, cells) for each in ",;\t" for at, cells in _top_rows(_reader(text, each))]
    delimiter, at = _find_header(path, tops, required)
    lines: list[list[str]] = []
    try:
        for cells in _reader(text, delimiter, strict=True):
            lines.append(cells)
    except csv.Error as error:
        raise UserError(f"{path}, row {len(lines) + 1}: a quotation mark is out of place ({error})") from None
    newline = "\r\n" if "\r\n" in text else "\n"
    return Sheet(path, lines, at, delimiter, best.bom, newline, best.encoding == "utf_16")


def _find_header(
    path: Path, tops: list[tuple[str, int, list[str]]], required: Sequence[Column]
) -> tuple[str, int]:
    """Choose among rows, each given with its delimiter or its tab and with its place."""
    if not tops:
        raise UserError(f"{path} is empty")
    how, at, header = min(tops, key=lambda top: (len(_lacking(top[2], required)), -_filled(top[2])))
    if absent := _lacking(header, required):
        wanted = " or ".join(map(repr, _names(absent[0])[:4]))
        found = ", ".join(repr(cell[:40]) for cell in header[:12])
        raise UserError(f"{path} needs a column named {wanted}; row {at + 1} has {found}")
    return how, at


def _lacking(cells: list[str], required: Sequence[Column]) -> list[Column]:
    keys = set(map(heading_key, cells))
    return [column for column in required if keys.isdisjoint(map(heading_key, _names(column)))]


def _reader(text: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=strict)


def _top_rows(lines: Iterable[list[str]]) -> Iterator[tuple[int, list[str]]]:
    with suppress(csv.Error):
        yield from islice((row for row in enumerate(lines) if _width(row[1])), HEADER_WITHIN)


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _width(cells: list[str]) -> int:
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1].strip()), 0)


def _names(column: Column) -> tuple[str, ...]:
    return (column,) if isinstance(column, str) else column


@lru_cache(maxsize=4096)
def heading_key(name: str) -> str:
    """What is compared of a heading: not its letter case, spacing or underscores."""
    return re.sub(r"[\s_\ufeff]+", "", unicodedata.normalize("NFKC", name).casefold()).lstrip("'")


def as_text(text: str) -> str:
    """Put a quote before what a spreadsheet would run as a formula. Numbers stay numbers."""
    text = printable(text.replace("\r\n", "\n"))
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def write_csv(rows: Iterable[Sequence[object]], *, bom: bool = False) -> bytes:
    """UTF-8 with commas; None is an empty cell. Excel needs `bom` to show names outside ASCII."""
    safe = (["" if cell is None else as_text(str(cell)) for cell in row] for row in rows)
    return _encode(safe, ",", "\n", bom)


def _encode(
    rows: Iterable[Sequence[str]], delimiter: str, newline: str, bom: bool, quote_all: bool = False
) -> bytes:
    out = io.StringIO()
    # A spreadsheet set to split at semicolons must not find a formula in the middle of a cell.
    plain, quoted = (
        csv.writer(out, delimiter=delimiter, lineterminator=newline, quoting=quoting)
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    )
    for row in rows:
        is_risky = any(re.search(r"[,;\t]\s*[=+\-@]|\r", cell) for cell in row)
        (quoted if quote_all or is_risky else plain).writerow(row)
    return codecs.BOM_UTF8 * bom + out.getvalue().encode()


class Ids:
    """Finds a known id after a spreadsheet or a typist has changed its case or dropped its leading zeros."""

    def __init__(self, known: Iterable[str]) -> None:
        self.known = set(known)
        self._alike = defaultdict(list)
        for student in sorted(self.known):
            self._alike[self.loosely(student)].append(student)

    @staticmethod
    def loosely(text: str) -> str:
        text = unicodedata.normalize("NFC", text).strip().removeprefix("'").casefold()
        number = re.fullmatch(r"0*(\d+)(\.0+)?", text)
        return number[1] if number else text

    def find(self, text: str) -> str | None:
        """None if it is nobody's. Raises ValueError if it could be either of two."""
        if text in self.known:
            return text
        if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.I):
            raise ValueError(f"a spreadsheet has rounded the id {text!r}; format that column as text")
        alike = self._alike.get(self.loosely(text), [])
        if len(alike) > 1:
            raise ValueError(f"the id {text!r} could be {alike[0]!r} or {alike[1]!r}; write it exactly")
        return alike[0] if alike else None
