"""One submission: which of its files are marked, what was mended, and what a person should look at."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from ..runtime.code import is_code
from ..runtime.errors import UserError
from ..runtime.rubric import Rubric
from . import limits
from .archives import stem
from .limits import Refused
from .survey import Folder, Found, Survey, original
from .tree import Node, clean, folder_of, from_disk

_STAMP = re.compile(rb"^(?:\xef\xbb\xbf)?# fairmark skeleton: (\S+), data (.*) (\w+)\s*$", re.M)
_ALIAS = "import sys\n\nimport {0}\n\nsys.modules[__name__] = {0}\n"


@dataclass
class Submission:
    files: dict[str, bytes] = field(default_factory=dict)
    report: tuple[str, bytes] | None = None
    repairs: list[str] = field(default_factory=list)
    reviews: list[str] = field(default_factory=list)
    refused: str = ""  # why nothing could be taken
    built_on: str | None = None  # the digest of the data set that its skeleton names
    built_on_name: str = ""  # that data set's name
    built_for: str = ""  # the assignment that its skeleton names


class _Plan(msgspec.Struct):
    """What is needed of a skeleton's checks/plan.json."""

    assignment: str = ""
    data: str = ""
    data_digest: str | None = None
    data_files: list[str] = []


def load_submission(path: Path, rubric: Rubric) -> Submission:
    """Take one student's folder or archive."""
    if not path.exists():
        raise UserError(f"{path} does not exist")
    node = from_disk(path)
    return take(node if node.kind == "folder" else folder_of([node]), rubric)


def take(top: Node, rubric: Rubric) -> Submission:
    survey = Survey(rubric)
    try:
        with survey.unpacker:
            survey.run(top)
            if survey.unopened and not any(survey.copies.values()):
                path, why = survey.unopened[0]
                return Submission(refused=f"{path} was not opened: {why}.")
            return _Choice(survey).make()
    except Refused as why:
        return Submission(refused=f"The submission was not taken: {why}.")


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")


