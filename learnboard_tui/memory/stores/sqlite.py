"""The default store: one SQLite file, shared by every process of the user."""

from __future__ import annotations

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from learnboard_tui.basics import database
from learnboard_tui.memory.errors import StoreError
from learnboard_tui.memory.stores import sqlite_common
from learnboard_tui.memory.stores.base import TABLES, ScopeFilter, StoreTransaction

if TYPE_CHECKING:
    from learnboard_tui.memory.embedding.embedder import Vector
    from learnboard_tui.memory.stores.vector_cache import VectorCache

_LOCK_WAIT = 60.0
_MAX_POSTINGS = 5000
_INDEX_NEW = (
    "INSERT INTO words (rowid, terms, realm)"
    " SELECT new.number, new.terms, hex(new.realm) WHERE new.status = 'active';"
)
_UNINDEX_OLD = (
    "INSERT INTO words (words, rowid, terms, realm)"
    " SELECT 'delete', old.number, old.terms, hex(old.realm) WHERE old.status = 'active';"
)
_NUMBER = "number INTEGER PRIMARY KEY"
_SCHEMA = (
    *(table.format(own_columns=_NUMBER, number=_NUMBER) for table in TABLES),
    "CREATE TABLE vectors (fact TEXT NOT NULL, model TEXT NOT NULL, vector BLOB, PRIMARY KEY (fact, model))",
    # The terms are ours already, so the tokenizer only has to split at spaces.
    "CREATE VIRTUAL TABLE words USING fts5 (terms, realm, content = '', tokenize = 'ascii')",
    f"CREATE TRIGGER fact_added AFTER INSERT ON facts BEGIN {_INDEX_NEW} END",
    f"CREATE TRIGGER fact_erased AFTER DELETE ON facts BEGIN {_UNINDEX_OLD} END",
    "CREATE TRIGGER fact_changed AFTER UPDATE OF status, terms, realm ON facts"
    " WHEN (old.status, old.terms, old.realm) <> (new.status, new.terms, new.realm)"
    f" BEGIN {_UNINDEX_OLD} {_INDEX_NEW} END",
    f"PRAGMA user_version = {sqlite_common.FORMAT}",
)


class SqliteStore:
    """The fact store in a local SQLite file."""

    def __init__(self, path: str) -> None:
        self.location = path
        self._lock = threading.Lock()
        # Connections are kept: opening and closing one looks like a write to a file watcher.
        self._idle: list[tuple[int, sqlite3.Connection]] = []
        self._vectors: VectorCache | None = None

    @contextmanager
    def reading(self) -> Iterator[SqliteSession]:
        if os.path.exists(self.location):
            with self._connection() as db:
                db.execute("BEGIN")
                if self._has_tables(db):
                    yield SqliteSession(db, self)
                    return
        with empty_session() as session:
            yield session

    @contextmanager
    def reading_at_length(self) -> Iterator[StoreTransaction]:
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
            with self.reading() as session:
                session.copy_to(copy)
            try:
                yield SqliteSession(copy, None)
            except sqlite3.Error as error:
                raise sqlite_common.unusable(error, self.location) from None

    @contextmanager
    def writing(self) -> Iterator[StoreTransaction]:
        if not os.path.exists(self.location):
            self._create_file()
        with self._connection() as db:
            db.execute("BEGIN IMMEDIATE")
            if not self._has_tables(db):
                _apply_schema(db, os.urandom(8).hex())
                db.execute("COMMIT")
                db.execute("BEGIN IMMEDIATE")
            session = SqliteSession(db, self)
            yield session
            if session.has_erased:
                # Until its segments are merged, the index still holds the erased words.
                db.execute("INSERT INTO words (words) VALUES ('optimize')")
            db.execute("COMMIT")
            if session.has_erased:
                _empty_the_log(db)

    def close(self) -> None:
        with self._lock:
            idle, self._idle, self._vectors = self._idle, [], None
        for _, db in idle:
            db.close()

    def vector_cache(self) -> VectorCache:
        from learnboard_tui.memory.stores.vector_cache import VectorCache

        with self._lock:
            self._vectors = self._vectors or VectorCache()
            return self._vectors

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        db = None
        try:
            inode, db = self._take()
            yield db
            db.rollback()
            if database.may_stay_open(db):
                with self._lock:
                    self._idle.append((inode, db))
                db = None
        except sqlite3.Error as error:
            raise sqlite_common.unusable(error, self.location) from None
        finally:
            if db is not None:
                db.close()

    def _take(self) -> tuple[int, sqlite3.Connection]:
        inode = os.stat(self.location).st_ino
        with self._lock:
            while self._idle:
                opened_on, db = self._idle.pop()
                if opened_on == inode:
                    return inode, db
                db.close()
        db = database.connect(self.location, _LOCK_WAIT, create=False)
        db.execute("PRAGMA secure_delete = ON")
        return inode, db

    def _has_tables(self, db: sqlite3.Connection) -> bool:
        query = "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
        found, tables = db.execute(query).fetchone()
        sqlite_common.require_known_format(found, self.location)
        if found < 1 and tables:
            raise StoreError(f"{self.location} is another program's database; move it aside.")
        return bool(tables)

    def _create_file(self) -> None:
        try:
            database.connect(self.location, _LOCK_WAIT).close()
        except (OSError, sqlite3.Error) as error:
            raise StoreError(
                f"Cannot create the fact database {self.location} ({error}); its folder must be writable."
            ) from None


