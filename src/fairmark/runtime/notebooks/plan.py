"""What to run of a handed-in notebook, in which order, and where each question ends."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from .cells import NotebookCell, cell_name, read_cells
from .matching import CellMatch, code_lines, is_untouched, keeps_all_of

# A cell that only runs checks: ours, or those of the otter release that a student may have started from.
_DOES_NOTHING = re.compile(
    r'check_task\("[^"]*"\)|importotter|grader(?:=otter\.Notebook|\.check|\.check_all|\.export)\([^()]*\)'
)
_IMPORT = re.compile(r"(?m)^(?:import [\w., ]+|from [\w.]+ import (?:[\w, *]+|\([\w\s,]*\)))(?= *(?:#|$))")


@dataclass
class CellStep:
    name: str  # as `cell_name` gives it
    source: str
    tasks: tuple[str, ...] = ()  # those that it helps to answer
    ran_cleanly: bool = False  # for the student, by its saved outputs
    checks_after: list[str] = field(default_factory=list)  # the tasks whose checks see the state it leaves


@dataclass
class NotebookPlan:
    file: str
    steps: list[CellStep]
    untouched: set[str]  # the tasks for which the student wrote nothing
    doubts: list[tuple[str, set[str]]]  # what was mended, and the tasks whose marks may depend on that
    moved: bool  # whether the skeleton's cells are in another order


@lru_cache(maxsize=16)
def skeleton_cells(blank: bytes) -> list[NotebookCell]:
    return read_cells(blank)


def plan_notebook(
    file: str, blank: bytes, content: bytes, *, whole: bool = False, skeleton_order: bool = False
) -> NotebookPlan:
    """Cells run in the student's order, up to the end of the last question unless `whole`.

    With `skeleton_order`, moved cells go back to their places.
    """
    return _Planner(file, CellMatch(skeleton_cells(blank), read_cells(content))).plan(whole, skeleton_order)


@dataclass
class _Block:
    """One of the skeleton's cells, as the student has it, and the cells that the student added below it."""

    original: NotebookCell | None
    cell: NotebookCell | None  # None if it was deleted
    added: list[NotebookCell]


class _Planner:
    def __init__(self, file: str, match: CellMatch) -> None:
        self.file, self.match = file, match
        self.ends = {task: cell.number for cell in match.skeleton for task in cell.checks}
        self.mended: list[tuple[str, int]] = []  # with the number of the skeleton's cell

    def plan(self, whole: bool, skeleton_order: bool) -> NotebookPlan:
        match = self.match
        blocks = [
            _Block(match.originals[cell.number], cell, match.added_after(cell))
            for cell in match.cells
            if cell.number in match.originals
        ]
        order = [
            block.original.number for block in blocks if block.original and block.original.kind == "code"
        ]
        if skeleton_order:
            blocks.sort(key=lambda block: block.original.number if block.original else 0)
        blocks.insert(0, _Block(None, None, match.added_after(NotebookCell(0, "", ""))))
        self._put_back_deleted(blocks)
        last_blocks = {task: self._last_block(task, blocks) for task in self.ends}
        steps = [CellStep(self.file, "")]
        for number, block in enumerate(
            blocks if whole else blocks[: max(last_blocks.values(), default=0) + 1]
        ):
            steps += self._steps(block)
            steps[-1].checks_after += [task for task, last in last_blocks.items() if last == number]
        doubts = [
            (text, {task for task, end in self.ends.items() if end > number}) for text, number in self.mended
        ]
        untouched = {task for task in self.ends if self._is_untouched(task, blocks, last_blocks[task])}
        return NotebookPlan(self.file, steps, untouched, doubts, order != sorted(order))

    def _put_back_deleted(self, blocks: list[_Block]) -> None:
        """A deleted cell goes back below the one above it. Of an answer cell, only the place does."""
        above = 0
        for original in self.match.skeleton:
            if original.number in self.match.found:
                above = next(n for n, block in enumerate(blocks) if block.original is original)
                continue
            block = _Block(original, None, [])
            # The student's own cells here may need the given code, unless they continue an answer.
            if not ((previous := blocks[above].original) and previous.answers):
                block.added, blocks[above].added = blocks[above].added, []
            blocks.insert(above := above + 1, block)
            if original.answers and original.kind == "code":
                text = f"{self.file} lacks the skeleton's cell {original.number}, which was for an answer."
                self.mended.append((text, original.number))

    def _last_block(self, task: str, blocks: list[_Block]) -> int:
        """A question runs from its first answer cell to the cell before its checks, wherever they are."""
        end = self.ends[task]
        start = next((cell.number for cell in self.match.skeleton if task in cell.answers), end - 1)
        own = [
            n
            for n, block in enumerate(blocks)
            if block.original and min(start, end - 1) <= block.original.number < end
        ]
        with_code = [n for n in own if (original := blocks[n].original) and original.kind == "code"]
        last = max(with_code or own, default=0)
        while last + 1 in own:
            last += 1
        return last

    def _is_untouched(self, task: str, blocks: list[_Block], last: int) -> bool:
        own = [n for n, block in enumerate(blocks) if block.original and task in block.original.answers]
        return bool(own) and not any(
            any(cell.kind == "code" and code_lines(cell.source) for cell in block.added)
            or (block.original and block.cell and not is_untouched(block.original, block.cell))
            for block in blocks[own[0] : last + 1]
        )

    def _steps(self, block: _Block) -> list[CellStep]:
        original, cell = block.original, block.cell
        tasks = original.answers if original else ()
        cells = [*([cell] if cell else []), *block.added]
        steps = [
            CellStep(cell_name(self.file, each.number), each.source, tasks, each.ran_cleanly)
            for each in cells
            if each.kind == "code"
        ]
        if original and original.kind == "code" and not tasks and code_lines(original.source):
            if cell is None and not self._was_merged(original):
                steps.insert(
                    0, CellStep(f"{self.file}, the skeleton's cell {original.number}", original.source)
                )
            elif cell and not original.editable and not keeps_all_of(original, cell):
                steps[:1] = self._restored(original, cell)
        return [step for step in steps if not all(map(_DOES_NOTHING.fullmatch, code_lines(step.source)))]

    def _was_merged(self, original: NotebookCell) -> bool:
        """Whether a deleted cell's code lives on in a neighbour, so that it must not run twice."""
        neighbours = (self.match.found.get(original.number + step) for step in (-1, 1))
        return any(cell and keeps_all_of(original, cell) for cell in neighbours)

    def _restored(self, original: NotebookCell, cell: NotebookCell) -> list[CellStep]:
        """The given code, and the imports that the student added to it."""
        name = cell_name(self.file, cell.number)
        self.mended.append((f"{name} is given code that was edited, so the original ran.", original.number))
        added = [line for line in _IMPORT.findall(cell.source) if line not in original.source.split("\n")]
        imports = [CellStep(f"{name}, import {n}", line) for n, line in enumerate(added[:50], 1)]
        return [*imports, CellStep(f"{name}, as given", original.source)]
