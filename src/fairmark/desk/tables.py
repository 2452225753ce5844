"""The desk's own tables in the gradebook's file. No mark depends on them."""

from ..gradebook.database import Database

_TABLES = [
    # An empty secret is a link that has been withdrawn.
    """CREATE TABLE IF NOT EXISTS markers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, secret TEXT NOT NULL,
        is_instructor INTEGER NOT NULL, shows_names INTEGER NOT NULL DEFAULT 0)""",
    "CREATE TABLE IF NOT EXISTS aliases (number INTEGER PRIMARY KEY, student TEXT NOT NULL UNIQUE)",
    """CREATE TABLE IF NOT EXISTS places (marker INTEGER, question TEXT, student INTEGER DEFAULT 0,
        until REAL DEFAULT 0, view TEXT DEFAULT '', page INTEGER DEFAULT 1,
        PRIMARY KEY (marker, question))""",
    """CREATE TABLE IF NOT EXISTS undo (id INTEGER PRIMARY KEY, marker INTEGER NOT NULL,
        first INTEGER NOT NULL, last INTEGER NOT NULL, label TEXT NOT NULL, address TEXT NOT NULL)""",
    "CREATE INDEX IF NOT EXISTS decisions_by_topic ON decisions (topic, subject_kind, subject)",
]


def create_tables(database: Database) -> None:
    with database.transaction():
        for statement in _TABLES:
            database.sql(statement)
