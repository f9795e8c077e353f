"""Transcripts that come, move and go."""

from __future__ import annotations

import functools
import os
import sqlite3
from collections.abc import Container, Iterable

from learnboard_tui.project import Project
from learnboard_tui.sessions import told
from learnboard_tui.sessions.database import READING, writing
from learnboard_tui.sessions.keeping.clean_up import days_kept, due_at, went_before
from learnboard_tui.sessions.keeping.homes import Transcript
from learnboard_tui.sessions.keeping.indexer import empty, keep, start_over
from learnboard_tui.sessions.keeping.places import Place
from learnboard_tui.sessions.readers.base import About


def enter(
    database: sqlite3.Connection, transcript: Transcript, about: About, place: Place, listed: Container[str]
) -> None:
    """A session that is known from another path, or whose transcript was gone, keeps what it has."""
    database.execute("DELETE FROM transcripts WHERE path = ? AND root = ''", (transcript.path,))
    same = database.execute(
        "SELECT number, path, gone FROM transcripts WHERE path = ?1"
        " OR id = ?2 AND +parent = ?3 AND client = ?4 AND root != '' ORDER BY path != ?1",
        (transcript.path, about.id, about.parent, transcript.client),
    )
    for number, path, gone in same.fetchall():
        if path == transcript.path or path not in listed:
            if gone or path != transcript.path:
                start_over(database, number, transcript.path)
            return
    # One that names no folder yet is looked at again when it changes.
    seen = (0, 0) if place.root else (transcript.size, transcript.changed)
    database.execute(
        "INSERT INTO transcripts (path, client, id, parent, agent, cwd, started, scripted, reading,"
        " tree, root, birth, remote, size, changed) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            *(transcript.path, transcript.client, about.id, about.parent, about.agent, about.cwd),
            *(about.started or transcript.changed, about.scripted, READING, *place, *seen),
        ),
    )


def let_go(
    database: sqlite3.Connection, paths: Iterable[str], marks: dict[str, str], project: Project
) -> bool:
    """Keep the sessions of missing transcripts, unless they were deleted on purpose. True if any changed."""

    @functools.cache
    def period(client: str, home: str) -> float:
        """A client cleans up all of its folder by the settings of whichever project it starts in."""
        roots = database.execute("SELECT DISTINCT root FROM transcripts WHERE home = ?", (home,))
        return days_kept(client, home, *(root for (root,) in roots))

    changed = False
    with writing(database):
        for path in paths:
            for number, session, client, home, mark, steps, time in database.execute(
                "SELECT number, id, client, home, home_mark, steps, iif(changed, changed, ended)"
                " FROM transcripts WHERE path = ?",
                (path,),
            ).fetchall():
                if home not in marks and os.path.isfile(home):
                    continue  # A database that was not read this time.
                changed = True
                if marks.get(home) == mark and went_before(path, due_at(period(client, home), time)):
                    database.execute("UPDATE upkeep SET has_remains = has_remains OR ?", (steps,))
                    _delete(database, number)
                    if not database.execute("SELECT 1 FROM transcripts WHERE id = ?", (session,)).fetchone():
                        told.erase(project, session)
                elif steps:
                    keep(database, number)
                else:
                    _delete(database, number)
    return changed


def _delete(database: sqlite3.Connection, number: int) -> None:
    empty(database, number)
    database.execute("DELETE FROM transcripts WHERE number = ?", (number,))
