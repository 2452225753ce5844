"""What the converters for otter and nbgrader share: the notebook that they build, with its tests."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...course.notebooks import EDITABLE_TAG, read_notebook
from ...runtime.errors import UserError


@dataclass
class CellTest:
    task: str
    id: str
    title: str
    source: str
    after_cells: int  # how many of the notebook's cells have run when it does
    weight: float = 1
    hidden: bool = False
    hint: str = ""
    output: str | None = None  # what it must show, if it is a doctest
    is_cell: bool = False  # it shares the notebook's names, and its last value may be part marks
    requires: list[str] = field(default_factory=list)  # with no source, it passes when these do


@dataclass
class AdoptedNotebook:
    path: Path
    cells: list[dict[str, Any]] = field(default_factory=list)
    tasks: list[dict[str, Any]] = field(default_factory=list)  # as the rubric has them
    manual: list[dict[str, Any]] = field(default_factory=list)
    tests: list[CellTest] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # that students get
    hidden_files: list[Path] = field(default_factory=list)
    takes_named_files: bool = False  # whether its files are those beside it that it names
    requirements: list[str] = field(default_factory=list)  # the libraries that the original lists
    answer_cells: set[int] = field(default_factory=set)  # by position
    before_each_cell: str = ""

    def add(
        self, saved: dict[str, Any], source: str, *, editable: bool = False, is_answer: bool = False
    ) -> None:
        """A cell of the original with a new source. It keeps its id, which students' copies may have."""
        kind = saved["cell_type"]
        cell = {
            "cell_type": kind,
            "id": saved.get("id") or f"cell-{len(self.cells) + 1}",
            "metadata": {"tags": [EDITABLE_TAG]} if editable and kind == "code" else {},
            "source": source,
        }
        if kind == "code":
            cell |= {"execution_count": None, "outputs": []}
        elif saved.get("attachments"):
            cell["attachments"] = saved["attachments"]
        if is_answer or "# BEGIN SOLUTION" in source:
            self.answer_cells.add(len(self.cells))
        self.cells.append(cell)


def python_cells(path: Path) -> list[dict[str, Any]]:
    notebook = read_notebook(path, path.read_bytes())
    language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
    if not language.lower().startswith("python"):
        raise UserError(f"{path} is written in {language}, and fairmark marks only Python")
    return notebook["cells"]


def region(lines: list[str], ids: list[str], prompt: list[str], indent: str = "") -> list[str]:
    """Code between markers. Students get the lines of `prompt` in its place."""
    prompts = [f"# PROMPT {line}" if line else "# PROMPT " for line in prompt]
    if indent and all(line.startswith(indent) for line in prompt):
        prompts = [f"{indent}# PROMPT {line.removeprefix(indent)}" for line in prompt]
    begin = " ".join([f"{indent}# BEGIN SOLUTION", *ids])
    return [begin, *lines, *(prompts or [f"{indent}# PROMPT"]), f"{indent}# END SOLUTION"]


def written_region(lines: list[str], ids: list[str], prompt: str) -> list[str]:
    begin = " ".join(["<!-- BEGIN SOLUTION", *ids, "-->"])
    return [
        begin,
        *lines,
        f"<!-- PROMPT {prompt} -->" if prompt else "<!-- PROMPT -->",
        "<!-- END SOLUTION -->",
    ]


def indent_of(line: str) -> str:
    return line.removesuffix(line.lstrip())


def as_id(name: object) -> str:
    return re.sub(r"\s+", "_", str(name).strip())
