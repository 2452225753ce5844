"""The review queue: the reasons for review sorted into kinds, and the evidence for each."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ..gradebook.totals import Grade
from ..runtime.result import CheckResult, Result, is_short


class ReviewKind(NamedTuple):
    title: str
    advice: str
    is_about_code: bool = False  # a repair may settle it
    may_pass: bool = False  # marking the same files again may settle it


# The first pattern that a reason matches gives its kind.
_KINDS = {
    r"^There are different versions of": ReviewKind(
        "Two versions of a file", "Compare them, and choose the one that the student meant.", True
    ),
    r"^\S+ could not be (loaded|read)": ReviewKind(
        "A file did not load", "If a slip is all that is wrong, repair a copy and mark it again.", True
    ),
    r"^The code needs": ReviewKind(
        "The code needs something that is not here",
        "Install it and mark again, or repair a copy.",
        True,
        True,
    ),
    r"^No report was|could be the report|^The report ": ReviewKind(
        "The report is missing or in doubt", "Look at what was handed in."
    ),
    r"not handed in\.| is missing|differs from the skeleton": ReviewKind(
        "A file is missing or untouched", "See whether the work is in another file.", True
    ),
    r"within \S+ of the threshold": ReviewKind(
        "A score is close to a threshold", "Accept the mark, or adjust the task."
    ),
    r"may interfere with|passes only inside|after the hidden checks were revealed": ReviewKind(
        "The marks may not have been earned", "Read the code, and accept the mark or adjust it."
    ),
    r" went wrong |^A worker could not": ReviewKind(
        "The machine or the sandbox may be the cause", "Mark it again, or adjust the task.", True, True
    ),
    r"does slow work": ReviewKind("Slow work on import", "See whether it cost any marks.", True),
    r"^There are two values": ReviewKind(
        "Two markers disagree", "Accept the value that counts for now, or give the other."
    ),
    r"time of (this )?submission|^This is late|calls this late|days late": ReviewKind(
        "Lateness is in doubt", "Check the time in the LMS."
    ),
    r"earlier attempt|nothing had been handed in|was given out of|hides the later": ReviewKind(
        "Something changed after a decision", "Give the decision again, or take it back."
    ),
}
NO_MARK = ReviewKind(
    "Marking went wrong", "The fault is not the student's. Mend it, and mark again.", False, True
)
OTHER = ReviewKind("Other reasons", "Look at the work, and accept the mark or adjust it.", True, True)


@dataclass
class ReviewGroup:
    kind: ReviewKind
    entries: list[tuple[Grade, str]] = field(default_factory=list)  # each with its reason


def review_groups(grades: list[Grade]) -> list[ReviewGroup]:
    """Students with no mark come first, and then the commonest kinds."""
    groups: dict[ReviewKind, ReviewGroup] = {}
    for grade in grades:
        for reason in grade.reviews:
            kind = kind_of(grade, reason)
            groups.setdefault(kind, ReviewGroup(kind)).entries.append((grade, reason))
    return sorted(groups.values(), key=lambda g: (g.kind != NO_MARK, g.kind == OTHER, -len(g.entries)))


def kind_of(grade: Grade, reason: str) -> ReviewKind:
    if grade.status == "error":
        return NO_MARK
    return next((kind for pattern, kind in _KINDS.items() if re.search(pattern, reason)), OTHER)


def evidence(result: Result, reason: str) -> CheckResult | None:
    """The check that best shows what a reason is about: one that names the same task, file or library."""
    checks = sorted(result.checks, key=lambda check: (not is_short(check), not check.where, check.hidden))
    if task := re.match(r"Task (\S+): ", reason):
        return next((check for check in checks if check.task == task[1] and is_short(check)), None)
    if named := re.match(r"The check (\S+) |The code needs (?:the \w+ )?([^\s,]+)|(\S+\.\w+)\b", reason):
        name = named[named.lastindex or 0]
        return next((c for c in checks if is_short(c) and (name == c.id or name in c.message)), None)
    return None
