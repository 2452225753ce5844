"""A class's download: which kind it is, and each student's latest attempt."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path

from ..runtime.errors import UserError
from ..runtime.rubric import Rubric
from . import limits, lms
from .archives import Unpacker, is_archive, stem
from .attempts import Attempt, Sorted
from .gradescope import gradescope
from .limits import Refused
from .submission import Submission, take
from .survey import Survey
from .tree import Node, folder_of, from_disk


@dataclass
class Entry:
    student: str
    load: Callable[[], Submission] = field(repr=False)  # works while the download is open
    name: str = ""
    submitted: datetime | None = None  # without a zone, it is by the clock of the course
    flagged_late: bool = False
    attempt: str = ""
    lms_name: str = ""
    email: str = ""


@dataclass
class ClassDownload:
    source: str  # folder, canvas, moodle, blackboard or gradescope
    entries: list[Entry]  # in order of id
    strays: list[str]


@contextmanager
def open_download(path: Path, rubric: Rubric) -> Iterator[ClassDownload]:
    if not path.exists():
        raise UserError(f"{path} does not exist")
    with Unpacker() as unpacker:
        try:
            found = _sort(from_disk(path), rubric, unpacker)
        except Refused as why:
            raise UserError(f"{path} cannot be opened as a folder, zip or tar file: {why}") from None
        if not found.attempts:
            raise UserError(
                f"{path} holds no submissions: give a folder or archive per student, or an LMS download"
            )
        by_student = defaultdict(list)
        for attempt in found.attempts:
            by_student[attempt.student].append(attempt)
        entries = [_entry(by_student[student], rubric) for student in sorted(by_student)]
        yield ClassDownload(found.source, entries, sorted(found.strays))


def _recognise(nodes: list[Node]) -> Sorted | None:
    readers = gradescope, lms.moodle, lms.blackboard, lms.canvas
    return next(filter(None, (read(nodes) for read in readers)), None)


def _sort(top: Node, rubric: Rubric, unpacker: Unpacker) -> Sorted:
    """Go down through outer folders and archives to the level that has a name for each student."""
    nodes = (top if top.kind == "folder" else unpacker.unpack(top)).visible()
    if found := _recognise(nodes):
        return found
    found = lms.plain(nodes)
    if _has_student_file(nodes, rubric) and not _is_class(found, rubric, 1):
        raise UserError(f"{top.name} is one student's work; put it in a folder, and give that folder")
    if len(found.attempts) == 1:
        [only] = found.attempts
        if inner := _class_inside(only.nodes[0], stem(top.name), rubric, unpacker):
            inner.strays += found.strays + [node.name for node in only.nodes[1:]]
            return inner
    return found


def _class_inside(node: Node, outer: str, rubric: Rubric, unpacker: Unpacker) -> Sorted | None:
    """What a lone folder or archive holds, unless it is the work of a class of one."""
    alone = None  # a class of one, in a folder named as the download is
    for _ in range(limits.NESTING):
        try:
            nodes = (unpacker.unpack(node) if is_archive(node) else node).visible()
        except Refused:
            break
        if _has_student_file(nodes, rubric):
            break
        if found := _recognise(nodes):
            return found
        found = lms.plain(nodes)
        if len(found.attempts) != 1:
            return found if _is_class(found, rubric, 1 if stem(node.name) == outer else 2) else alone
        if stem(node.name) == outer and _is_class(found, rubric, 1):
            alone = found
        node = found.attempts[0].nodes[0]
    return alone


def _has_student_file(nodes: list[Node], rubric: Rubric) -> bool:
    survey = Survey(rubric)
    return any(node.kind == "file" and survey.asked_as(node.name) for node in nodes)


def _is_class(found: Sorted, rubric: Rubric, least: int) -> bool:
    """Whether some one of the files asked for is in at least so many of these."""
    seen: dict[str, int] = defaultdict(int)
    for attempt in islice(found.attempts, 50):
        for name in set(_load([attempt], rubric).files) & set(rubric.student_files):
            seen[name] += 1
            if seen[name] >= least:
                return True
    return False


def _entry(attempts: list[Attempt], rubric: Rubric) -> Entry:
    attempts = sorted(attempts, key=lambda each: (each.order, each.label))
    last = attempts[-1]
    name = next((each.name for each in reversed(attempts) if each.name), "")
    label = last.label + (f", the latest of {len(attempts)}" if attempts[1:] else "")
    load = partial(_load, attempts, rubric)
    return Entry(
        last.student, load, name, last.submitted, last.flagged_late, label, last.lms_name, last.email
    )


def _load(attempts: list[Attempt], rubric: Rubric) -> Submission:
    *earlier, last = attempts
    lone_folder = len(last.nodes) == 1 and last.nodes[0].kind == "folder"
    submission = take(last.nodes[0] if lone_folder else folder_of(last.nodes), rubric)
    submission.reviews += last.reviews
    if not earlier:
        return submission
    before = earlier[-1]
    submission.repairs.insert(
        0, f"Took {last.label}, the latest of {len(attempts)}, and nothing from the others."
    )
    if before.order in (last.order, ()):
        submission.reviews.append(f"It is not known whether {before.label} or {last.label} is the later.")
    if not submission.refused and (
        missing := [name for name in rubric.student_files if name not in submission.files]
    ):
        had = {name for each in earlier for name in _load([each], rubric).files}
        if lost := [name for name in missing if name in had]:
            submission.reviews.append(
                f"The latest attempt lacks {', '.join(lost)}, which an earlier one has."
            )
    return submission
