"""Whose each file is, in a plain folder and in the downloads of Moodle and Brightspace."""

import re
from dataclasses import replace

from ..cells import day_comes_first, parse_time
from .archives import is_archive, stem
from .attempts import Attempt, Sorted
from .tree import Node

_MOODLE = re.compile(
    r"(?P<folder>(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?P<kind>[a-z]+)_?)(?P<file>.*)"
)
_IN_PART = r"(?:(?! ?- ).)"
_BRIGHTSPACE = re.compile(
    rf"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<when>(?P<date>{_IN_PART}*?\d{{4}}{_IN_PART}*?),? "
    r"(?P<hour>\d\d?)[_:.h]?(?P<minute>\d\d)(?P<half>[^\d-]{0,8}?))(?: - (?P<file>.+))?"
)


def plain(nodes: list[Node]) -> Sorted:
    """A folder and an archive of one name are one student's, and are compared like any two copies."""
    groups: dict[str, list[Node]] = {}
    strays = []
    for node in nodes:
        if node.kind == "folder" or is_archive(node):
            groups.setdefault(stem(node.name).strip() or node.name, []).append(node)
        else:
            strays.append(node)
    attempts = [
        Attempt(student, own, label=", ".join(node.name for node in own)) for student, own in groups.items()
    ]
    return Sorted("folder", attempts, strays)


def moodle(nodes: list[Node]) -> Sorted:
    """The folder of those in no group has no number, so its name is its id."""
    attempts: dict[str, Attempt] = {}
    strays = []
    for node in nodes:
        found = _MOODLE.fullmatch(node.name)
        if not found or not (found["file"] or node.kind == "folder") or not (found["id"] or found["name"]):
            strays.append(node)
            continue
        student = found["id"] or found["name"]
        attempt = attempts.setdefault(student, Attempt(student, name=found["name"]))
        if found["kind"] == "file" or not attempt.lms_name:
            attempt.label = attempt.lms_name = found["folder"]
        attempt.nodes.append(
            replace(node, name=node.name if found["file"][:1] in ("", ".") else found["file"])
        )
    return Sorted("moodle", list(attempts.values()), strays)


def brightspace(nodes: list[Node]) -> Sorted:
    """`41001-7300 - Sample Student - Mar 24, 2027 1104 PM` is a folder, or the start of a file's name."""
    attempts: dict[tuple[str, str], Attempt] = {}
    strays = []
    names = [_BRIGHTSPACE.fullmatch(node.name) for node in nodes]
    day_first = day_comes_first([found["date"] for found in names if found])
    for node, found in zip(nodes, names, strict=True):
        if not found:
            strays += [node] * (node.name != "index.html")  # Brightspace's own list of the attempts
            continue
        if (key := (found["id"], stem(found["when"]))) not in attempts:
            attempts[key] = attempt = Attempt(found["id"], name=found["name"], label=key[1])
            text = f"{found['date']} {found['hour']}:{found['minute']} {stem(found['half'])}"
            try:
                attempt.submitted = parse_time(text, None, day_first)
                attempt.order = attempt.submitted.timetuple()[:6]
            except ValueError as error:
                attempt.reviews.append(f"The time in the folder's name cannot be read: {error}.")
        attempts[key].nodes.append(replace(node, name=found["file"] or node.name))
    return Sorted("brightspace", list(attempts.values()), strays)
