"""Bringing an output folder up to date with people's decisions, without marking anything."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..gradebook.book import GradeReader, open_database
from ..gradebook.database import Database
from ..gradebook.merging import merge_sheets
from ..gradebook.store import locked
from .changes import note_changes
from .mark import Summary
from .publish import Publisher


@contextmanager
def update(out: Path, decide: Callable[[Database], None] = lambda database: None) -> Iterator[Summary]:
    with open_database(out) as database, locked(out):
        scope = GradeReader(database).scheme.scope
        with database.transaction():
            notes = merge_sheets(database).notes
            decide(database)
        book = Publisher(database).whole_class()
        yield Summary(book, 0, note_changes(database, scope, book.grades), notes)
