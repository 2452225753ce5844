"""A result as Gradescope's results.json."""

from fractions import Fraction
from typing import Any

from msgspec.structs import replace

from ...runtime.failures import Failure
from ...runtime.feedback import describe_problem, explain
from ...runtime.result import CheckResult, Result, is_short, rounded
from ...runtime.text import printable

TEXT = {"output_format": "text", "test_output_format": "text", "test_name_format": "text"}
OUTCOMES = {
    "not_attempted": "Not attempted.",
    "timeout": "It ran out of time.",
    "crashed": "It crashed.",
    "out_of_memory": "It ran out of memory.",
    "blocked": "Not run: it needs another check to pass first.",
}
OUR_FAULT = "The autograder went wrong, so this has no mark yet. It is not your doing: tell the course staff."


def unscored(message: str) -> dict[str, Any]:
    """With no score and no tests, Gradescope takes the run as failed, and not as a mark of 0."""
    return {**TEXT, "stdout_visibility": "hidden", "output": printable(message)}


def scored(result: Result, hidden: str, notes: list[str]) -> dict[str, Any]:
    """`hidden` is the visibility of hidden checks. The top-level output, always shown, has no marks."""
    if result.total is None:
        return unscored(OUR_FAULT)
    tests = [_test(check, result, hidden if check.hidden else "visible") for check in result.checks]
    numbers = {task.id: 0 for task in result.tasks}
    for check, test in zip(result.checks, tests, strict=True):
        numbers[check.task] += 1
        test["number"] = f"{list(numbers).index(check.task) + 1}.{numbers[check.task]}"
    if result.reviews:
        reasons = printable("\n".join(result.reviews))
        tests.insert(
            0, {"name": "For staff: review", "status": "failed", "output": reasons, "visibility": "hidden"}
        )
    lines = [*map(describe_problem, result.file_problems), *notes, f"Marked on the data set {result.data!r}."]
    if hidden != "visible" and (count := sum(check.hidden for check in result.checks)):
        lines.append(f"Your mark also depends on {count} hidden checks, which are shown later.")
    extra = {"status": result.status, "isolation": result.isolation, "versions": result.versions}
    return unscored("\n".join(lines)) | {"score": result.total, "tests": tests, "extra_data": extra}


def _test(check: CheckResult, result: Result, visibility: str) -> dict[str, Any]:
    lines = [explain(replace(check, message=check.message or OUTCOMES.get(check.outcome, "")))]
    lines += [Failure(check).pointer]
    lines += [
        f"Probably for the same reason as: {each.title}" for each in result.checks if each.id == check.cause
    ]
    return {
        "name": printable(f"Task {check.task}: {check.title}"),
        "score": rounded(Fraction(check.marks or 0)),
        "max_score": rounded(Fraction(check.max_marks)),
        "status": "failed" if is_short(check) else "passed",
        "output": printable("\n".join(filter(None, lines))) if is_short(check) else "",
        "visibility": visibility,
    }
