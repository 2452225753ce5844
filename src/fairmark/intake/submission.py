"""One submission: which of its files are marked, what was mended, and what a person should look at."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from ..runtime.code import is_code, same_text
from ..runtime.errors import UserError
from ..runtime.rubric import Rubric
from . import limits
from .archives import stem
from .limits import Refused
from .names import earlier_names, is_python
from .notebooks import cell_texts, code_of_file, comes_from, fit_to_keep, is_notebook_file
from .omissions import STAMP, HandedOut, Mentions, code_texts, left_out, other_work, some
from .packages import Folder, destination
from .survey import Found, Survey
from .tree import Node, clean, folder_of, from_disk

_ALIAS = "import sys\n\nimport {0}\n\nsys.modules[__name__] = {0}\n"


@dataclass
class Submission:
    files: dict[str, bytes] = field(default_factory=dict)
    report: tuple[str, bytes] | None = None
    other_versions: dict[tuple[str, str], bytes] = field(default_factory=dict)  # by name and path
    repairs: list[str] = field(default_factory=list)
    reviews: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)  # those of `reviews` that the student is told too
    doubts: list[str] = field(default_factory=list)  # reasons for review, if the checks take marks off
    missing: str = ""  # the one of `reviews` that names the files that were not handed in
    refused: str = ""  # why nothing could be taken
    built_on: str | None = None  # the digest of the data set that its skeleton names
    built_on_name: str = ""  # that data set's name
    built_for: str = ""  # the assignment that its skeleton names

    def tell(self, notice: str) -> None:
        """Ask for review, and put the reason at the top of the student's feedback."""
        self.reviews.append(notice)
        self.notices.append(notice)


class _Plan(msgspec.Struct):
    """What is needed of a skeleton's checks/plan.json."""

    assignment: str = ""
    data: str = ""
    data_digest: str | None = None
    data_files: list[str] = []


def load_submission(path: Path, rubric: Rubric, handed_out: HandedOut | None = None) -> Submission:
    """Take one student's folder or archive."""
    if not path.exists():
        raise UserError(f"{path} does not exist")
    node = from_disk(path)
    return take(node if node.kind == "folder" else folder_of([node]), rubric, handed_out)


def take(
    top: Node, rubric: Rubric, handed_out: HandedOut | None = None, elsewhere: Sequence[str] = ()
) -> Submission:
    """`elsewhere` names other work of the student's that `top` does not hold."""
    survey = Survey(rubric)
    try:
        with survey.unpacker:
            survey.run(top)
            if survey.unopened and not any(survey.copies.values()):
                path, why = survey.unopened[0]
                return Submission(refused=f"{path} was not opened: {why}.")
            return _Choice(survey, handed_out or HandedOut()).make(elsewhere)
    except Refused as why:
        return Submission(refused=f"The submission was not taken: {why}.")


