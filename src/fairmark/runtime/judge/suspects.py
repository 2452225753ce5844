"""Singles out the few lines that set failing checks apart from passing ones."""

from collections import Counter

from .locations import Statement

MOST_SUSPECTS = 3


def suspects_among(failing: list[list[Statement]], passing: list[list[Statement]]) -> list[Statement]:
    """Of the statements that every failing check ran, those that the fewest passing checks did.

    At most half of the passing checks that entered its function may have run one. The conditions that lead
    to them are added if there is room, and there are none if more than three would be left.
    """
    runs = Counter(statement for ran in passing for statement in ran)
    entries = Counter(unit for ran in passing for unit in {statement.unit for statement in ran})
    common = set(failing[0]).intersection(*failing[1:])
    rare = [each for each in common if entries[each.unit] and 2 * runs[each] <= entries[each.unit]]
    fewest = min((runs[each] for each in rare), default=0)
    rarest = {each for each in rare if runs[each] == fewest}
    for found in (rarest | {each.guard for each in rarest if each.guard}, rarest):
        if len(found) <= MOST_SUSPECTS:
            return sorted(found, key=lambda each: (each.unit.source.file, each.first))
    return []
