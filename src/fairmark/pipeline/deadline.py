"""The class's due date, each student's own, and how late that makes them."""

import re
from collections.abc import Collection
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from ..gradebook.late import days_late
from ..intake import ClassDownload, Entry
from ..intake.times import read_extensions, read_times
from ..runtime.errors import UserError
from ..runtime.rubric import Late
from ..sheets import parse_time

EXAMPLE = '"2027-03-25 17:00 Europe/London"'


def parse_due(text: str) -> datetime:
    zone: tzinfo | None = None
    moment = text.strip()
    if named := re.search(r"\s([A-Za-z_]+/[\w/+-]+)$", moment):
        zones = {name.lower(): name for name in available_timezones()}
        if named[1].lower() not in zones:
            raise UserError(f"--due: there is no time zone {named[1]!r}; write it as {EXAMPLE}")
        zone, moment = ZoneInfo(zones[named[1].lower()]), moment[: named.start()]
    try:
        due = parse_time(moment, zone)
    except ValueError as error:
        raise UserError(f"--due: {error}") from None
    if due.tzinfo is None:
        raise UserError(f"--due needs a time zone, as in {EXAMPLE}")
    return due


class Deadline:
    """Times that name no zone are taken to be in the due date's."""

    def __init__(
        self, options: dict[str, str], late: Late, download: ClassDownload, ids: Collection[str]
    ) -> None:
        self.costs = late.policy != "none"
        self.has_flags = download.source == "canvas"
        self.due = parse_due(options["due"]) if "due" in options else None
        self.times: dict[str, datetime] = {}
        self.extensions: dict[str, datetime | timedelta] = {}
        if self.due and self.due.tzinfo:
            if "times" in options:
                self.times = read_times(Path(options["times"]), self.due.tzinfo, ids)
            if "extensions" in options:
                self.extensions = read_extensions(Path(options["extensions"]), self.due.tzinfo, ids)
        elif needy := [name for name in ("times", "extensions") if name in options]:
            raise UserError(f"--{needy[0]} needs a due date, such as --due {EXAMPLE}")
        self.strangers = ", ".join(sorted(self.extensions.keys() - ids)[:5])
        self.notes = self._notes(download)

    def _notes(self, download: ClassDownload) -> list[str]:
        if self.due is None:
            return ["No --due was given, so the late policy is not applied."] if self.costs else []
        notes = [] if self.costs else ["The rubric sets no late policy, so late work loses nothing."]
        if untimed := sum(not self._submitted(entry) for entry in download.entries):
            stand_in = " Those that Canvas does not call late count as on time." if self.has_flags else ""
            notes.append(
                f"{untimed} of {len(download.entries)} submissions have no time; "
                f"give the LMS's sheet of times with --times.{stand_in}"
            )
        if self.strangers:
            notes.append(f"There are extensions for ids that are not in the class: {self.strangers}.")
        return notes

    def _submitted(self, entry: Entry) -> datetime | None:
        assert self.due
        time = entry.submitted or self.times.get(entry.student)  # the download's is that of this attempt
        return time.replace(tzinfo=self.due.tzinfo) if time and not time.tzinfo else time

    def lateness(self, entry: Entry) -> tuple[int, list[str]]:
        """The days late, and any doubt that a person should settle."""
        days, doubt = 0, ""
        if self.due is None:
            doubt = "The LMS calls this late, but no --due was given." if entry.flagged_late else ""
        elif submitted := self._submitted(entry):
            own = self.extensions.get(entry.student, timedelta())
            # An extension never brings the deadline forward, even once the class's has moved past it.
            days = days_late(submitted, max(self.due, self.due + own if isinstance(own, timedelta) else own))
            if days and self.strangers and entry.student not in self.extensions:
                doubt = f"This is late, and there are extensions for unknown ids ({self.strangers})."
        elif entry.flagged_late or not self.has_flags:
            doubt = "The time of this submission is not known, so no late penalty was taken; see --times."
        return days, [doubt] if doubt and self.costs else []