class _Choice:
    def __init__(self, survey: Survey, handed_out: HandedOut) -> None:
        self.survey, self.rubric = survey, survey.rubric
        self.submission = Submission()
        self.bytes = limits.megabytes(limits.CODE_BYTES, "its code takes")
        self.count = limits.count(limits.CODE_FILES, "code files")
        self.extra_bytes = limits.megabytes(limits.EXTRA_BYTES, "with the other extras it takes")
        self.contents: dict[int, bytes] = {}  # by the identity of each node that has been read
        self.notebook_bytes = limits.megabytes(limits.NOTEBOOK_BYTES, "its notebooks take")
        self._has_packages = any("/" in name for name in self.rubric.student_files)
        self._find_renamed_notebooks(handed_out)
        self.home = self._home()
        self.plan = self._plan()
        data = {*handed_out.data, *self.plan.data_files, *(each.name for each in self.rubric.data_folders)}
        self.handed_out = HandedOut(handed_out.files, data)

    def make(self, elsewhere: Sequence[str]) -> Submission:
        submission, survey = self.submission, self.survey
        own = survey.opened[:1] if survey.opened and "/" not in survey.opened[0] else []
        if inner := survey.opened[len(own) :]:
            submission.repairs.append(f"Unpacked {some(inner)}.")
        if self.home and ["/".join(self.home)] != own:
            submission.repairs.append(f"Took the code from the folder {'/'.join(self.home)}.")
        chosen = {name: self._take_one(name, copies) for name, copies in survey.copies.items() if copies}
        for folder in dict.fromkeys([self.home, *(found.root for found in chosen.values())]):
            self._take_helpers(folder, {name: found.folder for name, found in chosen.items()})
        self._keep_old_names(chosen)
        self._take_report()
        self._read_stamps()
        self._account_for_the_rest(elsewhere)
        submission.files = dict(sorted(submission.files.items()))
        return submission

    def _find_renamed_notebooks(self, handed_out: HandedOut) -> None:
        """`Copy of lab.ipynb` is known by its cells. It is looked for only if lab.ipynb holds no work."""
        survey = self.survey
        for name in self.rubric.notebooks:
            copies, blank = survey.copies[name], handed_out.files.get(name)
            if all(handed_out.is_untouched(name, self._read(each)) for each in copies):
                others = [each for each in survey.others if is_notebook_file(each.node.name)]
                is_only = len(others) == len(self.rubric.notebooks) == 1 and not copies
                for each in others:
                    if is_only or (blank and comes_from(blank, self._read(each))):
                        copies.append(each)
                        survey.others.remove(each)

    def _home(self) -> Folder:
        """The folder with most of the files asked for; of equals, the latest upload, then the outermost."""
        held: Counter[Folder] = Counter()
        order: dict[Folder, int] = {}
        for copies in self.survey.copies.values():
            held.update({found.root for found in copies})
            order |= {found.root: found.order for found in copies}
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
        if id(found.node) not in self.contents:
            self.count.spend(1)
            if self.rubric.notebooks and is_notebook_file(found.node.name):
                return self._read_notebook(found)
            is_extra = not is_python(found.node.name) and self.survey.is_extra(found.node.name)
            self.contents[id(found.node)] = found.node.read(self.extra_bytes if is_extra else self.bytes)
        return self.contents[id(found.node)]

    def _read_notebook(self, found: Found) -> bytes:
        saved = found.node.read(self.notebook_bytes)
        content = self.contents[id(found.node)] = fit_to_keep(saved)
        self.bytes.spend(max(0, len(content) - limits.KEPT_OUTPUT_BYTES))
        if len(saved) > limits.KEPT_OUTPUT_BYTES and len(content) < len(saved):
            self.submission.repairs.append(f"Left out some of the saved outputs of {found.node.name}.")
        return content

    def _take_one(self, name: str, copies: list[Found]) -> Found:
        """Take one copy as `name`. If the others differ from it, a person is told."""

        def rank(f: Found) -> tuple[bool, bool, int, bool, int, str]:
            is_blank = bool(copies[1:]) and self.handed_out.is_untouched(name, self._read(f))
            return (
                is_blank,
                f.root != self.home,
                -f.order,
                "/".join((*f.folder[len(f.root) :], f.node.name)) != name,
                len(f.folder),
                f.path,
            )

        first, *rest = sorted(copies, key=rank)
        for each in copies:
            each.is_taken = True
        content = self.submission.files[name] = self._read(first)
        typed = cell_texts if is_notebook_file(name) else bytes
        others = {e.path: self._read(e) for e in rest if not same_text(typed(self._read(e)), typed(content))}
        self.submission.other_versions |= {(name, path): each for path, each in others.items()}
        if differing := list(others):
            self.submission.tell(
                f"There are different versions of {name}. {first.path} was marked, not {some(differing)}."
            )
        if first.node.name != name.rpartition("/")[2]:
            self.submission.repairs.append(f"Took {first.node.name} as {name}.")
        if name in self.survey.copies and first.depth < name.count("/"):
            self.submission.repairs.append(f"Put {first.path} in {name.rpartition('/')[0]}/.")
        elif name in self.survey.copies and first.root != self.home:
            self.submission.repairs.append(f"Put {first.path} beside the other files.")
        return first

    def _take_helpers(self, folder: Folder, placed: dict[str, Folder]) -> None:
        """The student's other modules and the rubric's extras: all under home, and what lies in `folder`."""
        candidates = []
        for found in self.survey.others:
            inside, name = found.folder[len(folder) :], found.node.name
            if found.folder[: len(folder)] != folder or (inside and folder != self.home):
                continue
            if any(stem(step) != step for step in inside):  # nothing can be imported from another archive
                continue
            if is_python(name) and self._has_packages:
                inside = destination(found.folder, placed) or inside
            if name not in self.handed_out.data or name in self.rubric.extras:
                candidates.append((inside, found))
        texts = [self._read(found) for _, found in candidates if is_python(found.node.name)]
        mentions = Mentions([*texts, *code_texts(self.submission.files)])
        groups: dict[str, list[Found]] = {}
        for inside, found in sorted(candidates, key=lambda each: each[1].node.size):
            path = "/".join((*inside, found.node.name if inside else self._spelling(found, mentions)))
            if path not in self.submission.files and is_code(path, self.rubric):
                groups.setdefault(path, []).append(found)
        for path, copies in groups.items():
            try:
                if path in self.rubric.provided:  # ours are used, whatever these hold
                    self.submission.files[path] = self._read(copies[0])
                else:
                    self._take_one(path, copies)
            except Refused as why:
                if is_python(path):
                    raise
                self.submission.tell(f"{copies[0].path} was left out: {why}.")

    def _spelling(self, found: Found, mentions: Mentions) -> str:
        """A file keeps its name, unless the rubric or the student's code wants it under an earlier one."""
        name = found.node.name
        wanted = {each.lower(): each for each in (*self.rubric.extras, *self.rubric.provided)}
        # Only Canvas adds `-1` to a name. Anywhere else, that is more likely the student's own numbering.
        is_numbered = not found.order and not is_python(name) and re.search(r"[- ]\d+\.\w+$", name)
        for each in earlier_names(name):
            if each.lower() in wanted:
                return wanted[each.lower()]
            if mentions.has(each) or (is_numbered and is_code(name, self.rubric)):
                return each
        return name

    def _keep_old_names(self, chosen: dict[str, Found]) -> None:
        """Code that says `import Features` worked for its author, and must work after the renaming."""
        files = self.submission.files
        for name, found in chosen.items():
            *_, old = earlier_names(found.node.name)
            if (
                is_python(name)
                and "/" not in name
                and old not in files
                and Mentions(list(files.values())).imports(old.removesuffix(".py"))
            ):
                files[old] = _ALIAS.format(name.removesuffix(".py")).encode()

    def _take_report(self) -> None:
        """Matches in folders under the code, such as figures, count only if there is no other."""
        found = [
            each
            for each in self.survey.others
            if self.survey.is_report(each.node.name) and each.node.name not in self.handed_out.data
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
            others = [e for e in rest if e.node.size != len(content) or e.node.read(allowance) != content]
        except Refused as why:
            self.submission.tell(f"The report {first.path}, or a copy of it, was not taken: {why}.")
            return
        if others:
            paths = some([each.path for each in others])
            self.submission.tell(
                f"More than one file could be the report. {first.path} was kept, and not {paths}."
            )
        with suppress(Refused):  # markers are shown as many of the others as the limit allows
            for each in others[:5]:
                self.submission.other_versions["", each.path] = each.node.read(allowance)

    def _read_stamps(self) -> None:
        """The line that a skeleton puts in each student file outranks its plan."""
        submission = self.submission
        texts = (code_of_file(name, submission.files.get(name, b"")) for name in self.rubric.student_files)
        found = (STAMP.search(text[:4096]) for text in texts)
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
            sets = some([f"{name} {digest}" for _, name, digest in stamps])
            submission.reviews.append(f"The files come from skeletons built on different data sets: {sets}.")

    def _account_for_the_rest(self, elsewhere: Sequence[str]) -> None:
        """Whatever was passed over is for a person to look at, if it could have changed the mark."""
        submission, survey = self.submission, self.survey
        missing = [name for name, copies in survey.copies.items() if not copies]
        notes = [f"{path} was not opened: {why}." for path, why in survey.unopened[:5]]
        if survey.links:
            notes.append(f"Links are never followed, so these were skipped: {some(survey.links)}.")
        (submission.reviews if missing else submission.repairs).extend(notes)
        submission.doubts += [] if missing else notes
        untouched = [n for n in survey.copies if self.handed_out.is_untouched(n, submission.files.get(n))]
        others = (
            [*other_work(survey, submission.files, self.handed_out), *elsewhere]
            if missing or untouched
            else []
        )
        beside = f" The student also has {some(others)}, which was not marked." * bool(others)
        if missing:
            submission.missing = f"{some(missing)} {'were' if missing[1:] else 'was'} not handed in.{beside}"
            submission.reviews.append(submission.missing)
        if untouched and others:
            submission.tell(f"Nothing in {some(untouched)} differs from the skeleton.{beside}")
        if wanted := left_out(survey, submission.files, self.handed_out):
            submission.doubts.append(
                f"The checks or the student's code may need {some(wanted)}, which was left out. "
                "The rubric's `extras` can ask for it."
            )
