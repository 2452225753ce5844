"""Reads an otter master notebook: each question becomes a task or a manual item, and each test a check."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from ...files import read_text
from ...runtime.errors import UserError
from .notebook import AdoptedNotebook, CellTest, as_id, indent_of, python_cells, region, written_region
from .otter_tests import points_of, read_test

TEXT_STUB = "_Type your answer here, replacing this text._"
_BOUNDARY = re.compile(r"#\s+(?:(begin|end)\s+(question|prompt|solution|tests)|assignment\s+config)", re.I)
_FENCE = re.compile(r"(?ms)^ *```otter *\n(.*?)^ *``` *$")
_IGNORED_CELL = re.compile(r"##?\s*ignore\s*(?:##)?", re.I)
_USES_OTTER = re.compile(
    r"(?:import otter|from otter\b.*|grader *= *otter\.Notebook\(.*\)|grader\.\w+\(.*\)) *"
)
_TARGETS = re.compile(r"\s*[\w.]+(?:\[[^=]*\])*(?:\s*,\s*[\w.]+(?:\[[^=]*\])*)*\s*=(?!=)")
# The settings that have no part in marking, or whose work fairmark does in its own way.
_KNOWN = """name requirements files autograder_files student_files tests generate seed config_file init_cell
    check_all_cell run_tests show_question_points strip_solutions_from_all_cells runs_on python_version
    overwrite_requirements""".split()  # noqa: SIM905


@dataclass
class _Question:
    name: str
    config: dict[str, Any]
    cells: list[tuple[str, dict[str, Any]]] = field(default_factory=list)  # each with the block it is in


def is_otter(cells: list[dict[str, Any]]) -> bool:
    markers = (_BOUNDARY.match(cell["source"]) for cell in _unfenced(cells) if cell["cell_type"] == "raw")
    return any(marker and (marker[2] or "").lower() == "question" for marker in markers)


def read_otter(path: Path) -> AdoptedNotebook:
    return _OtterMaster(path).convert()


def _unfenced(cells: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Where there are no raw cells, as in Colab, a fenced block in Markdown stands for one."""
    for cell in cells:
        parts = _FENCE.split(cell["source"]) if cell["cell_type"] == "markdown" else []
        if len(parts) <= 1:
            yield cell
            continue
        for number, part in enumerate(parts):
            if part.strip():
                kind = "raw" if number % 2 else "markdown"
                yield cell | {"cell_type": kind, "source": part.strip(), "id": None}


