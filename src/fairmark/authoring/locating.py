"""Measures how well feedback locates faults whose place is known: those of wrong variants and mutants."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from ..runtime.code import python_texts
from ..runtime.judge.suspects import MOST_SUSPECTS
from ..runtime.result import Result
from .trials import Finding

Lines = set[tuple[str, int]]  # by file, or by notebook cell, and number


def changed_lines(solved: dict[str, bytes], files: dict[str, bytes]) -> Lines:
    """Where `files` differ from the reference. Lines that were removed are laid to their two neighbours."""
    changed: Lines = set()
    for file in (file for file, content in files.items() if content != solved.get(file)):
        before = python_texts(file, solved[file]) if file in solved else {}
        for name, text in python_texts(file, files[file]).items():
            old, new = before.get(name, b"").splitlines(), text.splitlines()
            for kind, _, _, start, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
                if kind != "equal":
                    numbers = range(start + 1, end + 1) or (start, start + 1)
                    changed |= {(name, number) for number in numbers}
    return changed


@dataclass
class LocatingFigures:
    solved: dict[str, bytes]
    faults: int = 0
    functions: int = 0  # shown, over all the faults
    not_shown: list[str] = field(default_factory=list)
    pointed: int = 0
    misled: list[str] = field(default_factory=list)
    cut_short: int = 0

    def add(self, name: str, files: dict[str, bytes], result: Result, *, is_whole: bool = True) -> None:
        """Unless it `is_whole`, marking stopped at the first loss, which is too little to point by."""
        changed = changed_lines(self.solved, files)
        excerpts = [each for check in result.checks for each in check.code]
        excerpts += [each for problem in result.file_problems for each in problem.code]
        self.faults += 1
        self.functions += len({(each.file, each.function) for each in excerpts})
        if changed.isdisjoint((each.file, number) for each in excerpts for number in each.lines):
            self.not_shown.append(name)
        suspects = {(each.file, *span) for each in excerpts for span in each.suspects}
        self.cut_short += not is_whole
        if suspects and is_whole:
            self.pointed += 1
            lines = {(file, number) for file, first, last in suspects for number in range(first, last + 1)}
            if len(suspects) > MOST_SUSPECTS or changed.isdisjoint(lines):
                self.misled.append(name)

    def findings(self, *, with_names: bool) -> Iterator[Finding]:
        if not self.faults:
            return
        shown = _share(self.faults - len(self.not_shown), self.faults)
        summary = (
            f"shows the faulty function for {shown}, among {self.functions / self.faults:.1f} on average"
        )
        yield Finding(
            "feedback", "feedback", summary, details=_named("not shown", self.not_shown, with_names)
        )
        summary = f"points to lines for {self.pointed or 'none'} of {self.faults - self.cut_short}"
        if self.pointed:
            right = _share(self.pointed - len(self.misled), self.pointed)
            summary += f", and the changed line is among at most {MOST_SUSPECTS} for {right}"
        details = _named("points elsewhere", self.misled, with_names)
        if self.cut_short:
            details.append(
                f"{self.cut_short} slow mutants stopped at their first loss; --feedback marks them whole."
            )
        yield Finding("feedback", "feedback", summary, details=details)


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})"


def _named(label: str, names: list[str], is_wanted: bool) -> list[str]:
    return [f"{label}: {name}" for name in names] if is_wanted else []
