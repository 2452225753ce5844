"""What one running desk shares among its requests."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..course.sources import flat_sources
from ..gradebook.book import open_database
from ..gradebook.database import Database
from ..pipeline.repair import RepairRunner, assignment_of
from ..runtime.errors import UserError
from .publishing import BackgroundPublisher
from .roll import Roll, current_roll
from .tables import create_tables
from .viewers.pdf import PdfRenderer


class ExportOption(NamedTuple):
    flag: str
    help: str
    is_switch: bool


class ExportCommand(NamedTuple):
    """One of the subcommands of `fairmark export`."""

    name: str
    summary: str
    takes_sheet: bool
    options: list[ExportOption]


class HandedOutCode(NamedTuple):
    """What the desk takes from the course. It is empty where the course is not on this machine."""

    skeleton: dict[str, bytes]
    asked: list[str]  # the files that students edit
    provided: list[str]


class Desk:
    def __init__(self, out: Path, exports: Sequence[ExportCommand] = (), origin: str = "") -> None:
        """`origin` is the address of a TLS proxy in front of the desk, if there is one."""
        self.out, self.exports, self.origin = out.resolve(), exports, origin
        self._own = threading.local()
        self._own.database = open_database(out)
        create_tables(self.database)
        self._roll = current_roll(self.database, None)
        self._handed_out: tuple[Roll, HandedOutCode] | None = None
        self.publisher = BackgroundPublisher(self.out)
        self.runner = RepairRunner(self.out)
        self.pdfs = PdfRenderer()

    @property
    def database(self) -> Database:
        """This thread's connection."""
        if not hasattr(self._own, "database"):
            self._own.database = Database(self.out)
        return self._own.database

    def roll(self) -> Roll:
        self._roll = roll = current_roll(self.database, self._roll)
        return roll

    def handed_out(self, roll: Roll) -> HandedOutCode:
        if self._handed_out is None or self._handed_out[0] is not roll:
            try:
                assignment = assignment_of(self.out)[0]
                rubric, skeleton = assignment.rubric, flat_sources(assignment, solved=False)
                self._handed_out = roll, HandedOutCode(skeleton, rubric.student_files, rubric.provided)
            except UserError, OSError:
                self._handed_out = roll, HandedOutCode({}, [], [])
        return self._handed_out[1]

    def close(self) -> None:
        self.publisher.close()
        self.pdfs.close()
        self.runner.close()
        self.database.connection.close()
