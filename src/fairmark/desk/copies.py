"""A marker's copy of a submission: the texts that can be edited, and how a copy differs from the original."""

import difflib
import json
from collections.abc import Mapping

from ..runtime.notebooks.cells import DamagedNotebook, cell_name, is_notebook, read_cells
from .viewers.code import source_encoding, source_text, split_lines

LARGEST_EDITED = 1_000_000  # characters in one file or cell
LONGEST_DIFF = 400  # lines


def editable_texts(file: str, content: bytes) -> dict[int, str]:
    """Each code cell by its number or, under 0, the whole of any other file."""
    if is_notebook(file):
        try:
            return {cell.number: cell.source for cell in read_cells(content) if cell.kind == "code"}
        except DamagedNotebook:
            pass
    return {0: source_text(content)}


def with_texts(file: str, content: bytes, texts: Mapping[int, str]) -> bytes:
    """The file with these in place of its `editable_texts`. If none differs, no byte does."""
    old = editable_texts(file, content)
    new = {number: texts.get(number, text).replace("\r\n", "\n") for number, text in old.items()}
    if new == old:
        return content
    if 0 in new:
        try:
            return new[0].encode(source_encoding(new[0].encode()))
        except UnicodeError, LookupError:  # the checks will report it, as they would for a student
            return new[0].encode(errors="replace")
    notebook = json.loads(content)
    for number, text in new.items():
        notebook["cells"][number - 1]["source"] = text.splitlines(keepends=True)
    return json.dumps(notebook, indent=1).encode()


def difference(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> str:
    """A unified diff of the code."""
    lines: list[str] = []
    for file in (name for name in {**before, **after} if before.get(name) != after.get(name)):
        old, new = (editable_texts(file, files[file]) if file in files else {} for files in (before, after))
        for number in sorted(old | new):
            name = cell_name(file, number) if number else file
            sides = (split_lines(each[number])[:10_000] if number in each else [] for each in (old, new))
            lines += difflib.unified_diff(next(sides), next(sides), name, name, n=2, lineterm="")
    more = [f"… and {len(lines) - LONGEST_DIFF:,} more lines"] * (len(lines) > LONGEST_DIFF)
    return "\n".join([line[:500] for line in lines[:LONGEST_DIFF]] + more)
