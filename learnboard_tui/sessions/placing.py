"""Transcripts that come, move and go."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Container, Iterable

from learnboard_tui.project import Project
from learnboard_tui.sessions import told, words
from learnboard_tui.sessions.clean_up import due_at, went_before
from learnboard_tui.sessions.database import READING, span, writing
from learnboard_tui.sessions.homes import Transcript
from learnboard_tui.sessions.indexer import empty
from learnboard_tui.sessions.places import Place
from learnboard_tui.sessions.readers import reader_class
from learnboard_tui.sessions.readers.base import About

_HEAD = 32 << 20


def peek(transcript: Transcript) -> About:
    """Reads only as far as it takes to learn whose session this is."""
    kind = reader_class(transcript.client)
    reader = kind(kind.about_path(transcript.path), diffs=False)
    reader.about.cwd = reader.about.cwd or transcript.cwd
    rows = kind.rows(transcript.path)
    while not ((reader.about.cwd and reader.about.started) or rows.finished or rows.position > _HEAD):
        reader.feed(rows.read(1))
    if not (rows.position or reader.about.started):
        reader.about.cwd = ""  # Its first row, which may name it, is still being written.
    return reader.about


def enter(
    database: sqlite3.Connection, transcript: Transcript, about: About, place: Place, listed: Container[str]
) -> None:
    """A session that is known from another path, or whose transcript was gone, keeps what it has."""
    database.execute("DELETE FROM transcripts WHERE path = ? AND root = ''", (transcript.path,))
    same = database.execute(
        "SELECT number, path FROM transcripts WHERE path = ?1"
        " OR id = ?2 AND +parent = ?3 AND client = ?4 AND root != '' ORDER BY path != ?1",
        (transcript.path, about.id, about.parent, transcript.client),
    )
    for number, path in same.fetchall():
        if path == transcript.path or path not in listed:
            database.execute(
                "UPDATE transcripts SET path = ?1, gone = 0, size = 0, position = 0, open_places = '',"
                " skipped = 0, reading = ?3 WHERE number = ?2 AND (gone OR path != ?1)",
                (transcript.path, number, READING),
            )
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
    changed = False
    with writing(database):
        for path in paths:
            for number, session, client, home, mark, root, steps, time in database.execute(
                "SELECT number, id, client, home, home_mark, root, steps, iif(changed, changed, ended)"
                " FROM transcripts WHERE path = ?",
                (path,),
            ).fetchall():
                if home not in marks and os.path.isfile(home):
                    continue  # A database that was not read this time.
                changed = True
                if marks.get(home) == mark and went_before(path, due_at(client, home, root, time)):
                    database.execute("UPDATE upkeep SET has_remains = has_remains OR ?", (steps,))
                    _delete(database, number)
                    if not database.execute("SELECT 1 FROM transcripts WHERE id = ?", (session,)).fetchone():
                        told.erase(project, session)
                elif steps:
                    _keep(database, number)
                else:
                    _delete(database, number)
    return changed


def _delete(database: sqlite3.Connection, number: int) -> None:
    empty(database, number)
    database.execute("DELETE FROM transcripts WHERE number = ?", (number,))


def _keep(database: sqlite3.Connection, number: int) -> None:
    """Of the outputs, not even the error lines outlast the transcript."""
    with_errors = "number BETWEEN ? AND ? AND error_lines != ''"
    steps = database.execute(f"SELECT number FROM steps WHERE {with_errors}", span(number)).fetchall()
    for step in steps:
        words.update(database, "number = ?", step, remove=True)
    database.execute(
        "UPDATE steps SET places = '', error_lines = '' WHERE number BETWEEN ? AND ?", span(number)
    )
    for step in steps:
        words.update(database, "number = ?", step, remove=False)
    database.execute("UPDATE transcripts SET gone = 1, open_places = '' WHERE number = ?", (number,))