def _text(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n").rstrip()


class _Choice:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.rubric = survey, survey.rubric
        self.submission = Submission()
        self.bytes = limits.megabytes(limits.CODE_BYTES, "its code takes")
        self.count = limits.count(limits.CODE_FILES, "code files")
        self.home = self._home()
        self.plan = self._plan()

    def make(self) -> Submission:
        submission, survey = self.submission, self.survey
        own = survey.opened[:1] if survey.opened and "/" not in survey.opened[0] else []
        if inner := survey.opened[len(own) :]:
            submission.repairs.append(f"Unpacked {_some(inner)}.")
        if self.home and ["/".join(self.home)] != own:
            submission.repairs.append(f"Took the code from the folder {'/'.join(self.home)}.")
        chosen = {name: self._take_one(name, copies) for name, copies in survey.copies.items() if copies}
        for folder in dict.fromkeys([self.home, *(found.folder for found in chosen.values())]):
            self._take_helpers(folder)
        self._keep_old_names(chosen)
        self._take_report()
        self._read_stamps()
        self._account_for_the_rest()
        submission.files = dict(sorted(submission.files.items()))
        return submission

    def _home(self) -> Folder:
        """The folder with most of the files asked for; of equals, the latest upload, then the outermost."""
        held: Counter[Folder] = Counter()
        order: dict[Folder, int] = {}
        for copies in self.survey.copies.values():
            held.update({found.folder for found in copies})
            order |= {found.folder: found.order for found in copies}
        if held:
            return max(held, key=lambda folder: (held[folder], order[folder], -len(folder), folder))
        code = (found.folder for found in self.survey.others if found.node.name.endswith(".py"))
        return min(code, key=len, default=())

    def _plan(self) -> _Plan:
        for found in sorted(self.survey.plans, key=lambda found: found.folder != self.home)[:1]:
            with suppress(Refused, msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                return msgspec.json.decode(found.node.read(limits.megabytes(limits.MB, "")), type=_Plan)
        return _Plan()

    def _read(self, found: Found) -> bytes:
        self.count.spend(1)
        return found.node.read(self.bytes)

    def _take_one(self, name: str, copies: list[Found]) -> Found:
        """Take one copy as `name`. If the others differ from it, a person is told."""
        first, *rest = sorted(
            copies,
            key=lambda f: (f.folder != self.home, -f.order, f.node.name != name, len(f.folder), f.path),
        )
        content = self.submission.files[name] = self._read(first)
        if differing := [each.path for each in rest if _text(self._read(each)) != _text(content)]:
            self.submission.reviews.append(
                f"There are different versions of {name}. {first.path} was marked, not {_some(differing)}."
            )
        if first.node.name != name.rpartition("/")[2]:
            self.submission.repairs.append(f"Took {first.node.name} as {name}.")
        if first.folder != self.home and name in self.survey.copies:
            self.submission.repairs.append(f"Put {first.path} beside the other files.")
        return first

    def _take_helpers(self, folder: Folder) -> None:
        """The student's other modules and the rubric's extras: all under home, and what lies in `folder`."""
        groups: dict[str, list[Found]] = {}
        large = []
        for found in self.survey.others:
            inside, name = found.folder[len(folder) :], found.node.name
            if found.folder[: len(folder)] != folder or (inside and folder != self.home):
                continue
            if any(stem(step) != step for step in inside):  # nothing can be imported from another archive
                continue
            path = "/".join((*inside, name if inside else self._spelling(name)))
            if (
                name in self.plan.data_files
                or path in self.submission.files
                or not is_code(path, self.rubric)
            ):
                continue
            if not path.endswith(".py") and found.node.size > limits.EXTRA_BYTES:
                large.append(name)
            else:
                groups.setdefault(path, []).append(found)
        for path, copies in groups.items():
            if path in self.rubric.provided:  # ours are used, whatever these hold
                self.submission.files[path] = self._read(copies[0])
            else:
                self._take_one(path, copies)
        if large:
            self.submission.repairs.append(
                f"Left out as data, over {limits.EXTRA_BYTES // limits.MB} MB: {_some(large)}."
            )

    def _spelling(self, name: str) -> str:
        if name in self.rubric.provided:
            return name
        plain = original(name)
        return next((each for each in self.rubric.extras if each.lower() == plain.lower()), plain)

    def _keep_old_names(self, chosen: dict[str, Found]) -> None:
        """Code that says `import Features` worked for its author, and must work after the renaming."""
        files = self.submission.files
        for name, found in chosen.items():
            old = original(found.node.name)
            module = old.removesuffix(".py")
            if old not in files and module.isidentifier():
                imported = re.compile(rb"\b(?:from|import)\b[\w ,]* %b\b" % module.encode())
                if any(module.encode() in text and imported.search(text) for text in files.values()):
                    files[old] = _ALIAS.format(name.removesuffix(".py")).encode()

    def _take_report(self) -> None:
        """Matches in folders under the code, such as figures, count only if there is no other."""
        found = [
            each
            for each in self.survey.others
            if self.survey.is_report(each.node.name) and each.node.name not in self.plan.data_files
        ]
        depth = len(self.home)
        beside = [each for each in found if each.folder[:depth] != self.home or len(each.folder) == depth]
        candidates = sorted(beside or found, key=lambda each: (-each.order, -each.node.size, each.path))
        if not candidates:
            return
        first, *rest = candidates
        allowance = limits.megabytes(limits.REPORT_BYTES, "it takes")
        try:
            content = first.node.read(allowance)
            self.submission.report = first.node.name, content
            others = [
                e.path for e in rest if e.node.size != len(content) or e.node.read(allowance) != content
            ]
        except Refused as why:
            self.submission.reviews.append(f"The report {first.path}, or a copy of it, was not taken: {why}.")
            return
        if others:
            self.submission.reviews.append(
                f"More than one file could be the report. {first.path} was kept, and not {_some(others)}."
            )

    def _read_stamps(self) -> None:
        """The line that a skeleton puts in each student file outranks its plan."""
        submission = self.submission
        found = (_STAMP.search(submission.files.get(name, b"")[:4096]) for name in self.rubric.student_files)
        stamps = Counter(
            tuple(clean(p.decode(errors="replace")) for p in each.groups()) for each in found if each
        )
        if stamps:
            submission.built_for, submission.built_on_name, submission.built_on = stamps.most_common(1)[0][0]
        elif self.plan.data_digest:
            named = self.plan.assignment, self.plan.data, self.plan.data_digest
            submission.built_for, submission.built_on_name, submission.built_on = (
                clean(each[:200]) for each in named
            )
        if len(stamps) > 1:
            sets = _some([f"{name} {digest}" for _, name, digest in stamps])
            submission.reviews.append(f"The files come from skeletons built on different data sets: {sets}.")

    def _account_for_the_rest(self) -> None:
        """What was passed over is only a repair, unless a missing file could be in it."""
        submission, survey = self.submission, self.survey
        missing = [name for name, copies in survey.copies.items() if not copies]
        notes = [f"{path} was not opened: {why}." for path, why in survey.unopened[:5]]
        if survey.links:
            notes.append(f"Links are never followed, so these were skipped: {_some(survey.links)}.")
        (submission.reviews if missing else submission.repairs).extend(notes)
        notebooks = [found.path for found in survey.others if found.node.name.endswith(".ipynb")]
        if missing and notebooks:
            submission.reviews.append(
                f"{_some(missing)} is missing, and notebooks are not run: {_some(notebooks)}."
            )
