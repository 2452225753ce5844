"""The people who mark, each with the secret of their own link."""

import secrets
from typing import NamedTuple

from ..gradebook.database import Database
from ..gradebook.decisions import current_user
from ..runtime.errors import UserError

LONGEST_NAME = 60


class Marker(NamedTuple):
    id: int
    name: str
    secret: str  # empty once the link has been withdrawn
    is_instructor: bool
    shows_names: bool


def all_markers(database: Database) -> list[Marker]:
    return [Marker(*row) for row in database.sql(f"SELECT {', '.join(Marker._fields)} FROM markers")]


def marker_with(database: Database, secret: str) -> Marker | None:
    given = secret.encode(errors="replace")
    known = (each for each in all_markers(database) if each.secret)
    return next((each for each in known if secrets.compare_digest(each.secret.encode(), given)), None)


def instructor(database: Database, *, new_link: bool = False) -> Marker:
    """Their link is made the first time, and stays the same until a new one is asked for."""
    with database.transaction():
        if not all_markers(database):
            add_marker(database, current_user(), is_instructor=True)
        elif new_link:
            renew_link(database, all_markers(database)[0].id)
        return all_markers(database)[0]


def add_marker(database: Database, name: str, *, is_instructor: bool = False) -> None:
    """Decisions are signed with the name, so no two markers may share one."""
    name = " ".join(name.split())
    if not name or len(name) > LONGEST_NAME:
        raise UserError(f"A marker needs a name of at most {LONGEST_NAME} characters.")
    with database.transaction():
        if name.casefold() in (each.name.casefold() for each in all_markers(database)):
            raise UserError(f"There is already a marker named {name}.")
        database.sql("INSERT INTO markers VALUES (NULL, ?, ?, ?, 0)", name, _new_secret(), is_instructor)


def renew_link(database: Database, marker: int) -> None:
    with database.transaction():
        database.sql("UPDATE markers SET secret = ? WHERE id = ?", _new_secret(), marker)


def withdraw_link(database: Database, marker: int) -> None:
    """Their marks stay, and the answers that they had open are free for others."""
    with database.transaction():
        database.sql("UPDATE markers SET secret = '' WHERE id = ?", marker)
        database.sql("UPDATE places SET until = 0 WHERE marker = ?", marker)


def show_names(database: Database, marker: int, shown: bool) -> None:
    with database.transaction():
        database.sql("UPDATE markers SET shows_names = ? WHERE id = ?", shown, marker)


def _new_secret() -> str:
    return secrets.token_hex(16)