class SqliteSession(StoreTransaction):
    """One transaction on the SQLite store."""

    def __init__(self, db: sqlite3.Connection, store: SqliteStore | None) -> None:
        self._db = db
        self._store = store

    def run(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        return self._db.execute(query, values).fetchall()

    def copy_to(self, other: sqlite3.Connection) -> None:
        self._db.backup(other)

    def frequencies(self, wanted: list[str], realms: tuple[str, ...]) -> dict[str, int]:
        return sqlite_common.frequencies(self._db, wanted, realms)

    def matching(self, weights: dict[str, float], reach: ScopeFilter, limit: int) -> list[str]:
        # Summing here is several times quicker than bm25(), which reads every row's length.
        query = "SELECT rowid AS hit FROM words WHERE words MATCH ? ORDER BY rowid DESC"
        values: list[object] = []
        if reach.paths is not None:
            condition, values = self.within(reach)
            query = f"SELECT hit FROM ({query}) CROSS JOIN facts ON number = hit WHERE {condition}"
        query = f"SELECT coalesce(group_concat(hit, ' '), '') FROM ({query} LIMIT {_MAX_POSTINGS})"
        scores: dict[str, float] = {}
        for term, weight in weights.items():
            expression = sqlite_common.match_expression([term], reach.realms)
            [(numbers,)] = self.run(query, [expression, *values])
            for number in numbers.split():
                scores[number] = scores.get(number, 0.0) + weight
        best = [int(number) for number in sorted(scores, key=scores.__getitem__, reverse=True)[:limit]]
        rows = self.run(f"SELECT id FROM facts WHERE number IN {sqlite_common.marks(best)}", best)
        return [fact_id for (fact_id,) in rows]

    def nearest(
        self, model: str, vector: Vector, reach: ScopeFilter, limit: int, also: list[str]
    ) -> dict[str, float]:
        if self._store is None:
            return {}
        # What this transaction wrote may yet be rolled back, so it must not enter the cache.
        source = None if self._revision else self
        return self._store.vector_cache().nearest(source, model, vector, reach, limit, also)

    def _insert_vector(self, fact_id: str, model: str, vector: Vector | None) -> None:
        blob = None if vector is None else vector.astype("<f2").tobytes()
        self.run("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", [fact_id, model, blob])


@contextmanager
def empty_session() -> Iterator[SqliteSession]:
    """Stands in for a database that does not exist yet."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        _apply_schema(db, "")
        yield SqliteSession(db, None)


def _apply_schema(db: sqlite3.Connection, identity: str) -> None:
    for statement in _SCHEMA:
        db.execute(statement)
    db.execute("INSERT INTO meta VALUES (?, 0, '')", [identity])


def _empty_the_log(db: sqlite3.Connection) -> None:
    """Try to clear erased text from the WAL, which exists while an earlier version holds the file."""
    db.execute("PRAGMA busy_timeout = 1000")
    with suppress(sqlite3.Error):
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    db.execute(f"PRAGMA busy_timeout = {_LOCK_WAIT * 1000:.0f}")
