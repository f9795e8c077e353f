"""The store's file: one SQLite database for all projects. It holds what cannot be read again."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from learnboard_tui.basics.database import connect
from learnboard_tui.basics.redaction import GENERATION
from learnboard_tui.errors import LearnboardError

FILE = "sessions.db"
FORMAT = 1
"""A change to the tables needs a higher number, and a migration in `connected`."""
READING = 4
"""Raise it when a reader changes. The transcripts that are still there are then read again."""
SHIFT = 24
"""A step's row id is its transcript's id, shifted by this, plus its number there."""

WITHIN = "number BETWEEN ? AND ?"
"""Picks a transcript's steps, given its `span`."""
OWN = f"{WITHIN} AND NOT copied_from"
"""The same, without the history that it copied from another session."""
_WAIT_SECONDS = 30
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS transcripts (
    number INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, client TEXT, home TEXT, home_mark TEXT,
    gone INT DEFAULT 0, reading INT DEFAULT 0, size INT DEFAULT 0, changed REAL DEFAULT 0,
    position INT DEFAULT 0, seal INT DEFAULT 0, open_places TEXT DEFAULT '',
    cwd TEXT, tree TEXT, root TEXT, birth TEXT, remote TEXT, branch TEXT DEFAULT '',
    id TEXT, parent TEXT, agent TEXT, started REAL, ended REAL DEFAULT 0, waiting INT DEFAULT 0,
    scripted INT, automated INT DEFAULT 0, asked TEXT DEFAULT '', goal TEXT DEFAULT '',
    name TEXT DEFAULT '', is_renamed INT DEFAULT 0, pull_request TEXT DEFAULT '', commits TEXT DEFAULT '',
    ending TEXT DEFAULT '', ending_at REAL DEFAULT 0, question TEXT DEFAULT '',
    prompts INT DEFAULT 0, commands INT DEFAULT 0, edits INT DEFAULT 0, steps INT DEFAULT 0,
    input INT DEFAULT 0, cache_read INT DEFAULT 0, cache_write INT DEFAULT 0, output INT DEFAULT 0,
    skipped INT DEFAULT 0, checks INT, outcome TEXT DEFAULT '', judged INT DEFAULT 0
);
CREATE INDEX IF NOT EXISTS transcripts_by_id ON transcripts (id);
CREATE INDEX IF NOT EXISTS transcripts_by_parent ON transcripts (parent);
CREATE INDEX IF NOT EXISTS transcripts_by_age ON transcripts (started);
CREATE INDEX IF NOT EXISTS transcripts_by_place ON transcripts (cwd, root, birth, remote, steps);
CREATE INDEX IF NOT EXISTS transcripts_on_disk ON transcripts (gone, waiting);
CREATE TABLE IF NOT EXISTS steps (
    number INTEGER PRIMARY KEY, key INT, kind TEXT, time REAL, id TEXT, agent TEXT, cwd TEXT,
    exit_code INT, pending INT, counts INT, places TEXT, verdict TEXT, commits TEXT,
    copied_from INT DEFAULT 0, error TEXT, text TEXT, error_lines TEXT
);
CREATE INDEX IF NOT EXISTS steps_by_key ON steps (key);
CREATE INDEX IF NOT EXISTS steps_typed ON steps (number) WHERE kind = 'prompt';
CREATE TABLE IF NOT EXISTS usage (
    transcript INT, key INT, input INT, cache_read INT, cache_write INT, output INT,
    PRIMARY KEY (transcript, key)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS upkeep (one INTEGER PRIMARY KEY, masked_by INT, has_remains INT);
INSERT OR IGNORE INTO upkeep VALUES (1, {GENERATION}, 0);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (prompt, other, content='', columnsize=0);
INSERT INTO words (words, rank) VALUES ('automerge', 16);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


def folder_in(data_dir: str) -> str:
    return os.path.join(data_dir, "sessions")


@contextmanager
def connected(folder: str) -> Iterator[sqlite3.Connection]:
    database = connect(os.path.join(folder, FILE), _WAIT_SECONDS)
    try:
        version = database.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT:
            raise LearnboardError(f"A newer learnboard wrote the sessions in {folder}; upgrade to read them.")
        if not version:
            database.executescript(_SCHEMA)
        database.execute("PRAGMA cache_size = -16000")
        yield database
    except UnicodeDecodeError as error:  # SQLite's complaint quotes the damaged bytes.
        raise sqlite3.DatabaseError(str(error)) from None
    finally:
        database.close()


def blank() -> closing[sqlite3.Connection]:
    """A store with no sessions, in memory."""
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.executescript(_SCHEMA)
    return closing(database)


@contextmanager
def writing(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def column(database: sqlite3.Connection, query: str, *values: object) -> list[Any]:
    """The first value of each row."""
    return [row[0] for row in database.execute(query, values)]


def is_damage(error: sqlite3.Error) -> bool:
    """Whether the file is damaged, as against a busy database, a full disk or a read-only folder."""
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def set_aside(folder: str) -> list[str]:
    """The damaged files that a salvage left."""
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in names if name.startswith(f"{FILE}.damaged")]


def span(transcript: int) -> tuple[int, int]:
    """The first and the last row id that a transcript's steps can have."""
    return transcript << SHIFT, ((transcript + 1) << SHIFT) - 1
