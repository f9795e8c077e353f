"""OpenCode's own database, which holds the sessions of all projects. It is only ever read."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from learnboard_tui.basics.database import address_of


@contextmanager
def opened(path: str) -> Iterator[sqlite3.Connection]:
    """A connection that changes nothing. Any fault is an OSError, as with the other clients' files."""
    # With no log beside it nobody has it open, and a reader that expected one would make it.
    mode = "mode=ro" if os.path.exists(f"{path}-wal") else "mode=ro&immutable=1"
    try:
        with closing(sqlite3.connect(address_of(path, mode), uri=True, timeout=2)) as database:
            yield database
    except sqlite3.Error as error:
        raise OSError(0, str(error), path) from None


def listing(path: str) -> list[tuple[str, int, int]]:
    """Each session's id, its number of parts, and when the latest of them changed, in milliseconds."""
    parts = "FROM part WHERE session_id = session.id"
    latest = f"SELECT max(time_updated) FROM (SELECT time_updated {parts} ORDER BY rowid DESC LIMIT 16)"
    with opened(path) as database:
        return database.execute(f"SELECT id, (SELECT count(*) {parts}), ({latest}) FROM session").fetchall()
