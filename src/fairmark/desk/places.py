"""Where each marker is in a question: the answer that they hold, and the file and page that they use."""

import time
from typing import NamedTuple

from ..gradebook.database import Database

HELD_SECONDS = 300  # an open page renews its hold well within this


class MarkerPlace(NamedTuple):
    student: int = 0
    view: str = ""
    page: int = 1


def place_of(database: Database, marker: int, question: str) -> MarkerPlace:
    query = "SELECT student, view, page FROM places WHERE marker = ? AND question = ?"
    return next((MarkerPlace(*row) for row in database.sql(query, marker, question)), MarkerPlace())


def keep_place(database: Database, marker: int, question: str, **values: object) -> None:
    with database.transaction(durable=False):
        database.sql("INSERT OR IGNORE INTO places (marker, question) VALUES (?, ?)", marker, question)
        columns = ", ".join(f"{name} = ?" for name in values)
        query = f"UPDATE places SET {columns} WHERE marker = ? AND question = ?"
        database.sql(query, *values.values(), marker, question)


def held_by_others(database: Database, marker: int, question: str) -> dict[int, str]:
    """The markers' names, by the number of the student whose answer each holds."""
    query = """SELECT student, name FROM places JOIN markers ON markers.id = marker
        WHERE marker != ? AND question = ? AND until > ?"""
    return dict(database.sql(query, marker, question, time.time()))


def hold(database: Database, marker: int, question: str, student: int) -> str:
    """Hold this answer in place of the last. If someone else has it, hold none and give their name."""
    with database.transaction(durable=False):
        holder = held_by_others(database, marker, question).get(student, "")
        until = 0 if holder else time.time() + HELD_SECONDS
        keep_place(database, marker, question, student=student, until=until)
    return holder


def hold_next(database: Database, marker: int, question: str, unmarked: list[int], after: int) -> int | None:
    """Hold the first free answer after the student `after`, going round the class.

    Call it in the transaction in which `unmarked` was read.
    """
    taken = held_by_others(database, marker, question)
    free = [number for number in unmarked if number not in taken]
    if not free:
        keep_place(database, marker, question, until=0)
        return None
    student = next((number for number in free if number > after), free[0])
    hold(database, marker, question, student)
    return student
