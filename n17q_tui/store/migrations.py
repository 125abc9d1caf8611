"""Brings a database to today's format when it is opened."""

from collections.abc import Callable

from sqlalchemy import Connection
from sqlmodel import SQLModel

from n17q_tui.model.errors import BadInput

MIGRATIONS: tuple[Callable[[Connection], None], ...] = ()
"""Step n takes format n + 1 to the next. A new database is made from the tables directly."""
FORMAT = len(MIGRATIONS) + 1


def format_of(connection: Connection) -> int:
    found = int(connection.exec_driver_sql("PRAGMA user_version").scalar_one())
    if found > FORMAT:
        raise BadInput(f"This store has format {found}, and this n17q reads up to {FORMAT}. Upgrade n17q.")
    return found


def migrate(connection: Connection) -> None:
    if found := format_of(connection):
        for step in MIGRATIONS[found - 1 :]:
            step(connection)
    else:
        SQLModel.metadata.create_all(connection)
    connection.exec_driver_sql(f"PRAGMA user_version = {FORMAT}")
