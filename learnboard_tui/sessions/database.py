"""The index's file: one SQLite database for all projects, which can be deleted at any time."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from learnboard_tui.basics.database import connect, delete
from learnboard_tui.basics.redaction import GENERATION
from learnboard_tui.errors import LearnboardError

FILE = "index-3.db"
"""The number is the format's version. Raise it when a reader changes, so that all is read again."""
SHIFT = 24
"""A step's row id is its transcript's id, shifted by this, plus its number there."""

_WAIT_SECONDS = 30
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS transcripts (
    number INTEGER PRIMARY KEY, path TEXT UNIQUE, client TEXT, root TEXT,
    size INT DEFAULT 0, changed REAL DEFAULT 0, position INT DEFAULT 0, seal INT DEFAULT 0,
    open_places TEXT DEFAULT '',
    id TEXT, cwd TEXT, branch TEXT DEFAULT '', parent TEXT, agent TEXT, started REAL, typed INT,
    asked TEXT DEFAULT '', title TEXT DEFAULT '', ended REAL DEFAULT 0, waiting INT DEFAULT 0,
    prompts INT DEFAULT 0, commands INT DEFAULT 0, edits INT DEFAULT 0, steps INT DEFAULT 0,
    skipped INT DEFAULT 0, checks INT, outcome TEXT DEFAULT '', judged INT DEFAULT 0
);
CREATE TABLE IF NOT EXISTS steps (
    number INTEGER PRIMARY KEY, key INT, kind TEXT, time REAL, id TEXT, agent TEXT, cwd TEXT,
    exit_code INT, pending INT, counts INT, places TEXT, verdict TEXT,
    copied_from INT DEFAULT 0, error TEXT, text TEXT, error_lines TEXT
);
CREATE INDEX IF NOT EXISTS steps_by_key ON steps (key);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (prompt, other, content='', columnsize=0);
INSERT INTO words (words, rank) VALUES ('automerge', 16);
PRAGMA user_version = 1;
PRAGMA application_id = {GENERATION};
COMMIT;
"""


@contextmanager
def connected(folder: str) -> Iterator[sqlite3.Connection]:
    database = connect(os.path.join(folder, FILE), _WAIT_SECONDS, durable=False)
    try:
        if not database.execute("PRAGMA user_version").fetchone()[0]:
            database.executescript(_SCHEMA)
        database.execute("PRAGMA cache_size = -16000")
        yield database
    except UnicodeDecodeError as error:  # SQLite's complaint quotes the damaged bytes.
        raise sqlite3.DatabaseError(str(error)) from None
    finally:
        database.close()


@contextmanager
def writing(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def is_damage(error: sqlite3.Error) -> bool:
    """As against a busy database, a full disk or a folder that may not be written."""
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def masked_by(folder: str) -> int:
    """The generation of the detector that masked it; 0 if it is too old or too damaged to say."""
    try:
        with closing(connect(os.path.join(folder, FILE), 1, create=False)) as database:
            return int(database.execute("PRAGMA application_id").fetchone()[0])
    except sqlite3.Error as error:
        if is_damage(error):
            return 0
        raise LearnboardError(f"it is unavailable: {error}.") from None


def discard(folder: str) -> None:
    delete(os.path.join(folder, FILE))


def span(transcript: int) -> tuple[int, int]:
    """The first and the last row id that a transcript's steps can have."""
    return transcript << SHIFT, ((transcript + 1) << SHIFT) - 1
