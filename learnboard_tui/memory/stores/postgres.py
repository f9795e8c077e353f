"""A team's store: PostgreSQL with pgvector, in the schema `learnboard`."""

from __future__ import annotations

import hashlib
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from learnboard_tui.basics.text import one_line
from learnboard_tui.memory.errors import StoreError
from learnboard_tui.memory.stores import sqlite_common
from learnboard_tui.memory.stores.base import TABLES, ScopeFilter, StoreTransaction
from learnboard_tui.memory.stores.sqlite import empty_session
from learnboard_tui.secrets import redact

try:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict
    from psycopg.sql import SQL
except ImportError:
    raise StoreError("database_url needs the PostgreSQL driver; install `learnboard[postgres]`.") from None

if TYPE_CHECKING:
    from learnboard_tui.memory.embedding.embedder import Vector

Connection = psycopg.Connection[Any]

# Without these, a server that has vanished would hold a caller for many minutes.
_TIMEOUTS = {
    "connect_timeout": 4,
    "keepalives_idle": 20,
    "keepalives_interval": 5,
    "tcp_user_timeout": 10_000,
}
_WRITER_LOCK = int.from_bytes(b"learnbrd")
_WIDEST_INDEXED = 2000
_NUMBER = "number BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"
_WORDS = "words TSVECTOR GENERATED ALWAYS AS (array_to_tsvector(string_to_array(terms, ' '))) STORED"
_SCHEMA = (
    *(table.format(own_columns=f"{_NUMBER}, {_WORDS}", number=_NUMBER) for table in TABLES),
    "CREATE INDEX facts_words ON facts USING gin (words) WITH (fastupdate = off) WHERE status = 'active'",
    "CREATE TABLE vectors (fact TEXT NOT NULL, model TEXT NOT NULL, vector VECTOR,"
    " PRIMARY KEY (fact, model))",
    f"CREATE TABLE format AS SELECT {sqlite_common.FORMAT} AS version",
)
# Behind a pooler each transaction may get another server connection, which other clients get next. So
# every setting ends with its transaction. The search path takes in wherever the extension lives.
_PREPARE_TRANSACTION = """
SELECT current_user, set_config('lock_timeout', '60s', true),
    set_config('idle_in_transaction_session_timeout', '60s', true), set_config('jit', 'off', true),
    set_config('search_path', 'learnboard,' || coalesce(
        (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'), 'public'
    ), true)
"""
_WIDEN_INDEX_SCAN = """
SELECT set_config('hnsw.ef_search', '100', true), (
    SELECT set_config('hnsw.iterative_scan', 'relaxed_order', true) FROM pg_extension
    WHERE extname = 'vector' AND string_to_array(extversion, '.')::int[] >= '{0,8}')
"""


