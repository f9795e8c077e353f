"""Taking the text of forgotten and opted-out sessions off the disk. A new store of it is purged here."""

from __future__ import annotations

import os
import shutil
import sqlite3
from contextlib import suppress

from learnboard_tui.basics.files import erase
from learnboard_tui.project import Project
from learnboard_tui.sessions import told
from learnboard_tui.sessions.database import FILE, writing
from learnboard_tui.sessions.scope import Consent

# The index's `user_version`, so that a purge that was cut short is finished by the next.
_CLEAN, _HAS_REMAINS = 1, 2
_IDENTITY = "path, client, id, parent, cwd, root, agent, started, typed"


def purge_all(project: Project, folder: str) -> None:
    """For a user who wants no history at all. `folder` is the index's."""
    _erase_indexes(folder, but="")
    with suppress(FileNotFoundError):
        shutil.rmtree(told.folder_of(project))


def purge(database: sqlite3.Connection, folder: str, consent: Consent) -> bool:
    """Of each session that may not be kept, leave only where it ran. True if any had text."""
    consent.forgotten.back_up()
    rows = database.execute("SELECT number, position OR steps, id, parent, cwd, root FROM transcripts")
    refused = [
        row
        for row in rows.fetchall()
        if (row[1] or consent.met_new_opt_out or told.has(consent.project, row[2]))
        and consent.refuses(*row[2:])
    ]
    for row in refused:
        told.erase(consent.project, row[2])
    numbers = [number for number, has_text, *_ in refused if has_text]
    if numbers or consent.met_new_opt_out:
        _empty(database, numbers, consent.forgotten.steps())
    if database.execute("PRAGMA user_version").fetchone()[0] == _HAS_REMAINS:
        _erase_indexes(folder, but=FILE)
        _scrub(database)
    return bool(numbers)


def _empty(database: sqlite3.Connection, numbers: list[int], forgotten_steps: set[int]) -> None:
    from learnboard_tui.sessions.indexer import drop, drop_steps

    with writing(database):
        database.execute(f"PRAGMA user_version = {_HAS_REMAINS}")
        drop_steps(database, forgotten_steps)
        for number in numbers:
            kept = database.execute(f"SELECT {_IDENTITY} FROM transcripts WHERE number = ?", (number,))
            for identity in kept.fetchall():
                drop(database, number)
                slots = ", ".join("?" * len(identity))
                database.execute(
                    f"INSERT INTO transcripts (number, {_IDENTITY}) VALUES (?, {slots})", (number, *identity)
                )


def _scrub(database: sqlite3.Connection) -> None:
    """Deleted text lingers in the full-text segments, in free pages and in the write-ahead log."""
    database.execute("INSERT INTO words (words) VALUES ('optimize')")
    database.execute("VACUUM")
    is_busy = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    if not is_busy:
        database.execute(f"PRAGMA user_version = {_CLEAN}")


def _erase_indexes(folder: str, *, but: str) -> None:
    """Those of earlier formats hold the same text."""
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if not (but and name.startswith(but)):
            with suppress(FileNotFoundError):
                erase(os.path.join(folder, name))
