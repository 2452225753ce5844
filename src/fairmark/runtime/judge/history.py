"""What each check came to, in a form that a regrade can take up without running the check again."""

import hashlib
from pathlib import Path

import msgspec

from ..job import Check
from ..result import CheckResult
from ..suite import CheckSuite
from .diagnosis import Loss


class CheckRun(msgspec.Struct, array_like=True):
    """It holds no marks but in `record`, and those are worked out anew from `share`."""

    digest: str
    record: CheckResult
    share: str
    passes: list[str]  # the lines that each passing case ran
    loss: Loss | None
    reviews: list[str]  # those that this check was the first to ask for
    scores: dict[str, float]
    shares_worker: bool
    prerequisites: list[str] = []  # their outcomes, which is all that a check learns of them


def add_digests(suite: CheckSuite, checks: list[Check]) -> None:
    if suite.digests is None:
        return
    names = {check.id: (check.id, check.task, check.title) for check in checks}
    for check in checks:
        functions = suite.digests.functions.get(Path(check.path).relative_to(suite.root).as_posix(), {})
        rule = suite.rubric.checks.get(check.id)
        parts = [
            suite.digests.shared,
            functions.get(check.function) or functions.get(""),
            (check.task, check.title, check.hint, check.cpu_seconds, bool(rule and rule.inside)),
            [names[name] for name in check.requires],
            list(check.after),
        ]
        check.digest = hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def still_valid(history: bytes, checks: list[Check]) -> dict[str, CheckRun]:
    """The earlier runs of the checks that have not changed, by id. Each holds if its prerequisites do."""
    runs = msgspec.msgpack.decode(history, type=dict[str, CheckRun]) if history else {}
    valid = {each.id: run for each in checks if (run := runs.get(each.id)) and run.digest == each.digest}
    settled: set[str] = set()
    for check in checks:  # in running order
        if check.id in valid and settled.issuperset(check.requires + check.after):
            settled.add(check.id)
    # Another check may have had the same reason for a review, or may have used what this one set up.
    affects_others = any(runs[name].reviews or runs[name].shares_worker for name in runs.keys() - settled)
    return {} if affects_others else valid
