"""Taking the text of forgotten and opted-out sessions off the disk. A new store of it is purged here."""

from __future__ import annotations

import os
import shutil
import sqlite3
import time
from contextlib import suppress

from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.basics.files import erase
from learnboard_tui.project import Project
from learnboard_tui.sessions import signs, told
from learnboard_tui.sessions.database import column, folder_in, set_aside, writing
from learnboard_tui.sessions.keeping.clean_up import DAY, days_kept, due_at
from learnboard_tui.sessions.keeping.homes import is_there
from learnboard_tui.sessions.scope import Consent

_SOON = 7 * DAY


def erase_old_index(project: Project) -> None:
    """Erase the cache in which earlier versions held the same text."""
    _erase_files(os.path.join(project.cache_dir, "sessions"))


def purge_files(consent: Consent) -> None:
    """Erase what `consent` refuses beside the store, and the store itself if it refuses all history."""
    project = consent.project
    erase_old_index(project)
    signs.sweep(project.data_dir, consent.refuses)
    if consent.refuses_all:
        _erase_files(folder_in(project.data_dir))
        with suppress(FileNotFoundError):
            shutil.rmtree(told.folder_of(project))


def purge(database: sqlite3.Connection, consent: Consent) -> bool:
    """Of each session that may not be kept, leave at most where it ran. True if any had text."""
    consent.forgotten.back_up()
    numbers = []
    for number, has_text, client, path, home, changed, *identity in _refused(database, consent):
        if consent.is_users_own(*identity):
            told.erase(consent.project, identity[0])
        elif not _can_be_read_again(client, path, home, identity[3], changed):
            continue
        if has_text:
            numbers.append(number)
    if numbers or consent.met_new_opt_out:
        from learnboard_tui.sessions.keeping.saving import drop_steps, empty

        with writing(database):
            database.execute("UPDATE upkeep SET has_remains = 1")
            drop_steps(database, consent.forgotten.steps())
            for number in numbers:
                empty(database, number)
                database.execute("DELETE FROM transcripts WHERE number = ? AND gone", (number,))
    scrub(database, consent.project)
    return bool(numbers)


def scrub(database: sqlite3.Connection, project: Project) -> None:
    """Erase what deleted text has left: in full-text segments, free pages and files that were set aside."""
    if not column(database, "SELECT has_remains FROM upkeep")[0]:
        return
    for path in set_aside(folder_in(project.data_dir)):
        erase(path)
    database.execute("INSERT INTO words (words) VALUES ('optimize')")
    database.execute("VACUUM")
    database.execute("UPDATE upkeep SET has_remains = 0")


def _refused(database: sqlite3.Connection, consent: Consent) -> list[sqlite3.Row]:
    columns = "number, position OR steps, client, path, home, changed, id, parent, cwd, root"
    rows = f"SELECT {columns} FROM transcripts"
    places = (
        "SELECT cwd, root, max(steps) FROM transcripts INDEXED BY transcripts_by_place GROUP BY cwd, root"
    )
    found = []
    for cwd, root, steps in database.execute(places).fetchall():
        if (steps or consent.met_new_opt_out or consent.chosen) and consent.refuses("", "", cwd, root):
            found += database.execute(f"{rows} WHERE cwd = ? AND root = ?", (cwd, root)).fetchall()
    for session in consent.forgotten.ids:
        found += database.execute(f"{rows} WHERE id = ?1 OR parent = ?1", (session,)).fetchall()
    return list(dict.fromkeys(found))


def _can_be_read_again(client: str, path: str, home: str, root: str, changed: float) -> bool:
    """Whether its transcript is there, and its client is not about to clean it up."""
    is_present = is_there(home if PROFILES[client].has_database else path)
    return is_present and due_at(days_kept(client, home, root), changed) > time.time() + _SOON


def _erase_files(folder: str) -> None:
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        with suppress(FileNotFoundError):
            erase(os.path.join(folder, name))
