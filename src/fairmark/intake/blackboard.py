"""Blackboard's download: `<title>_<username>_attempt_<time>_<file name>`, with a receipt for each attempt."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import takewhile

from ..cells import parse_time
from ..runtime.text import common_prefix
from . import limits
from .attempts import Attempt, Sorted
from .limits import Refused
from .tree import Node, clean

# The word for `attempt`, and the labels in a receipt, are in the site's language.
_NAME = re.compile(r"(?P<who>.+?_.+?)_[^_\d]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")


def blackboard(nodes: list[Node]) -> Sorted:
    attempts: dict[tuple[str, str], Attempt] = {}
    files: dict[tuple[str, str], dict[str, Node]] = {}  # by their names in the download
    receipts: dict[tuple[str, str], Node] = {}
    strays: dict[str, Node] = {}
    for node in nodes:
        found = _NAME.fullmatch(node.name)
        if not found or not (time := _stamp(found["time"])):
            strays[node.name] = node
            continue
        key, label = (found["who"], found["time"]), f"attempt {found['time']}"
        attempts.setdefault(key, Attempt("", label=label, order=time.timetuple()[:6], submitted=time))
        files.setdefault(key, {})
        if found["file"]:
            files[key][node.name] = replace(node, name=found["file"])
        else:
            receipts[key] = node
    titles = set()  # a title and a username may both hold underscores, and a receipt says where one ends
    for key, node in receipts.items():
        lines = _lines(node)
        titles |= _read_heading(lines, key[0], attempts[key])
        for original, stored in _listed_files(lines):
            if file := files[key].get(stored) or strays.pop(stored, None):
                files[key][stored] = replace(file, name=original)
            elif len(files[key]) < len(_listed_files(lines)):
                attempts[key].reviews.append(
                    f"The receipt lists {original}, but the download does not hold it."
                )
    shared = common_prefix(who for who, _ in attempts)
    titles = titles or {shared[: shared.rfind("_") + 1]}
    for key, attempt in attempts.items():
        title = max((each for each in titles if key[0].startswith(each)), key=len, default="")
        attempt.student, attempt.nodes = (
            attempt.student or key[0].removeprefix(title),
            list(files[key].values()),
        )
    return Sorted("blackboard", list(attempts.values()), list(strays.values()))


def _stamp(text: str) -> datetime | None:
    with suppress(ValueError):
        year, month, day, hour, minute, second = map(int, text.split("-"))
        return datetime(year, month, day, hour, minute, second)
    return None


def _lines(receipt: Node) -> list[str]:
    try:
        content = receipt.read(limits.megabytes(limits.MB, ""))
    except Refused:
        return []
    return content.decode("utf-8-sig", errors="replace").rstrip().splitlines()


def _value(line: str) -> str:
    return clean(re.split("[:：]", line[:1000], maxsplit=1)[-1].strip())


def _read_heading(lines: list[str], who: str, attempt: Attempt) -> set[str]:
    """The name, the title and the time come first. Gives the start of `who` that is not the username."""
    name, title, *others = [*map(_value, lines[:4]), "", ""]  # the student's own words come further down
    for text in others[:2]:
        with suppress(ValueError):
            assert attempt.submitted
            if re.search(r"\d{4}", text):
                time = parse_time(text, None, needs_time=True)
                if abs(time.replace(tzinfo=None) - attempt.submitted.replace(tzinfo=None)) < timedelta(
                    days=1
                ):
                    attempt.submitted = time  # unlike the file's name, it has a time zone
                    break
    if (named := re.fullmatch(r"(.*?) ?[(（]([^(（]+)[)）]", name)) and who.endswith(f"_{named[2]}"):
        attempt.name, attempt.student = named[1], named[2]
        return {who.removesuffix(named[2])}
    return {f"{title}_"} if who.startswith(f"{title}_") else set()


def _listed_files(lines: list[str]) -> list[tuple[str, str]]:
    """The indented lines at the very end, in pairs: the student's name for a file, and the download's."""
    last = takewhile(lambda line: line.startswith("\t") or not line.strip(), reversed(lines))
    names = [_value(line) for line in last if line.strip()][::-1]
    pairs = zip(names[::2], names[1::2], strict=False)
    return [(name, stored) for original, stored in pairs if (name := re.split(r"[/\\]", original)[-1])]
