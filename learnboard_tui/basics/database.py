"""Opening our SQLite files. They use a rollback journal, since WAL does not work on a network disk."""

from __future__ import annotations

import os
import sqlite3

from learnboard_tui.basics.deadline import watch_from_a_thread
from learnboard_tui.basics.files import remove

NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR")
NO_PERMISSION = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")


def connect(path: str, timeout: float, *, create: bool = True, durable: bool = True) -> sqlite3.Connection:
    """A connection that begins no transaction by itself. What can be rebuilt need not be `durable`.

    A commit waits for those who are reading, so read into memory and let go before any slow work.
    """
    watch_from_a_thread()
    is_new = create and not os.path.exists(path)
    if is_new:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    try:
        db = _open(path, "mode=rwc" if create else "mode=rw", timeout, durable)
    except sqlite3.OperationalError as error:
        # Earlier versions used WAL, whose side files cannot be made on a full or read-only disk.
        is_all_in_the_file = not os.path.exists(f"{path}-wal") or not os.path.getsize(f"{path}-wal")
        if is_new or not is_all_in_the_file or not error.sqlite_errorname.startswith(NO_ROOM + NO_PERMISSION):
            raise
        db = _open(path, "immutable=1", timeout, durable)
        db.execute("PRAGMA query_only = ON")
    if is_new:
        os.chmod(path, 0o600)
    return db


def may_stay_open(db: sqlite3.Connection) -> bool:
    """Whether a connection may be kept: it will see later writes, and does not hold its file in WAL mode."""
    is_frozen = db.execute("PRAGMA query_only").fetchone()[0]
    return not is_frozen and db.execute("PRAGMA journal_mode").fetchone()[0] != "wal"


def files_of(path: str) -> list[str]:
    return [path + suffix for suffix in ("-wal", "-shm", "-journal", "")]


def delete(path: str) -> None:
    for file in files_of(path):
        try:
            remove(file, patience=0.5)
        except FileNotFoundError:
            continue


def address_of(path: str, mode: str) -> str:
    """The URI by which SQLite opens a file in that mode."""
    escaped = path.replace(os.sep, "/").replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    # After the empty host, the path of a Windows share keeps both of its slashes.
    return f"file:///{escaped.removeprefix('/')}?{mode}"


def _open(path: str, mode: str, timeout: float, durable: bool) -> sqlite3.Connection:
    address = address_of(path, mode)
    db = sqlite3.connect(address, timeout=timeout, uri=True, isolation_level=None, check_same_thread=False)
    try:
        db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'OFF'}")
        # A writer then shuts readers out only while it commits, however much it writes.
        db.execute("PRAGMA cache_spill = OFF")
        if db.execute("PRAGMA journal_mode").fetchone()[0] == "wal":
            _leave_wal(db)
    except UnicodeDecodeError as error:  # SQLite's complaint quotes the damaged bytes.
        db.close()
        raise sqlite3.DatabaseError(str(error)) from None
    except BaseException:
        db.close()
        raise
    return db


def _leave_wal(db: sqlite3.Connection) -> None:
    """Switch to a rollback journal. While another program has the file open, that waits for next time."""
    try:
        db.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.OperationalError:
        db.execute("PRAGMA user_version")