class PostgresStore:
    """The fact store on a PostgreSQL server with pgvector."""

    def __init__(self, url: str, person: Callable[[], str]) -> None:
        """`person` names whose `user` scope this is, among those who share a database role."""
        try:
            given = conninfo_to_dict(url)
        except (psycopg.Error, ValueError):
            # The driver's message would repeat the URL, password and all.
            raise StoreError("database_url is not valid; write postgresql://USER@HOST/DATABASE.") from None
        self._options: dict[str, Any] = {**_TIMEOUTS, "client_encoding": "utf8", **given}
        port = f":{given['port']}" if "port" in given else ""
        host = str(given.get("host", "localhost")).rpartition("@")[2]
        self.location = f"postgresql://{host}{port}/{given.get('dbname', '')}"
        self._person = person
        self._role = ""
        self._lock = threading.Lock()
        self._idle: list[Connection] = []

    @contextmanager
    def reading(self) -> Iterator[StoreTransaction]:
        with self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY") as db:
            if self._has_tables(db):
                yield self._session(db)
                return
        with empty_session() as session:
            yield session

    reading_at_length = reading

    @contextmanager
    def writing(self) -> Iterator[StoreTransaction]:
        with self._transaction("BEGIN ISOLATION LEVEL READ COMMITTED") as db:
            # Writers take turns, so that revisions become visible in order.
            db.execute("SELECT pg_advisory_xact_lock(%s)", [_WRITER_LOCK])
            if not self._has_tables(db):
                self._create_tables(db)
            yield self._session(db)
            db.execute("COMMIT")

    def close(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for db in idle:
            db.close()

    def _session(self, db: Connection) -> StoreTransaction:
        return PostgresSession(db, f"user:{self._role}/{self._person()}")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        db = None
        try:
            db = self._begin(begin)
            yield db
            db.rollback()
            with self._lock:
                self._idle.append(db)
            db = None
        except psycopg.Error as error:
            raise self._unusable(error) from None
        finally:
            if db is not None:
                db.close()

    def _begin(self, begin: str) -> Connection:
        with self._lock:
            db = self._idle.pop() if self._idle else None
        if db is not None:
            try:
                self._prepare(db, begin)
            except psycopg.Error:
                # The server has restarted since, so the other idle connections are dead too.
                db.close()
                self.close()
            else:
                return db
        # No prepared statements: a generic plan could not use the partial index of a model, and a pooler
        # would lose them.
        db = psycopg.connect(autocommit=True, prepare_threshold=None, **self._options)
        try:
            self._prepare(db, begin)
        except BaseException:
            db.close()
            raise
        return db

    def _prepare(self, db: Connection, begin: str) -> None:
        """Begin a transaction and set it up, in one round trip."""
        cursor = db.execute(f"{begin}; {_PREPARE_TRANSACTION}")
        cursor.nextset()
        self._role = cursor.fetchall()[0][0]

    def _has_tables(self, db: Connection) -> bool:
        query = "SELECT 1 FROM pg_tables WHERE schemaname = 'learnboard' AND tablename = 'format'"
        if not db.execute(query).fetchall():
            return False
        found = db.execute("SELECT version FROM learnboard.format").fetchall()[0][0]
        sqlite_common.require_known_format(found, self.location)
        return True

    def _create_tables(self, db: Connection) -> None:
        try:
            db.execute("CREATE EXTENSION IF NOT EXISTS vector SCHEMA public")
        except (
            psycopg.errors.InsufficientPrivilege,
            psycopg.NotSupportedError,
            psycopg.errors.UndefinedFile,
        ):
            raise StoreError(
                f"{self.location} lacks pgvector; have its administrator run CREATE EXTENSION vector."
            ) from None
        if not db.execute("SELECT 1 FROM pg_namespace WHERE nspname = 'learnboard'").fetchall():
            db.execute("CREATE SCHEMA learnboard")
        for statement in _SCHEMA:
            db.execute(statement)
        db.execute("INSERT INTO meta VALUES (%s, 0, '')", [os.urandom(8).hex()])

    def _unusable(self, error: psycopg.Error) -> StoreError:
        cause = one_line(redact(str(error).partition("\n")[0].rpartition("failed: ")[2]), 200)
        if isinstance(error, psycopg.OperationalError) and (error.sqlstate or "08")[:2] in ("08", "57"):
            return StoreError(
                f"Cannot reach PostgreSQL at {self.location} ({cause}); check the server and database_url."
            )
        return StoreError(f"PostgreSQL at {self.location} refused ({cause}); ask its administrator.")


class PostgresSession(StoreTransaction):
    """One transaction on the PostgreSQL store."""

    def __init__(self, db: Connection, user_realm: str) -> None:
        self._db = db
        self.user_realm = user_realm
        self._indexed: set[str] = set()

    def run(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        cursor = self._db.execute(query.replace("?", "%s"), values or None)
        return cursor.fetchall() if cursor.description else []

    def frequencies(self, wanted: list[str], realms: tuple[str, ...]) -> dict[str, int]:
        condition, values = self.within(ScopeFilter(realms))
        query = (
            "SELECT term, (SELECT count(*) FROM facts WHERE status = 'active'"
            f" AND words @@ quote_literal(term)::tsquery AND {condition}) FROM unnest(?::text[]) AS term"
        )
        return dict(self.run(query, [*values, wanted]))

    def matching(self, weights: dict[str, float], reach: ScopeFilter, limit: int) -> list[str]:
        condition, values = self.within(reach)
        # ts_rank knows nothing of rarity, so the weights are summed here.
        score = " + ".join(["(words @@ ?::tsquery)::int * ?"] * len(weights))
        query = (
            f"SELECT id FROM facts WHERE status = 'active' AND words @@ ?::tsquery AND {condition}"
            f" ORDER BY {score} DESC, size LIMIT ?"
        )
        quoted = [f"'{term[:-1]}':*" if term[-1] == "*" else f"'{term}'" for term in weights]
        any_term = " | ".join(quoted)
        scored = [value for pair in zip(quoted, weights.values(), strict=True) for value in pair]
        return [row[0] for row in self.run(query, [any_term, *values, *scored, limit])]

    def nearest(
        self, model: str, vector: Vector, reach: ScopeFilter, limit: int, also: list[str]
    ) -> dict[str, float]:
        condition, values = self.within(reach)
        literal = _literal(vector)
        # Vectors have length 1, so the negated inner product orders them as the cosine does.
        select = (
            f"SELECT fact, vector::vector({len(vector)}) <#> ?::vector AS distance FROM vectors"
            " JOIN facts ON id = fact WHERE model = ? AND vector IS NOT NULL AND status = 'active'"
        )
        self.run(_WIDEN_INDEX_SCAN)
        rows = self.run(
            f"{select} AND {condition} ORDER BY distance LIMIT ?", [literal, model, *values, limit]
        )
        rows += self.run(f"{select} AND fact = ANY(?)", [literal, model, also]) if also else []
        return {fact_id: -distance for fact_id, distance in rows}

    def _insert_vector(self, fact_id: str, model: str, vector: Vector | None) -> None:
        if vector is not None and model not in self._indexed and len(vector) <= _WIDEST_INDEXED:
            self._index(model, len(vector))
        literal = None if vector is None else _literal(vector)
        self.run(
            "INSERT INTO vectors VALUES (?, ?, ?::vector) ON CONFLICT DO NOTHING", [fact_id, model, literal]
        )

    def _index(self, model: str, width: int) -> None:
        """Create a model's HNSW index if it is missing. Each has its own, as vectors differ in length."""
        self._indexed.add(model)
        name = f"vectors_{hashlib.sha256(model.encode()).hexdigest()[:12]}"
        missing_and_ours = (
            "SELECT 1 FROM pg_class WHERE oid = 'learnboard.vectors'::regclass"
            " AND pg_has_role(relowner, 'USAGE') AND to_regclass(?) IS NULL"
        )
        if self.run(missing_and_ours, [name]):
            create = f"CREATE INDEX {name} ON vectors USING hnsw ((vector::vector({width})) vector_ip_ops)"
            self._db.execute(SQL(create + " WHERE model = {}").format(model))


def _literal(vector: Vector) -> str:
    return "[" + ",".join(f"{value:.5f}" for value in vector.tolist()) + "]"
