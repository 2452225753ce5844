"""A class's final marks, as every report and export shows them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..course.rubric import ManualItem, Task
from .record import Result, Status


class ManualMark(NamedTuple):
    id: str
    title: str
    marks: float | None
    max_marks: float
    comment: str = ""


class Override(NamedTuple):
    marks: float
    reason: str


@dataclass(kw_only=True)
class Grade:
    """One student's standing. `status`, `total` and `max` are final; those of `result` are the checks' alone."""

    student: str
    stem: str  # the id, made safe as a file name
    load_result: Callable[[], Result] = field(repr=False, compare=False)
    status: Status
    total: float | None  # None if the status is `missing` or `error`
    max: float
    name: str = ""
    lms_name: str = ""
    automatic: float | None = None  # what the checks gave
    task_marks: dict[str, float | None] = field(default_factory=dict)
    manual: list[ManualMark] = field(default_factory=list)  # empty until manual marks are in play
    lacks_manual: bool = False  # the rubric has manual items, and `total` does not have them all
    comment: str = ""  # a marker's, on the whole submission
    override: Override | None = None
    late_days: int = 0
    penalty: float = 0  # marks lost by being late
    reviews: list[str] = field(
        default_factory=list
    )  # all of them, the result's included; not for the student
    repairs: list[str] = field(default_factory=list)
    attempt: str = ""
    report: str = ""  # the PDF, relative to the output folder

    @property
    def result(self) -> Result:
        """Read from disk on each use, so that a class's checks are never in memory together."""
        return self.load_result()


@dataclass(kw_only=True)
class Gradebook:
    assignment: str
    title: str
    data: str
    source: str = "folder"
    tasks: list[Task]  # those that were marked
    manual_items: list[ManualItem] = field(default_factory=list)
    manual_in_play: bool = False
    partial: bool = False  # marked with --task
    strays: list[str] = field(default_factory=list)
    grades: list[Grade] = field(default_factory=list)
