"""Singles out the few lines that set failing checks apart from passing ones."""

from collections.abc import Collection

from .locations import Statement

MOST_SUSPECTS = 3


def suspects_among(failing: list[Collection[Statement]], passed: Collection[Statement]) -> list[Statement]:
    """The statements that every failing check ran and no passing one did, and the conditions that led there.

    There are none unless some check passed through the same function, and there are at most three.
    """
    tried = {statement.unit for statement in passed}
    apart = [
        s for s in failing[0] if s not in passed and s.unit in tried and all(s in run for run in failing)
    ]
    guards = [s.guard for s in apart if s.guard]
    found = list(dict.fromkeys([*guards, *apart]))
    return sorted(found, key=lambda s: (s.unit.source.file, s.first)) if len(found) <= MOST_SUSPECTS else []
