"""Facts as they are stored, and the difference that one operation makes to them."""

from __future__ import annotations

from typing import Literal, NamedTuple

Status = Literal["active", "invalidated", "superseded"]
EdgeKind = Literal["related", "conflicts", "supersedes"]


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
