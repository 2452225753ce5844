"""An assignment's checks, with all that they need whoever is being marked."""

import hashlib
import importlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from .data_folders import cache_home, locate, variables_for
from .dataset import DataSet
from .job import Check
from .rubric import Rubric, load_rubric
from .sandbox.launcher import WorkerSetup
from .wire import codec

SKELETON_PLAN = "plan.json"


class SkeletonPlan(msgspec.Struct, kw_only=True):
    """What a skeleton knows of itself, in checks/plan.json."""

    format: int = 1
    assignment: str
    data: str
    data_digest: str
    real: bool
    data_files: list[str]
    marks: dict[str, float]  # of each public check
    digests: dict[str, str]  # by the name of each file that is handed out; empty if no mark depends on it

    @staticmethod
    def read(checks: Path) -> "SkeletonPlan":
        return msgspec.json.decode((checks / SKELETON_PLAN).read_bytes(), type=SkeletonPlan)


def file_digest(path: Path) -> str:
    """Line endings do not count, since Git may change them."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk.replace(b"\r", b""))
    return digest.hexdigest()[:16]


@dataclass
class CheckDigests:
    shared: str  # of what every check depends on
    functions: dict[str, dict[str, str]]  # by the test file's path in the course, then by the function's name


@dataclass
class CheckSuite:
    """It is made where the course or the skeleton is read, and sent to the judge."""

    name: str
    grader: Path  # the folder that holds rubric.toml
    rubric: Rubric
    data: DataSet
    seed: int
    workers: WorkerSetup
    provided: dict[str, bytes]
    blanks: dict[str, bytes]
    data_files: dict[str, Path]
    fixed_marks: dict[str, float] | None = None  # in a skeleton, which lacks the hidden checks' weights
    digests: CheckDigests | None = None
    _expected: dict[str, bytes] = field(default_factory=dict)

    @staticmethod
    def of_skeleton(checks: Path) -> "CheckSuite":
        plan, top = SkeletonPlan.read(checks), checks.parent
        rubric = load_rubric(checks / "rubric.toml", plan.real)
        data = DataSet(plan.data, plan.data_digest, "", plan.real, top, checks / "none", top)
        provided, blanks = (
            {name: (checks / "blank" / f"{name}.txt").read_bytes() for name in names}
            for names in (rubric.provided, rubric.student_files)
        )
        files = data_files_in(top, plan.data_files)
        folders = {each.variable: locate(each, top / each.name) for each in rubric.data_folders}
        variables = variables_for(folders) | (_model_variables() if rubric.models else {})
        workers = WorkerSetup(isolation="none", variables=variables)
        return CheckSuite(
            plan.assignment, checks, rubric, data, 0, workers, provided, blanks, files, plan.marks
        )

    @property
    def is_skeleton(self) -> bool:
        return self.fixed_marks is not None

    @property
    def root(self) -> Path:
        """The folder from which the checks are imported: the course, or the skeleton."""
        return self.grader.parents[0 if self.is_skeleton else 1]

    def seed_for(self, check: Check, purpose: str = "") -> int:
        """Only a hidden check's seeds depend on the instructor's."""
        secret = self.seed if check.hidden else "public"
        return int.from_bytes(hashlib.sha256(f"{secret} {purpose}".encode()).digest()[: 16 if purpose else 4])

    def expected(self, name: str) -> Any:
        """The value has crossed the wire either way, so a check sees the same types in a skeleton."""
        if name not in self._expected:
            if self.is_skeleton:
                self._expected[name] = (self.grader / "expected" / f"{name}.bin").read_bytes()
            else:
                module = importlib.import_module(f"graders.{self.name}.expected")
                self._expected[name] = codec.dumps(getattr(module, name)(self.data))
        return codec.loads(self._expected[name])


def _model_variables() -> dict[str, str]:
    """On a student's own machine, models come from the student's own cache or network."""
    network = {n: value for n, value in os.environ.items() if n.upper().startswith(("HF_", "SSL_", "HTTP"))}
    return {"HF_HOME": str(cache_home() / "huggingface"), **network}


def data_files_in(top: Path, names: list[str]) -> dict[str, Path]:
    """The files at or under each of `names` in `top`, by their relative POSIX paths."""
    paths = [path for name in sorted(names) for path in (top / name, *sorted((top / name).rglob("*")))]
    return {path.relative_to(top).as_posix(): path.resolve() for path in paths if path.is_file()}
