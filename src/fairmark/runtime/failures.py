"""A result's lost marks by cause, in the order in which pages and terminals show them."""

from dataclasses import dataclass, field

from .result import CheckResult, CodeExcerpt, FileProblem, Result, is_short

OUTCOMES = {
    "passed": "part marks",
    "failed": "failed",
    "not_attempted": "not attempted",
    "timeout": "out of time",
    "crashed": "crashed",
    "out_of_memory": "out of memory",
    "blocked": "not run",
    "error": "not marked",
}


@dataclass
class Failure:
    """A check that earned less than it could, with those that seem to have the same cause."""

    check: CheckResult
    others: list[CheckResult] = field(default_factory=list)

    @property
    def lost(self) -> float:
        return marks_lost([self.check, *self.others])

    @property
    def pointer(self) -> str:
        """A sentence on the lines to look at first, if the checks single any out."""
        places = [(excerpt.file, first) for excerpt in self.check.code for first, _ in excerpt.suspects]
        if not places:
            return ""
        one_file = len({file for file, _ in places}) == 1
        *rest, last = (str(line) if one_file else f"{line} of {file}" for file, line in places)
        lines = f"lines {', '.join(rest)} and {last}" if rest else f"line {last}"
        return f"Look first at {lines}: the failing checks went this way, and few of the passing ones did."


def marks_lost(checks: list[CheckResult]) -> float:
    return round(sum(check.max_marks - (check.marks or 0) for check in checks), 2)


def stopped_by(problem: FileProblem, result: Result) -> list[CheckResult]:
    return [check for check in result.checks if check.cause == problem.file]


def cost_of(problem: FileProblem, result: Result) -> str:
    """A sentence on the marks that could not be earned, if there are any."""
    if not (checks := stopped_by(problem, result)):
        return ""
    many, marks = len(checks) > 1, marks_lost(checks)
    worth = f"worth {marks:g} mark{'' if marks == 1 else 's'}"
    return f"Because of this, {len(checks)} check{'s' * many} {worth} could not run."


def failures_of(result: Result) -> list[Failure]:
    """The costliest first, and then what was not attempted. Those of a file's problem are left out."""
    files = {problem.file for problem in result.file_problems}
    lost = [check for check in result.checks if is_short(check) and check.cause not in files]
    by_key: dict[object, Failure] = {}
    by_id: dict[str, Failure] = {}
    for check in sorted(
        lost, key=lambda check: (bool(check.cause), check.outcome == "blocked", check.hidden)
    ):
        failure = by_id.get(check.cause) or by_key.setdefault(_key(check), Failure(check))
        if failure.check is not check:
            failure.others.append(check)
        by_id[check.id] = failure
    for failure in by_key.values():
        failure.others.sort(key=lambda check: check.outcome == "blocked")
    return sorted(by_key.values(), key=lambda each: (each.check.outcome == "not_attempted", -each.lost))


def _key(check: CheckResult) -> object:
    if check.outcome in ("not_attempted", "blocked", "error"):
        return check.task, check.outcome
    return (check.message, check.where) if check.where and not (check.tried or check.code) else check.id


def state_of(excerpt: CodeExcerpt, line: int) -> str:
    """`stopped`, `ran` or `not run`; or nothing, for a line with no code or one of which nothing is known."""
    if line == excerpt.stopped:
        return "stopped"
    return "ran" if line in excerpt.ran else "not run" if line in excerpt.not_run else ""


def is_suspect(excerpt: CodeExcerpt, line: int) -> bool:
    return any(first <= line <= last for first, last in excerpt.suspects)


def title_of(excerpt: CodeExcerpt) -> str:
    return f"{excerpt.file}, in {excerpt.function}" if excerpt.function else excerpt.file


def rows_of(excerpt: CodeExcerpt) -> list[tuple[int, str]]:
    """Its lines, less the indentation that they all share."""
    texts = {number: text.expandtabs(4) for number, text in excerpt.lines.items()}
    indent = min((len(text) - len(text.lstrip()) for text in texts.values() if text), default=0)
    return [(number, text[indent:]) for number, text in texts.items()]
