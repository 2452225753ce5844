"""The gradebook's SQLite file: the class list, every attempt, the checks' results and people's decisions.

Any number of processes may use it at once, each thread with a `Database` of its own. Readers never wait,
and a writer waits only for another's transaction, so keep those short.
"""

import contextlib
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
from msgspec.json import decode, encode

from ..runtime.errors import UserError
from ..runtime.result import Result
from .decisions import Action, AnyAction, Decision, Decisions
from .records import Id, Inputs, StudentRecord, SubmissionRecord
from .store import FORMAT, PRIVATE, digest

FILE = "gradebook.sqlite"
WAIT_SECONDS = 60

_TABLES = [
    "CREATE TABLE state (name TEXT PRIMARY KEY, value BLOB NOT NULL)",
    "CREATE TABLE students (student TEXT PRIMARY KEY, record BLOB NOT NULL)",
    "CREATE TABLE submissions (number INTEGER PRIMARY KEY, submitter TEXT NOT NULL, record BLOB NOT NULL)",
    """CREATE TABLE results (submitter TEXT, scope TEXT, code TEXT, inputs BLOB, machine TEXT, status TEXT,
        digest TEXT, result BLOB, history BLOB, PRIMARY KEY (submitter, scope, code))""",
    """CREATE TABLE decisions (number INTEGER PRIMARY KEY, subject_kind TEXT NOT NULL, subject TEXT NOT NULL,
        kind TEXT NOT NULL, topic TEXT NOT NULL, action TEXT NOT NULL, attempt TEXT NOT NULL, out_of REAL,
        author TEXT NOT NULL, time TEXT NOT NULL, source TEXT NOT NULL)""",
    "CREATE INDEX submissions_by_submitter ON submissions (submitter)",
    "CREATE INDEX decisions_by_subject ON decisions (subject, subject_kind, topic)",
    "CREATE INDEX decisions_by_kind ON decisions (kind)",
    *(
        f"CREATE TRIGGER no_{verb} BEFORE {verb} ON decisions "
        "BEGIN SELECT RAISE(ABORT, 'decisions are only ever added'); END"
        for verb in ("update", "delete")
    ),
]
_DECISIONS = (
    "SELECT number, subject_kind, subject, action, attempt, out_of, author, time, source FROM decisions d"
)
_IS_LAST = """NOT EXISTS (SELECT 1 FROM decisions later WHERE later.subject = d.subject
    AND later.subject_kind = d.subject_kind AND later.topic = d.topic AND later.number > d.number)"""
_ACTION: msgspec.json.Decoder[AnyAction] = msgspec.json.Decoder(AnyAction)


class ResultKey(NamedTuple):
    """Each version of a submitter's code has a result of its own, so an earlier attempt's is kept."""

    submitter: str
    scope: str
    code: str


class ResultStamp(NamedTuple):
    """What can be known of a stored result without reading it."""

    inputs: Inputs
    machine: str  # a digest of what was installed; a `review` may be for want of something
    status: str
    digest: str


