"""Facts as they are stored, and as callers get them. Times are seconds since the epoch."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, NamedTuple

Status = Literal["active", "invalidated", "superseded"]
EdgeKind = Literal["related", "conflicts", "supersedes"]
Progress = Callable[[int, int], None]
"""Called with how much is done, and how much there is in all."""

STATUSES: tuple[Status, ...] = ("active", "invalidated", "superseded")
DECAYED_BELOW = 0.3


class Evidence(NamedTuple):
    """Something that backs a fact: a file, a command or a link."""

    text: str
    """A path, a command or a link, as it was given. Empty for a file that the fact's own text names."""
    path: str = ""
    """The project's file that `text` names, if it names one."""
    digest: str = ""
    """That file's content at the last confirmation; empty if it was gone by then."""
    realm: str = ""
    """The project that the file belongs to."""


class Record(NamedTuple):
    """A fact as it is stored."""

    id: str
    realm: str
    """`global`, `user` or `project:NAME`."""
    path: str
    """The part of the scope below the project."""
    text: str
    status: Status
    reason: str
    confidence: float
    """As it was at the time `confirmed`."""
    created: float
    confirmed: float
    updated: float
    author: str
    tags: tuple[str, ...]
    evidence: tuple[Evidence, ...]


class Edge(NamedTuple):
    """A link between facts. Two facts have at most one edge between them."""

    source: str
    target: str
    kind: EdgeKind
    similarity: float = 0.0
    undecided: bool = False
    """The pair waits in the review list."""

    @property
    def ends(self) -> tuple[str, str]:
        return min(self.source, self.target), max(self.source, self.target)

    def other(self, fact_id: str) -> str:
        return self.target if self.source == fact_id else self.source


class Note(NamedTuple):
    """One event of a fact's history."""

    fact: str
    at: float
    action: str
    author: str
    detail: str


class Delta(NamedTuple):
    """Each thing that changed, before and after; None where it did not exist."""

    facts: dict[str, tuple[Record | None, Record | None]]
    edges: dict[tuple[str, str], tuple[Edge | None, Edge | None]]
    erased: list[Note]
    """The history that went with erased facts."""


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass(frozen=True, slots=True)
class Fact:
    """One remembered statement, as a project sees it now."""

    id: str
    text: str
    scope: str
    """`global`, `user`, `project`, `project/some/path`, or `project:NAME` for another project's."""
    status: Status
    confidence: float
    """From 0 to 1, decayed to the moment of reading."""
    created: float
    confirmed: float
    author: str
    tags: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    reason: str = ""
    """Why it is not active."""
    stale: tuple[str, ...] = ()
    """A phrase for each evidence file that has changed or gone, and each file in the text that has gone."""

    @property
    def decayed(self) -> bool:
        return self.status == "active" and self.confidence < DECAYED_BELOW

    @property
    def state(self) -> str:
        """The status, or for an active fact `stale` or `decayed` if it is."""
        if self.status != "active":
            return self.status
        if self.stale:
            return "stale"
        return "decayed" if self.decayed else "active"

    def to_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "text": self.text,
            "scope": self.scope,
            "status": self.status,
            "confidence": round(self.confidence, 3),
            "created": iso_time(self.created),
            "confirmed": iso_time(self.confirmed),
            "author": self.author,
            "tags": list(self.tags),
            "evidence": [item.text for item in self.evidence],
            "reason": self.reason,
            "stale": list(self.stale),
        }


@dataclass(frozen=True, slots=True)
class Event:
    """One line of a fact's history."""

    at: float
    action: str
    """remembered, confirmed, invalidated, restored, superseded, supersedes, merged, linked,
    unlinked, kept or undone."""
    author: str
    detail: str = ""

    def to_json(self) -> dict[str, object]:
        return {"at": iso_time(self.at), "action": self.action, "author": self.author, "detail": self.detail}


@dataclass(frozen=True, slots=True)
class Neighbour:
    """The fact at the other end of an edge."""

    fact: Fact
    kind: EdgeKind
    outgoing: bool
    """For `supersedes`: true if this neighbour is the older fact."""
    similarity: float
    """From 0 to 1; 0 for an edge that someone made."""

    @property
    def relation(self) -> str:
        """Reads as "the fact <relation> this neighbour"."""
        if self.kind == "supersedes":
            return "supersedes" if self.outgoing else "superseded by"
        return "conflicts with" if self.kind == "conflicts" else "related to"

    def to_json(self) -> dict[str, object]:
        edge = {"edge": self.kind, "relation": self.relation, "similarity": round(self.similarity, 3)}
        return {**self.fact.to_json(), **edge}


@dataclass(frozen=True, slots=True)
class Change:
    """What one operation did. Give it to `Facts.undo`, whose result undoes the undoing."""

    summary: str
    """For a toast, such as `Confirmed k3f9x2ab`."""
    fact_id: str
    """The fact to select afterwards; it may be gone."""
    delta: Delta = field(repr=False)


@dataclass(frozen=True, slots=True)
class Remembered:
    """The result of remembering: the fact, whether it is new, and those related to it."""

    fact: Fact
    created: bool
    """False if the same text was already active in that scope, and was confirmed instead."""
    related: tuple[Neighbour, ...]
    change: Change
    notice: str = ""
    """Why the fact has no vector yet, if the model was wanted and is unavailable."""

    def to_json(self) -> dict[str, object]:
        related = [neighbour.to_json() for neighbour in self.related]
        return {**self.fact.to_json(), "created": self.created, "related": related}


@dataclass(frozen=True, slots=True)
class Hit:
    """A fact that a search found, with its score."""

    fact: Fact
    score: float

    def to_json(self) -> dict[str, object]:
        return {**self.fact.to_json(), "score": round(self.score, 3)}


@dataclass(frozen=True, slots=True)
class SearchResult:
    """The hits of a search, and whether it had to go by keyword alone."""

    hits: tuple[Hit, ...]
    keyword_only: bool
    notice: str = ""
    """A sentence to show: why meaning was not used, or that some facts still lack a vector."""


@dataclass(frozen=True, slots=True)
class Pair:
    """Two active facts that wait for a decision: merge, supersede or keep both."""

    older: Fact
    newer: Fact
    conflict: bool
    """They seem to disagree; otherwise they seem to say the same."""
    similarity: float


@dataclass(slots=True)
class ImportReport:
    """What an import did, or would do."""

    kind: str
    """`export`, `auto-memory` or `markdown`."""
    new: int = 0
    updated: int = 0
    known: int = 0
    texts: list[str] = field(default_factory=list)
    """The new facts; of an export, only the first few."""
    elsewhere: int = 0
    """Of an export: facts that belong to other projects, and so do not show in this one."""
    skipped: list[str] = field(default_factory=list)
    """Where each entry that was left out stands, and why."""
