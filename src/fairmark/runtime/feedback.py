"""Results as plain text, for a terminal and for the exports that take text."""

from collections import Counter
from fractions import Fraction

from .job import Listing
from .result import CheckResult, Result, rounded
from .suite import CheckSuite
from .text import printable

LINES_SHOWN = 24  # of what the student's code printed


def explain(check: CheckResult, *, as_student: bool = False) -> str:
    """Why a check lost marks. A student reads only the hint of a hidden one."""
    lines = check.output.splitlines()
    output = "\n".join(lines if len(lines) <= LINES_SHOWN else [*lines[:8], "...", *lines[9 - LINES_SHOWN :]])
    parts = {
        "": check.message,
        "Tried: ": check.tried,
        "Where: ": check.where,
        "Hint: ": check.hint,
        "Printed: ": output,
    }
    if as_student and check.hidden:
        parts = {"Hint: ": check.hint}
    shown = (
        label + text.rstrip().replace("\n", "\n  " if label else "\n")
        for label, text in parts.items()
        if text
    )
    return printable("\n".join(shown))


def marks_table(suite: CheckSuite, listing: Listing, result: Result) -> str:
    """A row for each task that was run, then what was not run and what a person should look at."""
    rubric, ids = suite.rubric, {check.id for check in result.checks}
    ran = [check for check in listing.checks if check.id in ids]
    rows = []
    for task in result.tasks:
        most = rounded(sum((check.max_marks for check in ran if check.task == task.id), Fraction(0)))
        outcomes = Counter(check.outcome for check in result.checks if check.task == task.id)
        note = ", ".join(f"{count} {outcome.replace('_', ' ')}" for outcome, count in outcomes.items())
        rows.append((task.id, task.title, task.marks, most, note))
    covered = rounded(sum((check.max_marks for check in ran), Fraction(0)))
    rows.append(("Total", "", result.total, covered, ""))
    id_width, title_width = (max(len(str(row[column])) for row in rows) for column in (0, 1))
    lines = []
    for name, title, marks, most, note in rows:
        earned = "-" if marks is None else f"{marks:g}"
        lines.append(f"{name:<{id_width}}  {title:<{title_width}}  {earned:>6} / {most:<6g} {note}")
    lines += [f"{c.title}: {c.message}" for c in result.checks if c.outcome == "passed" and c.message]
    if unrun := round(sum(task.marks for task in rubric.tasks) - covered, 2):
        which = "hidden or unselected" if len(ran) < len(listing.checks) else "hidden"
        lines.append(
            f"Not run: {which if suite.is_skeleton else 'unselected'} checks, worth {unrun:g} more marks."
        )
    if manual := sum(item.marks for item in rubric.manual):
        lines.append(f"Marked by a person: {manual:g} more marks.")
    label = "Note" if suite.is_skeleton else "Review"
    return printable("\n".join(lines + [f"{label}: {reason}" for reason in result.reviews]))
