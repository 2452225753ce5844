"""What each kind of download is reduced to: attempts, and the names that fit nobody."""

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
    reviews: list[str] = field(default_factory=list)


@dataclass
class Sorted:
    source: str
    attempts: list[Attempt]
    strays: list[str]
