"""The SQLite index beside the log. It remembers how far it has read, and can be deleted at any time."""

from __future__ import annotations

import os
import sqlite3
import time

from learnboard_tui.basics import codec, database
from learnboard_tui.basics.files import OPEN_FILES_STAY
from learnboard_tui.errors import LearnboardError
from learnboard_tui.ledger.storage import events, schema
from learnboard_tui.ledger.storage.log import Log, bookmark, whole_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from sqlite3 import Connection
    from typing import BinaryIO, TypeVar

    from learnboard_tui.ledger.storage.event_types import AttemptEvent, BreakthroughEvent, HitEvent, LogEvent

    T = TypeVar("T")

INDEX_NAME = "ledger-index.db"
_LINES_PER_COMMIT = 2000
_PATIENCE_SECONDS = 5.0
# Short, since a commit that waits for one reader shuts all the others out.
_LOCK_SECONDS = 0.05
_COPY_SECONDS = 1.0
_MISPLACED = "an event in it is of the wrong kind"


class IndexBusyError(LearnboardError):
    """The index could not be brought up to date in time."""


class Index:
    """The index of one log, for one thread at a time. A rebuild gives up after `budget` seconds.

    While another process holds the file, it answers from a copy in memory, brought up to the log's end.
    """

    def __init__(self, log: Log, budget: float | None = None) -> None:
        self.log = log
        self.path = os.path.join(log.folder, INDEX_NAME)
        self.damage = ""
        """What was wrong with an index that had to be rebuilt."""
        self._budget = budget
        self._db: Connection | None = None
        self._inode: int | None = None
        self._is_copy = False

    def read(self, query: Callable[[Connection], T]) -> T:
        """Run `query` on one snapshot of the index, as of the log's end. What it writes may be dropped."""
        try:
            return self._read(query)
        finally:
            if self._is_copy:
                self.close()

    def _read(self, query: Callable[[Connection], T]) -> T:
        for last_try in (False, False, True):
            try:
                db = self._current()
                db.execute("BEGIN")
                try:
                    return query(db)
                finally:
                    db.commit()
            except sqlite3.DatabaseError as error:
                self._recover(error, last_try)
        raise AssertionError("unreachable")

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
        self._db = self._inode = None
        self._is_copy = False

    def _recover(self, error: sqlite3.DatabaseError, last_try: bool) -> None:
        self.close()
        name = getattr(error, "sqlite_errorname", "")
        if last_try:
            raise IndexBusyError(f"{self.path} cannot be used ({error}); it is safe to delete.") from None
        if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            self._db, self._is_copy = _copy_of(self.path), True
            return
        if name.startswith(database.NO_ROOM + database.NO_PERMISSION):
            self._db = in_memory()
            return
        self.damage = f"{self.path} was damaged ({error}), and was rebuilt."
        try:
            self.delete()
        except OSError:
            self._db = in_memory()

    def delete(self) -> None:
        self.close()
        database.delete(self.path)

    def erase(self) -> None:
        """Delete it. On Windows, where a board that has it open prevents that, leave nothing in it."""
        try:
            self.delete()
        except PermissionError:
            if not OPEN_FILES_STAY:
                raise
            db = database.connect(self.path, _PATIENCE_SECONDS)
            try:
                db.execute("BEGIN IMMEDIATE")
                _start_over(db)
                db.commit()
                db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
            except sqlite3.DatabaseError as error:
                raise IndexBusyError(
                    f"{self.path} is in use ({error}); close the board and clear again."
                ) from None
            finally:
                db.close()

    def _current(self) -> Connection:
        file = self.log.open()
        if file is None:
            self.close()
            return in_memory()
        with file:
            if self._inode is not None and self._inode != _inode_of(self.path):
                self.close()
            if self._db is None:
                self._db = self._connect()
            self._catch_up(self._db, file)
            return self._db

    def _connect(self) -> Connection:
        try:
            if any(os.path.islink(path) for path in database.files_of(self.path)):
                self.delete()
            self._db = db = database.connect(self.path, _LOCK_SECONDS, durable=False)
        except OSError:
            return in_memory()
        self._inode = _inode_of(self.path)
        db.execute("PRAGMA trusted_schema = OFF")
        if _version(db) != schema.SCHEMA_VERSION:
            db.execute("BEGIN IMMEDIATE")
            if _version(db) != schema.SCHEMA_VERSION:
                _start_over(db)
            db.commit()
        return db

    def _catch_up(self, db: Connection, file: BinaryIO) -> None:
        deadline = None if self._budget is None else time.monotonic() + self._budget
        size = os.fstat(file.fileno()).st_size
        offset, _, mark, newer = _progress(db)
        behind = offset != size or mark != bookmark(file, offset)
        while behind:
            db.execute("BEGIN IMMEDIATE")
            try:
                behind, newer = _read_some(db, file)
                db.commit()
            finally:
                db.rollback()
            if behind and deadline is not None and time.monotonic() > deadline:
                raise IndexBusyError("The ledger's index is being rebuilt; the next calls go on with it.")
        if newer:
            raise events.NewerFormatError


