"""How late a submission is, and what that costs."""

from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from ..runtime.rubric import Late, exact
from .decisions import Decisions, GrantExtension, SetTime
from .records import Due, Scheme, SubmissionRecord


class Lateness(NamedTuple):
    days: int
    doubt: str = ""  # for a person to settle
    times: tuple[datetime, datetime] | None = None  # of submission and the deadline, by the deadline's clock


def days_late(submitted: datetime, due: datetime) -> int:
    """Days, or parts of one, by the clock of the due date's zone. Work at the very moment is on time."""
    submitted = submitted.astimezone(UTC)
    days = max(0, (submitted - due.astimezone(UTC)).days - 1)
    while submitted > (due + timedelta(days=days)).astimezone(UTC):  # adding days keeps the time of day
        days += 1
    return days


def extended(due: Due, extension: GrantExtension) -> datetime:
    local = due.local
    return extension.due.astimezone(local.tzinfo) if extension.due else local + timedelta(extension.days)


def own_due(due: Due, decisions: Decisions) -> datetime:
    """An extension never brings the deadline forward, even once the class's has moved past it."""
    return max([due.local, *(extended(due, each) for each, _ in decisions.standing(GrantExtension))])


def lateness(scheme: Scheme, submission: SubmissionRecord, decisions: Decisions) -> Lateness:
    """How late the submission is, by the student's own deadline."""
    if submission.stored_late_days is not None and not decisions.standing(SetTime):
        is_unsure = bool(submission.stored_late_days and decisions.standing(GrantExtension))
        doubt = "The days late are from before the folder was migrated; mark this student's download again."
        return Lateness(submission.stored_late_days, doubt * is_unsure)
    if scheme.due is None:
        return Lateness(0, "The LMS calls this late, but no --due was given." * submission.flagged_late)
    due, time, doubt = own_due(scheme.due, decisions), submission.submitted, ""
    is_on_time = submission.source == "canvas" and not submission.flagged_late
    for given, decision in decisions.standing(SetTime):
        if decision.attempt == submission.attempt and (time is None or not decision.source):
            time = given.time  # a person's own word outranks the download's, and a sheet's does not
        elif time is None and not is_on_time:
            time = given.time
            doubt = f"The time of submission, {given}, is an earlier attempt's; give this one's with --times."
            if not decision.attempt:
                doubt = (
                    f"The time of submission, {given}, may be that of another attempt; "
                    "download the work and the times again, and mark with both."
                )
    if time is None:
        unknown = "The time of this submission is not known, so no late penalty was taken; see --times."
        return Lateness(0, "" if is_on_time else unknown)
    time = time.astimezone(due.tzinfo) if time.tzinfo else time.replace(tzinfo=due.tzinfo)
    days = days_late(time, due)
    if days and scheme.unknown_extensions and not decisions.standing(GrantExtension):
        strangers = ", ".join(scheme.unknown_extensions[:5])
        doubt = doubt or f"This is late, and there are extensions for unknown ids ({strangers})."
    return Lateness(days, doubt, (time, due) if days else None)


def after_penalty(earned: Fraction, obtainable: Fraction, days: int, late: Late) -> Fraction:
    """What the rubric's late policy leaves of `earned`."""
    if not days or late.policy == "none":
        return earned
    if late.policy == "zero" or (late.max_days is not None and days > late.max_days):
        return Fraction(0)
    lost = exact(late.per_day) * days
    kept = min(earned, obtainable - lost) if late.policy == "ceiling" else earned * (1 - lost / 100)
    return max(Fraction(0), kept)
