"""Results as plain text, for a terminal and for the exports that take text."""

import textwrap
from collections import Counter
from fractions import Fraction

from .failures import OUTCOMES, Failure, cost_of, failures_of, is_suspect, rows_of, state_of, title_of
from .job import Listing
from .result import CheckResult, CodeExcerpt, FileProblem, Result, rounded
from .suite import CheckSuite
from .text import printable

LINES_SHOWN = 24  # of what the student's code printed
FUNCTIONS_SHOWN = 3


def feedback_text(result: Result) -> str:
    """What is wrong with whole files, and then each cause of lost marks once."""
    parts = [describe_problem(problem, cost_of(problem, result)) for problem in result.file_problems]
    return "\n\n".join([*parts, *map(_describe_failure, failures_of(result))])


def describe_problem(problem: FileProblem, cost: str = "") -> str:
    return printable("\n".join(filter(None, [problem.message, cost, *map(_listing, problem.code)])))


def _describe_failure(failure: Failure) -> str:
    check = failure.check
    cost = f", {failure.lost:g} mark{'' if failure.lost == 1 else 's'} lost" * (check.outcome != "error")
    lines = [explain(check), failure.pointer]
    if failure.others and check.outcome != "not_attempted":
        lines.append("Probably for the same reason:")
        for other in failure.others:
            lines.append(f"- {other.title} ({OUTCOMES[other.outcome]})")
            if other.hint != check.hint and (check.hidden or not other.is_hint_general):
                lines.append(textwrap.indent(_labelled(_hint_label(other), other.hint), "  "))
    body = textwrap.indent("\n".join(filter(None, lines)), "  ")
    return printable(f"{check.title} (task {check.task}): {OUTCOMES[check.outcome]}{cost}\n{body}".rstrip())


def explain(check: CheckResult) -> str:
    """Why one check lost marks."""
    lines = check.output.splitlines()
    output = "\n".join(lines if len(lines) <= LINES_SHOWN else [*lines[:8], "...", *lines[9 - LINES_SHOWN :]])
    shown, rest = check.code[:FUNCTIONS_SHOWN], check.code[FUNCTIONS_SHOWN:]
    parts = [
        check.message.rstrip(),
        _labelled(_hint_label(check), check.hint),
        _labelled("Tried", check.tried),
        _labelled("Where", "" if check.has_stop_in_code else check.where),
        *map(_listing, shown),
        _labelled("Also ran", "; ".join(map(title_of, rest))),
        _labelled("Printed", output),
    ]
    return printable("\n".join(filter(None, parts)))


def _hint_label(check: CheckResult) -> str:
    return "About this check" if check.is_hint_general else "Hint"


def _labelled(label: str, text: str) -> str:
    return text and f"{label}: " + text.rstrip().replace("\n", "\n  ")


def _listing(excerpt: CodeExcerpt) -> str:
    lines = [f"{title_of(excerpt)}:"]
    for number, text in rows_of(excerpt):
        arrow = ">" if number == excerpt.stopped or is_suspect(excerpt, number) else " "
        lines.append(f"  {state_of(excerpt, number):<7} {arrow}{number:>4}  {text}".rstrip())
    return "\n".join(lines)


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
    # A terminal shows the end of the output, so a changed file is named here too.
    changed = [f"Note: {each.message}" for each in result.file_problems if each.kind == "replaced"]
    return printable("\n".join([*lines, *(f"{label}: {reason}" for reason in result.reviews), *changed]))