def in_memory(given: Iterable[LogEvent] = ()) -> Connection:
    """An index that is not kept, of these checked events."""
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    _start_over(db)
    for event in given:
        schema.apply(db, event, codec.encode(event).decode())
    return db


def _copy_of(path: str) -> Connection:
    """A copy in memory. If the file cannot even be read, an empty index, for the log to fill."""
    from contextlib import closing, suppress

    with (
        suppress(sqlite3.DatabaseError),
        closing(database.connect(path, _COPY_SECONDS, create=False)) as source,
    ):
        # Reading takes the lock, for which a backup would wait without end.
        source.execute("BEGIN")
        if _version(source) == schema.SCHEMA_VERSION:
            copy = in_memory()
            copy.execute("PRAGMA trusted_schema = OFF")
            source.backup(copy)
            return copy
    return in_memory()


def _inode_of(path: str) -> int:
    try:
        return os.stat(path).st_ino
    except OSError:
        return -1


def _version(db: Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _progress(db: Connection) -> tuple[int, int, str, bool]:
    row = db.execute("SELECT offset, lines, bookmark, newer FROM progress").fetchone()
    if not row or type(row[0]) is not int or not 0 <= row[0] < 1 << 48:
        raise sqlite3.DatabaseError("its position is lost")
    return row[0], row[1], row[2], bool(row[3])


def _start_over(db: Connection) -> None:
    query = "SELECT type, name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite%'"
    for kind, name in db.execute(query).fetchall():
        quoted = name.replace('"', '""')
        db.execute(f'DROP {kind} "{quoted}"')
    for statement in schema.SCHEMA.split(";"):
        db.execute(statement)
    db.execute(f"PRAGMA user_version = {schema.SCHEMA_VERSION}")


def _read_some(db: Connection, file: BinaryIO) -> tuple[bool, bool]:
    """Returns whether there is more to read, and whether a line has a newer format."""
    offset, lines, mark, newer = _progress(db)
    if mark != bookmark(file, offset):
        _start_over(db)
        offset, lines, newer = 0, 0, False
    file.seek(offset)
    last = lines + _LINES_PER_COMMIT
    for line, offset in whole_lines(file):
        lines += 1
        try:
            text = line.decode("utf-8", "replace").lstrip("\ufeff")
            event = events.checked(codec.decode(text))
        except events.NewerFormatError:
            newer = True
        except ValueError as error:
            if line.strip():
                reason = str(error) if type(error) is ValueError else "not JSON"
                db.execute("INSERT OR REPLACE INTO skipped VALUES (?, ?)", (lines, reason[:80]))
        else:
            schema.apply(db, event, text)
            if event["type"] == "totals":
                db.execute("UPDATE progress SET compacted = ?", (offset,))
        if lines == last:
            break
    db.execute(
        "UPDATE progress SET offset = ?, lines = ?, bookmark = ?, newer = ?",
        (offset, lines, bookmark(file, offset), newer),
    )
    return lines == last, newer


def stored_attempt(body: str) -> AttemptEvent:
    event = _stored(body)
    if event["type"] != "attempt":
        raise sqlite3.DatabaseError(_MISPLACED)
    return event


def stored_hit(body: str) -> HitEvent:
    event = _stored(body)
    if event["type"] == "deny" or event["type"] == "warn" or event["type"] == "note":
        return event
    raise sqlite3.DatabaseError(_MISPLACED)


def stored_breakthrough(body: str) -> BreakthroughEvent:
    event = _stored(body)
    if event["type"] != "breakthrough":
        raise sqlite3.DatabaseError(_MISPLACED)
    return event


def _stored(body: str) -> LogEvent:
    """An event that the index keeps whole."""
    try:
        return events.checked(codec.decode(body))
    except (ValueError, AttributeError):
        raise sqlite3.DatabaseError("an event in it is unreadable") from None
