"""What lateness costs."""

from datetime import UTC, datetime, timedelta
from fractions import Fraction

from ..runtime.rubric import Late, exact


def days_late(submitted: datetime, due: datetime) -> int:
    """Periods of 24 hours, or parts of one. Work that arrives at the very moment is on time."""
    # In UTC, since two times of one zone subtract as the wall clock shows them.
    return max(0, -((due.astimezone(UTC) - submitted.astimezone(UTC)) // timedelta(days=1)))


def after_penalty(earned: Fraction, obtainable: Fraction, days: int, late: Late) -> Fraction:
    if not days or late.policy == "none":
        return earned
    if late.policy == "zero" or (late.max_days is not None and days > late.max_days):
        return Fraction(0)
    lost = exact(late.per_day) * days
    kept = min(earned, obtainable - lost) if late.policy == "ceiling" else earned * (1 - lost / 100)
    return max(Fraction(0), kept)
