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


class CodeExcerpt(msgspec.Struct, kw_only=True, omit_defaults=True):
    """Some of the student's code, and how one check went through it. Lines are known by their numbers."""

    file: str
    function: str = ""
    lines: dict[int, str]
    ran: list[int] = []
    not_run: list[int] = []  # a line that is in neither list has no code, or nothing is known of it
    stopped: int = 0  # where an exception or a limit ended the check
    suspects: list[tuple[int, int]] = []  # the first and last line of each statement to look at first


class FileProblem(msgspec.Struct):
    file: str
    kind: Literal["missing", "unloadable", "replaced"]
    message: str
    code: list[CodeExcerpt] = []


class CheckResult(msgspec.Struct, kw_only=True):
    """How one check went. Only `without_details` of a hidden one is fit for students."""

    id: str
    task: str
    title: str
    outcome: Outcome
    marks: float | None  # None on `error`; a `passed` check may have earned part of its marks
    max_marks: float
    hidden: bool = False
    inside: bool = False  # whether the test ran in the student's own process
    hint: str = ""
    is_hint_general: bool = False  # it says what the check looks for, whatever the code did
    message: str = ""  # what was expected and what happened
    tried: str = ""  # the last calls that the check made
    where: str = ""  # the traceback in the student's code
    output: str = ""  # what the student's code printed, capped
    code: list[CodeExcerpt] = []  # the student's functions, unless `cause` is set
    cause: str = ""  # the id of a check that seems to have the same one, or the file of a `FileProblem`

    @property
    def has_stop_in_code(self) -> bool:
        """Whether `code` shows all that `where` does."""
        return sum(bool(each.stopped) for each in self.code) == self.where.count("\n    ")

    def without_details(self) -> "CheckResult":
        """These would show a hidden check's inputs."""
        return msgspec.structs.replace(self, message="", tried="", where="", output="")


def is_short(check: CheckResult) -> bool:
    """Whether a check earned less than it could. A pass may be worth only a part."""
    return check.outcome != "passed" or (check.marks or 0) < check.max_marks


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
    file_problems: list[FileProblem] = []
    assignment: str = ""
    data: str = ""
    data_digest: str = ""
    isolation: str = ""
    versions: dict[str, str] = {}
    cpu_seconds: float = 0  # spent in the student's processes
    scores: dict[str, float] = {}  # numbers that checks recorded, such as an accuracy
    history: bytes | msgspec.UnsetType = msgspec.UNSET  # see Job.history; it is for the gradebook alone
    check_seconds: dict[str, float] = {}  # if the job was `timed`: the CPU time of each check's slowest case
