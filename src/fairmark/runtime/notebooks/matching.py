"""Finds which of a student's cells is which of the skeleton's, whatever was added, moved, copied or lost."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from .cells import NotebookCell

LEAST_LIKENESS = 0.5  # an edited version of a skeleton's cell keeps more than this share of its words
MOST_WORDS = 2_000  # of one cell, when two are compared


def code_lines(source: str) -> list[str]:
    """The lines that are not blank or comments, with no white space but their indentation."""
    found = re.findall(r"(?m)^([ \t]*)([^#\s].*)", source)
    return [indent + "".join(text.split()) for indent, text in found]


def keeps_all_of(original: NotebookCell, cell: NotebookCell) -> bool:
    """Whether `cell` has every line of the original's code, in order. It may have more."""
    lines = iter(code_lines(cell.source))
    return cell.kind == original.kind and all(line in lines for line in code_lines(original.source))


def is_untouched(original: NotebookCell, cell: NotebookCell) -> bool:
    if original.kind != "code":
        return original.source.split() == cell.source.split()
    return code_lines(original.source) == code_lines(cell.source)


class CellMatch:
    """`found` has the student's cell for each of the skeleton's that was found, by the latter's number."""

    def __init__(self, skeleton: Sequence[NotebookCell], cells: Sequence[NotebookCell]) -> None:
        self.skeleton, self.cells = skeleton, cells
        self.found: dict[int, NotebookCell] = {}
        self.originals: dict[int, NotebookCell] = {}  # the other way round
        self.spare: set[int] = set()  # blank answer cells, beside a copy that the student filled in
        self._match_by_id()
        self._match_by_text()
        self._match_in_gaps()

    def added_after(self, cell: NotebookCell) -> list[NotebookCell]:
        """The student's own cells that follow this one, up to the next of the skeleton's."""
        later = self.cells[cell.number :]
        end = next((n for n, each in enumerate(later) if each.number in self.originals), len(later))
        return [each for each in later[:end] if each.number not in self.spare]

    def _pair(self, original: NotebookCell, cell: NotebookCell) -> None:
        self.found[original.number], self.originals[cell.number] = cell, original

    def _is_free(self, cell: NotebookCell) -> bool:
        return cell.number not in self.originals and cell.number not in self.spare

    def _match_by_id(self) -> None:
        claims = _grouped(self.cells, lambda cell: cell.origin or cell.id)
        for original in self.skeleton:
            copies = [cell for cell in claims.get(original.id, []) if cell.kind == original.kind]
            if original.answers and original.kind != "code":
                copies = claims.get(original.id, [])  # a written answer may be in any kind of cell
            if len(copies) > 1 and original.answers:
                blank = [cell for cell in copies if is_untouched(original, cell)]
                if len(blank) < len(copies):
                    self.spare |= {cell.number for cell in blank}
                    copies = [cell for cell in copies if cell.number not in self.spare]
            elif len(copies) > 1:
                copies = [cell for cell in copies if keeps_all_of(original, cell)] or copies
            if copies:
                self._pair(original, min(copies, key=lambda cell: cell.id != original.id))

    def _match_by_text(self) -> None:
        """A text that several cells share, such as a bare placeholder, is left for its place to decide."""

        def text(cell: NotebookCell) -> str:
            return cell.kind + " ".join(cell.source.split())

        free = _grouped(filter(self._is_free, self.cells), text)
        for key, originals in _grouped(self.skeleton, text).items():
            if len(originals) == 1 and originals[0].number not in self.found and key in free:
                self._pair(originals[0], free[key][0])

    def _match_in_gaps(self) -> None:
        """Each run of cells that are still missing, with the free cells that lie where it should."""
        missing: list[NotebookCell] = []
        above = 0
        for original in (*self.skeleton, None):
            if original and original.number not in self.found:
                missing.append(original)
                continue
            if missing:
                later = self.cells[above:]
                end = next((n for n, each in enumerate(later) if each.number in self.originals), len(later))
                self._align(missing, [cell for cell in later[:end] if self._is_free(cell)])
            missing, above = [], self.found[original.number].number if original else 0

    def _align(self, originals: list[NotebookCell], cells: list[NotebookCell]) -> None:
        """The pairing in order that is most alike. An answer need not resemble its placeholder."""
        words = [_words(cell) for cell in cells]
        nothing: tuple[float, tuple[tuple[NotebookCell, NotebookCell], ...]] = (0, ())
        best = [nothing] * (len(cells) + 1)
        for original in originals:
            wanted, row = _words(original), [nothing]
            for n, cell in enumerate(cells):
                options = [row[n], best[n + 1]]
                likeness = (wanted & words[n]).total() / (wanted.total() or 1)
                if cell.kind == original.kind and (original.answers or likeness > LEAST_LIKENESS):
                    options.append((best[n][0] + likeness + 0.01, (*best[n][1], (original, cell))))
                row.append(max(options, key=lambda option: option[0]))
            best = row
        for original, cell in best[-1][1]:
            self._pair(original, cell)


def _words(cell: NotebookCell) -> Counter[str]:
    return Counter(re.findall(r"\w+", cell.source[: 20 * MOST_WORDS])[:MOST_WORDS])


def _grouped(
    cells: Iterable[NotebookCell], key: Callable[[NotebookCell], str]
) -> dict[str, list[NotebookCell]]:
    groups = defaultdict(list)
    for cell in cells:
        groups[key(cell)].append(cell)
    return groups
