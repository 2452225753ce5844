"""A class's download: which kind it is, and each student's latest attempt."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, partial
from itertools import islice
from pathlib import Path

from ..runtime.code import same_text
from ..runtime.errors import UserError
from ..runtime.rubric import Rubric
from . import limits, lms
from .archives import Unpacker, is_archive, stem
from .attempts import Attempt, Sorted
from .blackboard import blackboard
from .canvas import canvas
from .gradescope import gradescope
from .limits import Refused
from .omissions import HandedOut
from .repositories import repositories
from .submission import Submission, take
from .survey import Survey
from .tree import Node, folder_of, from_disk


@dataclass
class Entry:
    """One attempt. Its files are unpacked by `load`, which works while the download is open."""

    student: str
    load: Callable[[], Submission] = field(repr=False)
    name: str = ""
    submitted: datetime | None = None  # without a zone, it is by the clock of the course
    flagged_late: bool = False
    attempt: str = ""
    order: tuple[float, ...] = ()
    lms_name: str = ""
    group: str = ""
    earlier: list[Entry] = field(default_factory=list)  # the student's other attempts, oldest first


class ClassDownload:
    def __init__(self, path: Path, found: Sorted, rubric: Rubric, handed_out: HandedOut) -> None:
        self.path, self.rubric, self.handed_out = path, rubric, handed_out
        self.source = found.source  # folder, git, canvas, moodle, blackboard, brightspace or gradescope
        self.strays = sorted(node.name for node in found.strays)
        self._attempts: dict[str, list[Attempt]] = defaultdict(list)
        for attempt in sorted(found.attempts, key=lambda each: (each.student, each.order, each.label)):
            self._attempts[attempt.student].append(attempt)
        self.students = list(self._attempts)

    def entries(self, deadlines: Mapping[str, datetime] | None = None) -> Iterator[Entry]:
        """Each student's latest attempt, in order of id. A repository is taken as it was at its deadline."""
        for student, attempts in self._attempts.items():
            attempts = [
                each.as_of((deadlines or {}).get(student)) if each.as_of else each for each in attempts
            ]
            *earlier, last = (_entry(each, partial(self._load, each)) for each in attempts)
            if earlier:
                for each in earlier:
                    each.load = cache(each.load)
                last.name = last.name or next((each.name for each in earlier if each.name), "")
                last.load = partial(self._load_latest, attempts, earlier)
                last.attempt += f", the latest of {len(attempts)}"
                last.earlier = earlier
            yield last

    def _load(self, attempt: Attempt) -> Submission:
        submission = take(_top(attempt), self.rubric, self.handed_out, attempt.other_work)
        submission.reviews += attempt.reviews
        submission.repairs[:0] = attempt.repairs
        if attempt.working_copy:
            working = take(attempt.working_copy, self.rubric, self.handed_out).files
            names = (name for name in self.rubric.student_files if name in working)
            if changed := [n for n in names if not same_text(working[n], submission.files.get(n, b""))]:
                submission.tell(f"Changes to {', '.join(changed)} were never committed, nor marked.")
        return submission

    def _load_latest(self, attempts: list[Attempt], earlier: list[Entry]) -> Submission:
        before, last = attempts[-2:]
        submission, rest = self._load(last), "and nothing from the others"
        if before.order in (last.order, ()):
            submission.reviews.append(f"It is not known whether {before.label} or {last.label} is the later.")
        missing = (
            [] if submission.refused else [n for n in self.rubric.student_files if n not in submission.files]
        )
        lost = [name for name in missing if any(name in each.load().files for each in earlier)]
        if self.source == "brightspace" and not submission.refused:
            # There, students are told to send again only the files that changed.
            had = set(submission.files)
            for each in (entry.load() for entry in reversed(earlier)):
                submission.files = each.files | submission.files if lost else submission.files
                if each.report and not submission.report:
                    submission.report, rest = each.report, "and the report from an earlier one"
            if added := ", ".join(sorted(submission.files.keys() - had)):
                rest = f"and {added} from earlier ones"
                submission.reviews = [each for each in submission.reviews if each != submission.missing]
                submission.tell(f"The latest attempt lacks {added}, so an earlier one's was marked.")
                if still := [name for name in missing if name not in lost]:
                    submission.reviews.append(f"No attempt has {', '.join(still)}.")
        elif lost:
            submission.reviews.insert(
                0, f"The latest attempt lacks {', '.join(lost)}, which an earlier one has."
            )
        submission.repairs.insert(0, f"Took {last.label}, the latest of {len(attempts)}, {rest}.")
        return submission


def _entry(attempt: Attempt, load: Callable[[], Submission]) -> Entry:
    return Entry(
        student=attempt.student,
        load=load,
        name=attempt.name,
        submitted=attempt.submitted,
        flagged_late=attempt.flagged_late,
        attempt=attempt.label,
        order=attempt.order,
        lms_name=attempt.lms_name,
        group=attempt.group,
    )


def _top(attempt: Attempt) -> Node:
    is_one_folder = len(attempt.nodes) == 1 and attempt.nodes[0].kind == "folder"
    return attempt.nodes[0] if is_one_folder else folder_of(attempt.nodes)


@contextmanager
def open_download(
    path: Path, rubric: Rubric, handed_out: HandedOut | None = None, prefixes: Iterable[str] = ()
) -> Iterator[ClassDownload]:
    """`prefixes` are what a repository's name may have before the student's."""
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
        found = repositories(found, prefixes) if found.source == "folder" else found
        yield ClassDownload(path, found, rubric, handed_out or HandedOut())


def _recognise(nodes: list[Node]) -> Sorted | None:
    """The LMS that explains most of the names, unless more are ordinary folders and archives."""
    if found := gradescope(nodes):
        return found
    readings = [read(nodes) for read in (lms.moodle, blackboard, lms.brightspace, canvas)]
    best = min((each for each in readings if each.attempts), key=lambda each: len(each.strays), default=None)
    if best is None:
        return None
    others = len(lms.plain(best.strays).attempts) + (best.source == "canvas")  # its names can fit by chance
    return best if len(nodes) - len(best.strays) >= others else None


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
            inner.strays += found.strays + only.nodes[1:]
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
    return any(map(survey.is_asked_for, nodes))


def _is_class(found: Sorted, rubric: Rubric, least: int) -> bool:
    """Whether some one of the files asked for is in at least so many of these."""
    seen: dict[str, int] = defaultdict(int)
    for attempt in islice(found.attempts, 50):
        for name in set(take(_top(attempt), rubric).files) & set(rubric.student_files):
            seen[name] += 1
            if seen[name] >= least:
                return True
    return False
