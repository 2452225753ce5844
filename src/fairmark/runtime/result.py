"""The result of marking one submission: one record, which every report and export renders."""

import math
from fractions import Fraction
from typing import Literal

import msgspec

FORMAT = 1

Status = Literal["marked", "review", "missing", "error"]
Outcome = Literal[
    "passed", "failed", "not_attempted", "timeout", "crashed", "out_of_memory", "blocked", "error"
]


def rounded(marks: Fraction) -> float:
    """Round to two places, halves up. Marks stay exact until they pass through here, once."""
    return math.floor(marks * 100 + Fraction(1, 2)) / 100


class CheckResult(msgspec.Struct, kw_only=True):
    """A hidden check leaves `message`, `tried`, `where` and `output` empty: they would show its inputs."""

    id: str
    task: str
    title: str
    outcome: Outcome
    marks: float | None  # None on `error`; a `passed` check may have earned part of its marks
    max_marks: float
    hidden: bool = False
    inside: bool = False  # whether the test ran in the student's own process
    hint: str = ""
    message: str = ""  # what was expected and what happened
    tried: str = ""  # the last calls that the check made
    where: str = ""  # in the student's code
    output: str = ""  # what the student's code printed, capped


class TaskResult(msgspec.Struct, kw_only=True):
    id: str
    title: str
    marks: float | None
    max_marks: float
    exact: str | None  # `marks` before rounding, as a fraction


class Result(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    student: str
    status: Status
    total: float | None  # None unless the status is `marked` or `review`
    max: float
    checks: list[CheckResult] = []
    tasks: list[TaskResult] = []
    reviews: list[str] = []  # why a person should look, or what went wrong; not for the student
    assignment: str = ""
    data: str = ""
    data_digest: str = ""
    isolation: str = ""
    versions: dict[str, str] = {}
    cpu_seconds: float = 0  # spent in the student's processes
    scores: dict[str, float] = {}  # numbers that checks recorded, such as an accuracy
    check_seconds: dict[str, float] = {}  # if the job was `timed`: the CPU time of each check's slowest case
