"""An assignment's rubric.toml: the one home of its marks, limits and thresholds."""

import re
import tomllib
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from .errors import UserError
from .notebooks.cells import is_notebook

EXTRAS_MB = 500  # of all the files that a rubric's `extras` take from one submission

Amount = Annotated[float, msgspec.Meta(ge=0, le=1e9)]
Positive = Annotated[float, msgspec.Meta(gt=0, le=1e9)]


class Table(msgspec.Struct, forbid_unknown_fields=True):
    """A part of the rubric. A misspelt key is an error, not a default."""


class Task(Table):
    id: str
    title: str
    marks: Amount


class ManualItem(Table):
    id: str
    title: str
    marks: Amount
    guidance: str = ""


class Limits(Table):
    """The caps on one check. `import_seconds` is for one file's import, and `cell_seconds` for one cell."""

    cpu_seconds: Positive = 10
    import_seconds: Positive = 10
    cell_seconds: Positive = 30
    idle_seconds: Positive = 20
    memory_mb: Positive = 2048
    disk_mb: Positive = 256
    processes: Annotated[int, msgspec.Meta(ge=1)] = 16


class Late(Table):
    """`ceiling` lowers the obtainable mark by `per_day` marks; `percent` takes `per_day`% off."""

    policy: Literal["none", "zero", "ceiling", "percent"] = "none"
    per_day: Amount = 0
    max_days: Annotated[int, msgspec.Meta(ge=0)] | None = None


class CheckRule(Table):
    """The instructor's say over one check. A weight of 0 drops it."""

    weight: Amount | None = None
    cpu_seconds: Positive | None = None
    inside: bool = False  # an adopted test runs in the worker, beside the student's code


class DataDownload(Table):
    """A file or an archive whose contents go to `path` in a data folder."""

    path: Annotated[str, msgspec.Meta(pattern=r"^\w[\w.-]*(/\w[\w.-]*)*$")]
    url: str
    sha256: str


class DataFolder(Table):
    """A folder in which a library looks for its data, and which students' code may read."""

    name: Annotated[str, msgspec.Meta(pattern=r"^\w+$")]
    variable: str  # the environment variable that tells the library where it is
    search_path: bool = False  # whether the variable takes several folders
    paths: list[str] = []  # where the library keeps it by default; `~` and `*` are expanded
    downloads: list[DataDownload] = []


class Rubric(Table):
    title: str
    tasks: list[Task]
    files: list[str] = []
    programs: list[str] = []
    provided: list[str] = []
    solution_only: list[str] = []
    extras: list[str] = []
    report: str = ""
    requires: list[str] | None = None
    python: str = ""
    data_folders: list[DataFolder] = []
    models: list[str] = []
    preload: list[str] = []
    warm_up: str = ""
    before_each_cell: str = ""
    copy_arguments: bool = False  # if true, a check never sees its arguments changed in place
    manual: list[ManualItem] = []
    late: Late = msgspec.field(default_factory=Late)
    limits: Limits = msgspec.field(default_factory=Limits)
    settings: dict[str, Any] = {}
    checks: dict[str, CheckRule] = {}

    @property
    def student_files(self) -> list[str]:
        return self.files + self.programs

    @property
    def notebooks(self) -> list[str]:
        return [name for name in self.files if is_notebook(name)]


def exact(number: float) -> Fraction:
    """The decimal that was written, not the nearest float: 0.1 is 1/10."""
    return Fraction(str(number))


def line_of(path: Path, word: str) -> str:
    """`path:line` of the first mention of `word` outside a comment, for an error message."""
    pattern = re.compile(rf"^[^#]*(?<![\w.]){re.escape(word)}(?!\w)|^\[[^#]*\.\"?{re.escape(word)}\b")
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    return f"{path}:{next((n for n, line in enumerate(lines, 1) if pattern.search(line)), 1)}"


def load_rubric(path: Path, real: bool = False) -> Rubric:
    """Read a rubric. For `real` data, the tables under `[real]` override those above them."""
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        overrides = table.pop("real", {})
        rubrics = [msgspec.convert(each, Rubric) for each in (table, _merged(table, overrides))]
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path}: {error}") from None
    except msgspec.ValidationError as error:
        raise UserError(f"{locate(path, str(error))}: {error}") from None
    rubric = rubrics[real]
    ids = [task.id for task in rubric.tasks] + [item.id for item in rubric.manual]
    names = rubric.student_files + rubric.provided + rubric.solution_only
    for listed in (ids, names):
        for name in listed:
            if listed.count(name) > 1:
                raise UserError(f"{line_of(path, name)}: {name!r} is listed twice")
    return rubric


def _merged(table: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    merged = dict(table)
    for key, value in overrides.items():
        both_tables = isinstance(value, dict) and isinstance(table.get(key), dict)
        merged[key] = _merged(table[key], value) if both_tables else value
    return merged


def locate(path: Path, complaint: str) -> str:
    """Follow the keys that a msgspec complaint names (`$.tasks[2].marks`) down the file."""
    steps = re.findall(r"\.(\w+)(?:\[(\d+)\])?", complaint.partition("`$")[2])
    steps += [(name, "") for name in re.findall(r"unknown field `([^`]+)`", complaint)]
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    at = 0
    for key, index in steps:
        pattern = re.compile(rf"^[^#]*\b{re.escape(key)}\s*[=\].]")
        found = [n for n in range(at, len(lines)) if pattern.search(lines[n])]
        if found:
            at = found[min(int(index or 0), len(found) - 1)]
    return f"{path}:{at + 1}"
