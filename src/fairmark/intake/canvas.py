"""Canvas's download: `<name>[_LATE]_<user id>_<attachment id>_<file name>`, for the latest attempts alone."""

import math
import re
import statistics
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from .archives import stem
from .attempts import Attempt, Sorted
from .tree import Node

_ENTRY = r"(?:(?P<upload>\d{1,18})_(?P<file>.+)|(?P<text>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_{_ENTRY}")
_AFTER_NAME = re.compile(rf"_(?P<late>LATE_)?(?P<id>\d{{1,18}})_{_ENTRY}")


class _NameParts(NamedTuple):
    """One way to read a name. `team_1_4501_900001_2027_notes.pdf` has three."""

    name: str
    student: str
    upload: int  # 0 for a text entry
    file: str
    is_late: bool


def canvas(nodes: list[Node]) -> Sorted:
    readings = [_readings(node.name) for node in nodes]
    chooser = _Chooser(readings)
    attempts: dict[str, Attempt] = {}
    strays, uploads = [], defaultdict(set)
    for node, possible in zip(nodes, readings, strict=True):
        if not possible:
            strays.append(node)
            continue
        read = chooser.choose(possible)
        uploads[read.upload].add(stem(read.file))
        attempt = attempts.setdefault(read.student, Attempt(read.student, name=read.name))
        attempt.nodes.append(replace(node, name=read.file, order=read.upload))
        attempt.flagged_late |= read.is_late
        if (read.upload,) > (attempt.order or (0,)):
            attempt.order, attempt.lms_name = (read.upload,), node.name.removesuffix(read.file)
    if sum(len(files) - 1 for upload, files in uploads.items() if upload) * 2 >= len(uploads):
        return Sorted(
            "canvas", [], nodes
        )  # names such as hw_1_2027_ann fit by chance, and share their numbers
    for attempt in attempts.values():
        numbers = sorted(node.order for node in attempt.nodes if node.order)
        attempt.label = f"attachment {', '.join(map(str, numbers))}" if numbers else "text or link"
    return Sorted("canvas", list(attempts.values()), strays)


def _readings(name: str) -> list[_NameParts]:
    starts = (found.start() for found in re.finditer("_", name))
    matches = [_ANONYMOUS.fullmatch(name)] if _ANONYMOUS.fullmatch(name) else []
    matches = matches or [_AFTER_NAME.fullmatch(name, start) for start in starts]
    readings = [
        _NameParts(name[: m.start()], m["id"], int(m["upload"] or 0), m["file"] or m["text"], bool(m["late"]))
        for m in matches
        if m
    ]
    return [each for each in readings if each.is_late and each.name == each.name.lower()][:1] or readings


class _Chooser:
    """A group's name may end in a number, and a file's may begin with one. The other names tell which."""

    def __init__(self, readings: list[list[_NameParts]]) -> None:
        sure = [each[0] for each in readings if len(each) == 1 and each[0].student.isdecimal()]
        self.known = {(each.name, each.student) for each in sure}
        self.students = [int(each.student) for each in sure]
        self.uploads = [each.upload for each in sure if each.upload]
        self.usual = [statistics.median(each or [0]) for each in (self.students, self.uploads)]
        self.numbers: dict[str, set[str]] = defaultdict(set)  # that follow each start of a name
        for each in (each for possible in readings for each in possible[:-1]):
            self.numbers[each.name].add(each.student)

    def choose(self, possible: list[_NameParts]) -> _NameParts:
        if len(possible) == 1:
            return possible[0]
        if known := [each for each in possible if (each.name, each.student) in self.known]:
            return known[0]
        if self.uploads:
            return min(possible, key=self._strangeness)
        for each, following in zip(possible, possible[1:], strict=False):
            is_counted = len(self.numbers[each.name]) > 1 or (
                len(each.student) < 3 and following.upload > 9999
            )
            if not is_counted:
                return each
        return possible[-1]

    def _strangeness(self, reading: _NameParts) -> float:
        """Attachments of one assignment have numbers close together, and users' ids are of a like size."""
        student, upload = self.usual
        far = abs(math.log((int(reading.student) + 1) / (student + 1)))
        return far + (3 * abs(math.log(reading.upload / upload)) if reading.upload else 0.1)
