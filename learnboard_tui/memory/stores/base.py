"""One transaction, and the queries that both databases run alike."""

from __future__ import annotations

import hashlib
import json
import math
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from learnboard_tui.keywords.terms import terms
from learnboard_tui.memory.model import Edge, Evidence, Note, Record
from learnboard_tui.memory.stores.sqlite_common import marks

if TYPE_CHECKING:
    from learnboard_tui.memory.embedding.embedder import Vector

# Each database adds its own `facts.number`, keyword index and `vectors`.
TABLES = (
    "CREATE TABLE meta (identity TEXT NOT NULL, revision BIGINT NOT NULL, mirrors TEXT NOT NULL)",
    """CREATE TABLE facts (
        {own_columns}, id TEXT NOT NULL UNIQUE, realm TEXT NOT NULL, path TEXT NOT NULL, status TEXT NOT NULL,
        confidence DOUBLE PRECISION NOT NULL, log_confidence DOUBLE PRECISION NOT NULL,
        created DOUBLE PRECISION NOT NULL, confirmed DOUBLE PRECISION NOT NULL,
        updated DOUBLE PRECISION NOT NULL, revision BIGINT NOT NULL, size INTEGER NOT NULL,
        awaits_links INTEGER NOT NULL DEFAULT 0, fingerprint TEXT NOT NULL, terms TEXT NOT NULL,
        author TEXT NOT NULL, reason TEXT NOT NULL, tags TEXT NOT NULL, evidence TEXT NOT NULL,
        text TEXT NOT NULL)""",
    "CREATE INDEX facts_visible ON facts (status, realm, confirmed, log_confidence, size)",
    "CREATE INDEX facts_fingerprint ON facts (fingerprint)",
    "CREATE INDEX facts_revision ON facts (revision)",
    """CREATE TABLE edges (
        source TEXT NOT NULL, target TEXT NOT NULL, kind TEXT NOT NULL, similarity DOUBLE PRECISION NOT NULL,
        undecided INTEGER NOT NULL, PRIMARY KEY (source, target))""",
    "CREATE INDEX edges_target ON edges (target)",
    "CREATE INDEX edges_undecided ON edges (kind, similarity) WHERE undecided = 1",
    """CREATE TABLE history (
        {number}, fact TEXT NOT NULL, at DOUBLE PRECISION NOT NULL, action TEXT NOT NULL,
        author TEXT NOT NULL, detail TEXT NOT NULL)""",
    "CREATE INDEX history_fact ON history (fact)",
    # Tells mirrors and vector caches what to drop.
    "CREATE TABLE erased (id TEXT PRIMARY KEY, revision BIGINT NOT NULL)",
)
_STORED = (*Record._fields, "log_confidence", "size", "fingerprint", "terms", "revision")
_SAVE = (
    f"INSERT INTO facts ({', '.join(_STORED)}) VALUES {marks(_STORED)} ON CONFLICT (id) DO UPDATE SET "
    + ", ".join(f"{name} = excluded.{name}" for name in _STORED[1:])
)
_SELECT = f"SELECT {', '.join(Record._fields)} FROM facts"
_BATCH = 500


class ScopeFilter(NamedTuple):
    """The scopes that a search looks in."""

    realms: tuple[str, ...]
    paths: tuple[str, ...] | None = None
    """None for every path."""


class StoreVersion(NamedTuple):
    """A store's identity and revision, which tell whether it has changed."""

    identity: str
    """Differs for a database that was made anew; empty if there is none."""
    revision: int


class FactStore(Protocol):
    """A database of facts, which hands out transactions."""

    location: str

    def reading(self) -> AbstractContextManager[StoreTransaction]:
        """A transaction for reading. It creates nothing: a missing database reads as an empty one."""

    def reading_at_length(self) -> AbstractContextManager[StoreTransaction]:
        """As `reading`, for work so slow that writers must not wait for it."""

    def writing(self) -> AbstractContextManager[StoreTransaction]:
        """A transaction for writing, one at a time. All of it is kept, or on an error none."""

    def close(self) -> None: ...


