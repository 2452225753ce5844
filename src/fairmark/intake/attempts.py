"""What each kind of download is reduced to: attempts, and the names that fit nobody."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from .tree import Node


@dataclass
class Attempt:
    student: str
    nodes: list[Node] = field(default_factory=list)
    name: str = ""
    label: str = ""  # how the LMS names this attempt
    order: tuple[float, ...] = ()  # the greatest is the latest
    submitted: datetime | None = None
    flagged_late: bool = False
    lms_name: str = ""
    email: str = ""
    group: str = ""
    reviews: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    other_work: list[str] = field(default_factory=list)  # what the student also has, such as later commits
    working_copy: Node | None = None  # of a repository, if it should be the same as the commit
    as_of: Callable[[datetime | None], Attempt] | None = None  # gives a repository's state at a deadline


@dataclass
class Sorted:
    source: str
    attempts: list[Attempt]
    strays: list[Node]