class Database:
    """Open one with `book.open_database`, which also migrates an earlier format."""

    def __init__(self, out: Path, *, in_memory: bool = False) -> None:
        self.out, self.path = out, out / PRIVATE / FILE
        with self._explained():
            self.connection = sqlite3.connect(
                ":memory:" if in_memory else self.path, timeout=WAIT_SECONDS, isolation_level=None
            )
        self.sql("PRAGMA journal_mode = WAL")
        if self.format > FORMAT:
            raise UserError(f"{self.path} has format {self.format}, which needs a newer fairmark")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if type(error) is sqlite3.DatabaseError:
                raise UserError(f"{self.path} is damaged ({error}); restore it from a copy") from None
            if isinstance(error, sqlite3.OperationalError):
                raise UserError(f"cannot use {self.path}: {error}; what was finished is kept") from None
            raise

    def sql(self, statement: str, *values: object) -> list[tuple]:
        with self._explained():
            return self.connection.execute(statement, values).fetchall()

    @contextlib.contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[None]:
        """All or nothing, with no other writer in between. An inner transaction joins the outer one.

        What is committed survives a kill. `durable` makes it survive a power cut too, and is slower.
        """
        if not self.connection.in_transaction:
            self.sql(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        with self._begun("IMMEDIATE"):
            yield

    def snapshot(self) -> contextlib.AbstractContextManager[None]:
        """Reads inside it see the gradebook as it was at one moment."""
        return self._begun("DEFERRED")

    @contextlib.contextmanager
    def _begun(self, how: str) -> Iterator[None]:
        if self.connection.in_transaction:
            yield
            return
        self.sql(f"BEGIN {how}")
        try:
            yield
            self.sql("COMMIT")
        finally:
            self.connection.rollback()  # does nothing after a commit

    @property
    def format(self) -> int:
        """It is 0 until the tables have been made."""
        return int(self.sql("PRAGMA user_version")[0][0])

    def create_tables(self) -> None:
        with self.transaction():
            for statement in (*_TABLES, f"PRAGMA user_version = {FORMAT}"):
                self.sql(statement)

    def get[Kind](self, kind: type[Kind]) -> Kind | None:
        """The gradebook's one record of this kind. It is stored under the name of its class."""
        rows = self.sql("SELECT value FROM state WHERE name = ?", kind.__name__)
        return decode(rows[0][0], type=kind) if rows else None

    def put(self, record: msgspec.Struct) -> None:
        with self.transaction(durable=False):
            self.sql("REPLACE INTO state VALUES (?, ?)", type(record).__name__, encode(record))

    def students(self) -> list[StudentRecord]:
        """The class list in order of id, with those who have been removed."""
        rows = self.sql("SELECT record FROM students ORDER BY student")
        return [decode(record, type=StudentRecord) for (record,) in rows]

    def student(self, student: str) -> StudentRecord | None:
        rows = self.sql("SELECT record FROM students WHERE student = ?", student)
        return decode(rows[0][0], type=StudentRecord) if rows else None

    def put_students(self, records: Iterable[StudentRecord]) -> None:
        with self.transaction():
            self.sql("DELETE FROM students")
            for record in records:
                self.sql("INSERT INTO students VALUES (?, ?)", record.student, encode(record))

    def attempts(self, submitter: str) -> list[SubmissionRecord]:
        """Oldest first. The last is the one that is marked."""
        rows = self.sql("SELECT record FROM submissions WHERE submitter = ? ORDER BY number DESC", submitter)
        newest: dict[str, SubmissionRecord] = {}
        for each in (decode(record, type=SubmissionRecord) for (record,) in rows):
            newest.setdefault(each.attempt, each)
        return list(newest.values())[::-1]

    def latest_attempts(self) -> dict[str, SubmissionRecord]:
        """By submitter, in the order in which they were taken."""
        rows = self.sql("SELECT max(number), record FROM submissions GROUP BY submitter ORDER BY 1")
        return {each.submitter: each for each in (decode(row[1], type=SubmissionRecord) for row in rows)}

    def add_attempt(self, record: SubmissionRecord) -> None:
        with self.transaction():
            self.sql("INSERT INTO submissions VALUES (NULL, ?, ?)", record.submitter, encode(record))

    def put_result(self, key: ResultKey, inputs: Inputs, machine: str, result: Result) -> None:
        content = encode(msgspec.structs.replace(result, history=msgspec.UNSET))
        values = *key, encode(inputs), machine, result.status, digest(content), content, result.history or b""
        with self.transaction(durable=False):  # a result can be made again
            self.sql("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *values)

    def history(self, key: ResultKey) -> bytes:
        """How each check went, in the judge's own form. Only the release that wrote it reads it."""
        return bytes(self._result_row("history", key)[0][0])

    def stamp(self, key: ResultKey) -> ResultStamp | None:
        rows = self._result_row("inputs, machine, status, digest", key)
        return ResultStamp(decode(rows[0][0], type=Inputs), *rows[0][1:]) if rows else None

    def result(self, key: ResultKey, *, reveal: bool = False) -> Result:
        """With `reveal`, hidden checks keep their inputs and messages. Such a result is for staff alone."""
        result = decode(self._result_row("result", key)[0][0], type=Result)
        if not reveal:
            result.checks = [each.without_details() if each.hidden else each for each in result.checks]
        return result

    def _result_row(self, columns: str, key: ResultKey) -> list[tuple]:
        return self.sql(f"SELECT {columns} FROM results WHERE submitter = ? AND scope = ? AND code = ?", *key)

    def decide(self, *decisions: Decision) -> None:
        """Add to the log. Once this or its outer transaction has ended, the decisions are on the disk."""
        with self.transaction():
            for each in decisions:
                action = each.action.kind(), each.action.topic, encode(each.action).decode()
                made = each.author, each.time.isoformat(), each.source
                values = *each.subject, *action, each.attempt, each.out_of, *made
                self.sql("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *values)

    def decisions(self, subjects: Iterable[Id]) -> Decisions:
        query = f"{_DECISIONS} WHERE subject_kind = ? AND subject = ?"
        rows = sorted(row for subject in set(subjects) for row in self.sql(query, *subject))
        return Decisions(map(_decision, rows))

    def standing(self, kind: type[Action]) -> list[Decision]:
        """The whole class's decisions of this kind that nothing on the same subject has replaced."""
        return list(map(_decision, self.sql(f"{_DECISIONS} WHERE kind = ? AND {_IS_LAST}", kind.kind())))

    def last_decision(self) -> int:
        """It grows with every decision, so it tells whether anything was decided since it was last read."""
        return int(self.sql("SELECT coalesce(max(number), 0) FROM decisions")[0][0])

    def any_stands(self, kind: type[Action], topics: Iterable[str]) -> bool:
        query = f"{_DECISIONS} WHERE kind = ? AND topic = ? AND {_IS_LAST} LIMIT 1"
        return any(self.sql(query, kind.kind(), topic) for topic in topics)


def _decision(row: tuple) -> Decision:
    number, subject_kind, subject, action, attempt, out_of, author, time, source = row
    return Decision(
        number=number,
        subject=Id(subject_kind, subject),
        action=_ACTION.decode(action),
        attempt=attempt,
        out_of=out_of,
        author=author,
        time=datetime.fromisoformat(time),
        source=source,
    )