class StoreTransaction(ABC):
    """One transaction on a store, with the SQL that both kinds of store share."""

    user_realm = "user"
    """How the realm `user` is stored. A shared database adds whose it is."""
    _revision = 0
    has_erased = False

    @abstractmethod
    def run(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        """The rows of a query whose parameters are written `?`."""

    @abstractmethod
    def frequencies(self, wanted: list[str], realms: tuple[str, ...]) -> dict[str, int]:
        """In how many active facts each term stands."""

    @abstractmethod
    def matching(self, weights: dict[str, float], reach: ScopeFilter, limit: int) -> list[str]:
        """Ids of the active facts that best match any of the terms; one that ends in `*` is a prefix."""

    @abstractmethod
    def nearest(
        self, model: str, vector: Vector, reach: ScopeFilter, limit: int, also: list[str]
    ) -> dict[str, float]:
        """The cosines of the nearest active facts, and of those in `also` that have a vector."""

    @abstractmethod
    def _insert_vector(self, fact_id: str, model: str, vector: Vector | None) -> None: ...

    def version(self) -> StoreVersion:
        return StoreVersion(*self.run("SELECT identity, revision FROM meta")[0])

    def within(self, reach: ScopeFilter) -> tuple[str, list[object]]:
        """The SQL condition for the facts in these scopes, and its values."""
        condition = f"facts.realm IN {marks(reach.realms)}"
        if reach.paths is not None:
            condition += f" AND facts.path IN {marks(reach.paths)}"
        return condition, [*map(self._stored_realm, reach.realms), *(reach.paths or ())]

    def records(self, condition: str, values: Sequence[object] = (), tail: str = "") -> list[Record]:
        """The facts that meet a condition, but never those of another person's `user` scope."""
        query = f"{_SELECT} WHERE (substr(realm, 1, 5) <> 'user:' OR realm = ?) AND ({condition}) {tail}"
        return [_record(row) for row in self.run(query, [self.user_realm, *values])]

    def by_ids(self, ids: Sequence[str]) -> dict[str, Record]:
        return {
            record.id: record
            for batch in batches(ids)
            for record in self.records(f"id IN {marks(batch)}", batch)
        }

    def record(self, fact_id: str) -> Record | None:
        return self.by_ids([fact_id]).get(fact_id)

    def twins(self, text: str, reach: ScopeFilter) -> list[Record]:
        """Facts of any status whose text is the same once normalised, the newest first."""
        found = self.records("fingerprint = ?", [fingerprint(text)], "ORDER BY number DESC")
        return [
            record
            for record in found
            if record.realm in reach.realms and (reach.paths is None or record.path in reach.paths)
        ]

    def count(self, reach: ScopeFilter, status: str = "active") -> int:
        condition, values = self.within(reach)
        query = f"SELECT count(*) FROM facts WHERE status = ? AND {condition}"
        return int(self.run(query, [status, *values])[0][0])

    def terms_of(self, ids: list[str]) -> dict[str, list[str]]:
        rows = self.run(f"SELECT id, terms FROM facts WHERE id IN {marks(ids)}", ids) if ids else []
        return {fact_id: held.split() for fact_id, held in rows}

    def save(self, record: Record) -> None:
        stored = record._replace(realm=self._stored_realm(record.realm))
        lists = [json.dumps(each, ensure_ascii=False) if each else "" for each in stored[-2:]]
        derived = math.log2(record.confidence), len(record.text), fingerprint(record.text)
        held = " ".join(terms(" ".join((record.text, *record.tags))))
        self.run(_SAVE, [*stored[:-2], *lists, *derived, held, self.touch()])

    def erase(self, fact_id: str) -> None:
        self.run("DELETE FROM edges WHERE source = ? OR target = ?", [fact_id, fact_id])
        for table, column in (("history", "fact"), ("vectors", "fact"), ("facts", "id"), ("erased", "id")):
            self.run(f"DELETE FROM {table} WHERE {column} = ?", [fact_id])
        self.run("INSERT INTO erased VALUES (?, ?)", [fact_id, self.touch()])
        self.has_erased = True

    def erased_since(self, revision: int) -> list[str]:
        return [row[0] for row in self.run("SELECT id FROM erased WHERE revision > ?", [revision])]

    def edges(self, condition: str, values: Sequence[object], tail: str = "") -> list[Edge]:
        rows = self.run(f"SELECT {', '.join(Edge._fields)} FROM edges WHERE {condition} {tail}", values)
        return [Edge._make((*fields, bool(undecided))) for *fields, undecided in rows]

    def edges_of(self, fact_id: str) -> list[Edge]:
        return self.edges("source = ? OR target = ?", [fact_id, fact_id])

    def edge(self, first: str, second: str) -> Edge | None:
        found = self.edges(_BETWEEN, [first, second, second, first])
        return found[0] if found else None

    def set_edge(self, first: str, second: str, edge: Edge | None) -> None:
        self.touch()
        self.run(f"DELETE FROM edges WHERE {_BETWEEN}", [first, second, second, first])
        if edge:
            row = [edge.source, edge.target, edge.kind, edge.similarity, int(edge.undecided)]
            self.run("INSERT INTO edges VALUES (?, ?, ?, ?, ?)", row)

    def notes(self, ids: list[str]) -> list[Note]:
        query = (
            f"SELECT {', '.join(Note._fields)} FROM history WHERE fact IN {marks(ids)} ORDER BY at, number"
        )
        return [Note(*row) for row in self.run(query, ids)]

    def add_note(self, note: Note) -> None:
        self.touch()
        self.run(f"INSERT INTO history ({', '.join(Note._fields)}) VALUES {marks(note)}", note)

    def put_vector(self, fact_id: str, model: str, vector: Vector | None) -> None:
        """Store a fact's vector, unless the fact is gone. None records that the model cannot read it."""
        if self.run("SELECT 1 FROM facts WHERE id = ?", [fact_id]):
            self._insert_vector(fact_id, model, vector)
            self.run("UPDATE facts SET revision = ? WHERE id = ?", [self.touch(), fact_id])

    def unembedded(self, model: str, reach: ScopeFilter, since: int = 0) -> list[str]:
        """Active facts, written after revision `since`, that the model has not seen; the newest first."""
        condition, values = self.within(reach)
        # Concatenating keeps SQLite from walking every visible fact when few are recent.
        active = "status || '' = 'active'" if since else "status = 'active'"
        query = (
            f"SELECT id FROM facts WHERE revision > ? AND {active} AND {condition} AND NOT EXISTS"
            " (SELECT 1 FROM vectors WHERE vectors.fact = facts.id AND model = ?) ORDER BY revision DESC"
        )
        return [row[0] for row in self.run(query, [since, *values, model])]

    def set_awaits_links(self, fact_id: str, awaits: bool) -> None:
        """Mark a fact whose neighbours by meaning are still to be found."""
        self.run("UPDATE facts SET awaits_links = ? WHERE id = ?", [int(awaits), fact_id])

    def touch(self) -> int:
        """Raise the store's revision, once in a transaction, and return it."""
        if not self._revision:
            self.run("UPDATE meta SET revision = revision + 1")
            self._revision = self.version().revision
        return self._revision

    def _stored_realm(self, realm: str) -> str:
        return self.user_realm if realm == "user" else realm


_BETWEEN = "(source = ? AND target = ?) OR (source = ? AND target = ?)"


def fingerprint(text: str) -> str:
    """A digest that is equal for texts that differ only in spacing, a last full stop or plain words' case."""
    words = unicodedata.normalize("NFC", text).split()
    if words and len(words[-1]) > 1 and not words[-1].endswith(".."):
        words[-1] = words[-1].rstrip(".。!")
    # Case can be the whole point of a flag, a path or a variable: -v is not -V.
    folded = (
        word.casefold() if re.fullmatch(r"[^\W\d_][^\W_]*(?:['’][^\W_]+)?[,.:;]?", word) else word
        for word in words
    )
    return hashlib.sha256(" ".join(folded).encode()).hexdigest()[:24]


def batches(ids: Sequence[str], size: int = _BATCH) -> Iterator[list[str]]:
    return (list(ids[start : start + size]) for start in range(0, len(ids), size))


def _record(row: Any) -> Record:
    fact_id, realm, *middle, tags, evidence = row
    return Record._make(
        (
            fact_id,
            "user" if realm.startswith("user:") else realm,
            *middle,
            tuple(json.loads(tags)) if tags else (),
            tuple(Evidence(*item) for item in json.loads(evidence)) if evidence else (),
        )
    )
