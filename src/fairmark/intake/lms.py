"""Whose each file is, in the downloads that say so by its name."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from ..cells import parse_time
from . import limits
from .archives import is_archive, stem
from .attempts import Attempt, Sorted
from .limits import Refused
from .tree import Node, clean

_CANVAS = [
    re.compile(r"(?P<late>LATE_)?(?P<name>)anon_(?P<id>[A-Za-z0-9]+)_(?P<upload>\d{1,18})_(?P<file>.+)"),
    re.compile(r"(?P<name>.*?)_(?P<late>LATE_)?(?P<id>\d+)_(?P<upload>\d{1,18})_(?P<file>.+)"),
    re.compile(r"(?P<name>.*?)_(?P<late>LATE_)?(?P<id>\d+)_(?P<upload>)(?P<file>(?:text|link)\.html)"),
]
_MOODLE = re.compile(r"(?P<folder>(?P<name>.*?)_(?P<id>\d+)_assignsubmission_(?P<kind>[a-z]+)_?)(?P<file>.*)")
_BLACKBOARD = re.compile(r"(?P<who>.+_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")


def plain(nodes: list[Node]) -> Sorted:
    """A folder and an archive of one name are one student's, and are compared like any two copies."""
    groups: dict[str, list[Node]] = {}
    strays = []
    for node in nodes:
        if node.kind == "folder" or is_archive(node):
            groups.setdefault(stem(node.name).strip() or node.name, []).append(node)
        else:
            strays.append(node.name)
    attempts = [
        Attempt(student, own, label=", ".join(node.name for node in own)) for student, own in groups.items()
    ]
    return Sorted("folder", attempts, strays)


def canvas(nodes: list[Node]) -> Sorted | None:
    """Canvas gives each student's latest attempt alone."""
    attempts: dict[str, Attempt] = {}
    strays = []
    for node in nodes:
        if not (found := next(filter(None, (pattern.fullmatch(node.name) for pattern in _CANVAS)), None)):
            strays.append(node)
            continue
        attempt = attempts.setdefault(found["id"], Attempt(found["id"], name=found["name"]))
        attempt.nodes.append(replace(node, name=found["file"], order=int(found["upload"] or 0)))
        attempt.flagged_late |= bool(found["late"])
    if len(nodes) - len(strays) <= len(plain(strays).attempts):  # an ordinary name can fit by chance
        return None
    for attempt in attempts.values():
        uploads = sorted(node.order for node in attempt.nodes if node.order)
        attempt.label = f"attachment {', '.join(map(str, uploads))}" if uploads else "text or link"
    return Sorted("canvas", list(attempts.values()), [node.name for node in strays])


def moodle(nodes: list[Node]) -> Sorted | None:
    attempts: dict[str, Attempt] = {}
    strays = []
    for node in nodes:
        found = _MOODLE.fullmatch(node.name)
        if not found or not (found["file"] or node.kind == "folder"):
            strays.append(node.name)
            continue
        attempt = attempts.setdefault(found["id"], Attempt(found["id"], name=found["name"]))
        if found["kind"] == "file" or not attempt.lms_name:
            attempt.label = attempt.lms_name = found["folder"]
        attempt.nodes.append(replace(node, name=found["file"] or node.name))
    return Sorted("moodle", list(attempts.values()), strays) if attempts else None


def blackboard(nodes: list[Node]) -> Sorted | None:
    groups: dict[tuple[str, str], Attempt] = {}
    receipts: dict[tuple[str, str], Node] = {}
    strays = []
    for node in nodes:
        found = _BLACKBOARD.fullmatch(node.name)
        if not found or not (time := _stamp(found["time"])):
            strays.append(node.name)
            continue
        key = found["who"], found["time"]
        label = f"attempt {found['time']}"
        attempt = groups.setdefault(key, Attempt("", label=label, order=time.timetuple()[:6], submitted=time))
        if found["file"]:
            attempt.nodes.append(replace(node, name=found["file"]))
        else:
            receipts[key] = node
    # Both the assignment's title and a username may hold underscores. A receipt says where one ends.
    titles = {title for key, node in receipts.items() for title in _read_receipt(node, key[0], groups[key])}
    shared = os.path.commonprefix([who for who, _ in groups])
    titles = titles or {shared[: shared.rfind("_") + 1]}
    for (who, _), attempt in groups.items():
        title = max((each for each in titles if who.startswith(each)), key=len, default="")
        attempt.student = attempt.student or who.removeprefix(title)
    return Sorted("blackboard", list(groups.values()), strays) if groups else None


def _stamp(text: str) -> datetime | None:
    with suppress(ValueError):
        year, month, day, hour, minute, second = map(int, text.split("-"))
        return datetime(year, month, day, hour, minute, second)
    return None


def _read_receipt(node: Node, who: str, attempt: Attempt) -> Iterator[str]:
    """Fill in the attempt, and yield the start of the file name that is not the username."""
    try:
        text = node.read(limits.megabytes(limits.MB, "")).decode("utf-8-sig", errors="replace")
    except Refused:
        return
    head = text.splitlines()[:4]  # the student's own words come further down
    named = re.fullmatch(r"[^:]*: *(.*) \((.+)\)\s*", clean("".join(head[:1])[:500]))
    if named and who.endswith(f"_{named[2]}"):
        attempt.name, attempt.student = named[1], named[2]
        yield who.removesuffix(named[2])
    for line in head:
        if line.startswith("Date Submitted:"):
            with suppress(ValueError):
                attempt.submitted = parse_time(line.partition(":")[2], None)
            break
