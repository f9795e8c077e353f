"""Making a new store from what can be read of a damaged one."""

from __future__ import annotations

import os
import sqlite3
import time
from contextlib import closing, suppress

from learnboard_tui.basics.database import connect, delete
from learnboard_tui.basics.files import replace
from learnboard_tui.sessions import words
from learnboard_tui.sessions.database import FILE, WITHIN, connected, span, writing


def salvage(folder: str) -> None:
    """Set the damaged file aside, and copy each session that can be read from it."""
    path = os.path.join(folder, FILE)
    aside = f"{path}.damaged-{time.time_ns()}"
    replace(path, aside)
    delete(path)
    with (
        connected(folder) as new,
        writing(new),
        suppress(sqlite3.DatabaseError, UnicodeDecodeError),
        closing(connect(aside, 1, create=False)) as old,
    ):
        new.execute("UPDATE upkeep SET masked_by = 0")  # An older detector may have masked what is copied.
        for (number,) in old.execute("SELECT number FROM transcripts INDEXED BY transcripts_by_age"):
            with suppress(sqlite3.DatabaseError):
                _copy(old, new, number)


def _copy(old: sqlite3.Connection, new: sqlite3.Connection, number: int) -> None:
    """Copy a session whole or not at all, so that one with a torn page is read afresh."""
    tables = {
        "transcripts": old.execute("SELECT * FROM transcripts WHERE number = ?", (number,)).fetchall(),
        "steps": old.execute(f"SELECT * FROM steps WHERE {WITHIN}", span(number)).fetchall(),
        "usage": old.execute("SELECT * FROM usage WHERE transcript = ?", (number,)).fetchall(),
    }
    for table, rows in tables.items():
        if rows:
            new.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
    words.update_all(new, number, remove=False)
