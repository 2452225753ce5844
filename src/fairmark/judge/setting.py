"""What the checks of one assignment need, whoever is being marked."""

import importlib
import json
import socket
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..course.dataset import DataSet
from ..course.layout import Assignment
from ..course.rubric import Rubric, load_rubric
from ..wire import codec


@dataclass
class Setting:
    name: str
    grader: Path  # the folder that holds rubric.toml
    rubric: Rubric
    data: DataSet
    seed: int
    isolation: str
    provided: dict[str, bytes]
    blanks: dict[str, bytes]
    data_files: dict[str, Path]
    fixed_marks: dict[str, float] | None = None  # in a skeleton, which lacks the hidden checks' weights
    template: socket.socket | None = None  # None where workers are spawned
    _expected: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def of_course(assignment: Assignment, data: DataSet, seed: int, isolation: str) -> "Setting":
        from ..course.definitions import check_places
        from ..course.sources import flat_sources

        check_places(assignment)
        rubric = load_rubric(assignment.rubric_file, data.real)
        blank = flat_sources(assignment, solved=False)
        provided = {name: blank[name] for name in rubric.provided}
        blanks = {name: blank[name] for name in rubric.files}
        files = _files_under(data.public, [path.name for path in data.public.glob("*")])
        return Setting(
            assignment.name, assignment.grader, rubric, data, seed, isolation, provided, blanks, files
        )

    @staticmethod
    def of_skeleton(checks: Path) -> "Setting":
        plan = json.loads((checks / "plan.json").read_bytes())
        top = checks.parent
        rubric = load_rubric(checks / "rubric.toml", plan["real"])
        nltk_data = top / "nltk_data" if (top / "nltk_data").is_dir() else None
        data = DataSet(plan["data"], plan["data_digest"], "", plan["real"], top, checks / "none", nltk_data)
        provided = {name: (top / name).read_bytes() for name in rubric.provided if (top / name).is_file()}
        blanks = {name: (checks / "blank" / f"{name}.txt").read_bytes() for name in rubric.files}
        files = _files_under(top, plan["data_files"])
        return Setting(
            plan["assignment"], checks, rubric, data, 0, "none", provided, blanks, files, plan["marks"]
        )

    @property
    def is_skeleton(self) -> bool:
        return self.fixed_marks is not None

    def expected(self, name: str) -> Any:
        """The value has crossed the wire either way, so a check sees the same types in a skeleton."""
        if name not in self._expected:
            if self.is_skeleton:
                self._expected[name] = (self.grader / "expected" / f"{name}.bin").read_bytes()
            else:
                module = importlib.import_module(f"graders.{self.name}.expected")
                self._expected[name] = codec.dumps(getattr(module, name)(self.data))
        return codec.loads(self._expected[name])


def _files_under(top: Path, names: list[str]) -> dict[str, Path]:
    paths = [path for name in sorted(names) for path in (top / name, *sorted((top / name).rglob("*")))]
    return {path.relative_to(top).as_posix(): path.resolve() for path in paths if path.is_file()}