class _OtterMaster:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.notebook = AdoptedNotebook(path)
        self.config: dict[str, Any] = {}

    def convert(self) -> AdoptedNotebook:
        question, block = None, ""
        for cell in _unfenced(python_cells(self.path)):
            marker = _BOUNDARY.match(cell["source"]) if cell["cell_type"] == "raw" else None
            if _IGNORED_CELL.match(cell["source"]):
                continue
            if not marker:
                if question:
                    question.cells.append((block, cell))
                else:
                    self.notebook.add(cell, self._source(cell, []), editable=True)
                continue
            side, kind = (marker[1] or "").lower(), (marker[2] or "").lower()
            if not kind:
                self._configure(self._yaml(cell["source"]))
            elif (side, kind) == ("begin", "question") and not question:
                config = self._yaml(cell["source"])
                question = _Question(
                    as_id(config.get("name") or self._refuse("a question has no name")), config
                )
            elif (side, kind) == ("end", "question") and question and not block:
                self._add_question(question)
                question = None
            elif question and kind != "question" and block == ("" if side == "begin" else kind):
                block = kind if side == "begin" else ""
            else:
                self._refuse(f"`{marker[0]}` is out of place" + (f" in {question.name}" if question else ""))
        if question:
            self._refuse(f"{question.name} has no `# END QUESTION`")
        return self.notebook

    def _refuse(self, problem: str) -> str:
        raise UserError(f"{self.path}: {problem}")

    def _yaml(self, text: str) -> dict[str, Any]:
        try:
            return dict(yaml.safe_load(text) or {})
        except yaml.YAMLError, TypeError, ValueError:
            raise UserError(f"{self.path}: this is not a YAML mapping: {text[:200]}") from None

    def _configure(self, config: dict[str, Any]) -> None:
        folder, notebook = self.path.parent, self.notebook
        if name := config.get("config_file"):
            if (folder / name).is_file():
                config = self._yaml((folder / name).read_text("utf-8-sig")) | config
            else:
                notebook.notes.append(f"The config_file {name} is not there, so its settings were not read.")
        self.config = config
        notebook.files += [folder / name for name in config.get("files") or []]
        notebook.hidden_files += [folder / name for name in config.get("autograder_files") or []]
        listed = config.get("requirements") or []
        if isinstance(listed, str):
            listed = read_text(folder / listed).splitlines() if (folder / listed).is_file() else []
        notebook.requirements = [found[0] for line in listed if (found := re.match(r"\w[\w.-]*", str(line)))]
        if any(re.search(r"[=<>]", str(line)) for line in listed):
            notebook.notes.append("The versions in otter's requirements were not copied to requirements.txt.")
        if notebook.hidden_files:
            notebook.notes.append(
                "Only hidden tests can read the autograder_files; the notebook's cells cannot."
            )
        generate = config["generate"] if isinstance(config.get("generate"), dict) else {}
        seed = config.get("seed") or {}
        value = seed.get("autograder_value", generate.get("seed"))
        if value is not None:
            variable = seed.get("variable") or generate.get("seed_variable")
            everything = f"__import__('random').seed({value})\n__import__('numpy').random.seed({value})"
            notebook.before_each_cell = f"{variable} = {value}" if variable else everything
            notebook.notes.append("The seed is in `before_each_cell` in the rubric, which students can read.")
        unused = [key for key, on in config.items() if on and key not in _KNOWN]
        unused += [f"generate.{key}" for key in generate if key not in ("seed", "seed_variable")]
        if unused:
            notebook.notes.append(f"These settings of otter have no effect here: {', '.join(unused)}.")

    def _add_question(self, question: _Question) -> None:
        name, config, notebook = question.name, question.config, self.notebook
        tests = [cell for block, cell in question.cells if block == "tests" and cell["source"].strip()]
        item = f"{name}_manual" if tests else name
        written = [item] if config.get("manual") else []
        ids = [name] * bool(tests) + written
        has_prompt = any(block == "prompt" for block, _ in question.cells)
        needs_stub = bool(written) and not has_prompt
        for block, cell in question.cells:
            is_code, lines = cell["cell_type"] == "code", cell["source"].split("\n")
            if block == "solution" and cell["cell_type"] == "markdown":
                stub = TEXT_STUB if needs_stub else ""
                notebook.add(cell, "\n".join(written_region(lines, written if needs_stub else [], stub)))
                needs_stub = False
            elif block == "prompt" and (ids if is_code else written):
                empty = region([], ids, []) if is_code else written_region([], written, "")
                notebook.add(cell, "\n".join([*lines, *empty]))
            elif block != "tests":
                notebook.add(cell, self._source(cell, ids), editable=bool(block), is_answer=bool(block))
        if written:
            points = config.get("points")
            marks = points if isinstance(points, int | float) else 0
            notebook.manual.append({"id": item, "title": name, "marks": marks})
        if tests:
            self._add_tests(question, tests)

    def _add_tests(self, question: _Question, cells: list[dict[str, Any]]) -> None:
        name, notebook = question.name, self.notebook
        is_doctest = (self.config.get("tests") or {}).get("ok_format", True)
        try:
            cases = [read_test(cell, is_doctest) for cell in cells]
            points = points_of(question.config.get("points"), [case.points for case in cases])
        except (SyntaxError, ValueError, TypeError, yaml.YAMLError) as error:
            raise UserError(f"{self.path}: a test of {name} cannot be read: {error}") from None
        together, position = bool(question.config.get("all_or_nothing")), len(notebook.cells)
        tests = [
            CellTest(
                task=name,
                id=f"{name}_{number}",
                title=f"{name}, test {number}",
                source=case.source,
                after_cells=position,
                weight=0 if together else weight,
                hidden=case.hidden,
                hint="" if case.hidden else case.failure_message,
                output=case.output,
            )
            for number, (case, weight) in enumerate(zip(cases, points, strict=True), 1)
        ]
        if any(case.hidden and case.failure_message for case in cases):
            notebook.notes.append(
                f"A hidden test of {name} has a failure_message, which students would see. It was left out."
            )
        if together:
            every, hidden = [test.id for test in tests], any(test.hidden for test in tests)
            title = f"{name}, every test"
            tests.append(CellTest(name, f"{name}_all", title, "", position, hidden=hidden, requires=every))
        notebook.tests += tests
        notebook.tasks.append({"id": name, "title": name, "marks": round(sum(points), 6)})
        notebook.add({"cell_type": "code"}, f"# CHECK {name}")

    def _source(self, cell: dict[str, Any], ids: list[str]) -> str:
        """A cell with otter's ways of marking a solution as regions, and without its ignored lines."""
        if cell["cell_type"] != "code":
            return str(cell["source"])
        whole: list[str] = []
        lines = iter(cell["source"].split("\n"))
        for line in lines:
            indent, ending = indent_of(line), line.rstrip()
            if re.match(r"\s*#\s*BEGIN\s*IGNORE", line, re.I):
                self._until(lines, "# END IGNORE")
            elif begin := re.match(r"\s*# BEGIN SOLUTION( NO PROMPT)?", line):
                inside = [_unmarked(each) for each in self._until(lines, "# END SOLUTION")]
                whole += region(inside, ids, [] if begin[1] else [f"{indent}..."], indent)
            elif ending.endswith("# BEGIN PROMPT"):
                whole += region([], ids, self._until(lines, "# END PROMPT"), indent)
            elif ending.endswith(("# SOLUTION NO PROMPT", "# SEED")):
                whole += region([_unmarked(line)], [] if ending.endswith("SEED") else ids, [], indent)
            elif re.search(r"# ?SOLUTION", line):
                targets = _TARGETS.match(line)
                whole += region(
                    [_unmarked(line)], ids, [f"{targets[0]} ..." if targets else f"{indent}..."], indent
                )
            elif not (ending.endswith("# IGNORE") or _USES_OTTER.fullmatch(line)):
                whole.append(self._with_students_seed(line))
        return "\n".join(whole)

    def _until(self, lines: Iterator[str], ending: str) -> list[str]:
        taken: list[str] = []
        for line in lines:
            if line.rstrip().endswith(ending):
                return taken
            taken.append(line)
        raise UserError(f"{self.path}: a cell lacks its `{ending}`")

    def _with_students_seed(self, line: str) -> str:
        seed = self.config.get("seed") or {}
        found = seed.get("variable") and re.match(rf"\s*{re.escape(seed['variable'])}\s*=(?!=)", line)
        return f"{found[0]} {seed.get('student_value')}" if found else line


def _unmarked(line: str) -> str:
    return re.sub(r"\s*# ?(?:SOLUTION.*|SEED\s*)$", "", line)
