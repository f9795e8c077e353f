"""A write in progress. It records what it replaces, which is all that undoing needs."""

from __future__ import annotations

import re

from learnboard_tui.basics.text import one_line
from learnboard_tui.errors import NotFoundError
from learnboard_tui.memory.errors import FactError
from learnboard_tui.memory.model import Change, Delta, Edge, Note, Record
from learnboard_tui.memory.scopes import Scopes
from learnboard_tui.memory.stores.base import ScopeFilter, StoreTransaction

ID_PATTERN = r"[0-9a-z]{4,32}"


def find(session: StoreTransaction, given: str) -> Record:
    """The fact with this id, or with the only id that starts so."""
    start = given.strip().lower()
    found = []
    if re.fullmatch(ID_PATTERN, start):
        exact = session.record(start)
        found = [exact] if exact else session.records("substr(id, 1, ?) = ?", [len(start), start], "LIMIT 2")
    if not found:
        raise NotFoundError(f"No fact has the id {one_line(given, 40)!r}; search or list facts to find it.")
    if len(found) > 1:
        raise FactError(f"More than one fact has an id that starts with {start}; give all of it.")
    return found[0]


class Edit:
    """One write to the facts, which tracks what it changes so that it can be undone."""

    def __init__(
        self, session: StoreTransaction, scopes: Scopes, author: str, now: float, half_life_days: int
    ) -> None:
        self.session = session
        self.scopes = scopes
        self.author = author
        self.now = now
        self.half_life_days = half_life_days
        self._delta = Delta({}, {}, [])

    def find(self, given: str) -> Record:
        return find(self.session, given)

    def active(self, given: str, verb: str) -> Record:
        record = self.find(given)
        if record.status != "active":
            state = record.reason if record.status == "superseded" else f"invalidated ({record.reason})"
            raise FactError(
                f"Cannot {verb} {record.id}: it is already {one_line(state, 120)}. Restore it first."
            )
        return record

    def twins(self, record: Record) -> list[Record]:
        """The facts of any status that say the same in the same scope."""
        return self.session.twins(record.text, ScopeFilter(self.scopes.same(record.realm), (record.path,)))

    def put(self, record: Record) -> None:
        record = record._replace(updated=self.now)
        self._track(record.id, record)
        self.session.save(record)

    def erase(self, fact_id: str) -> None:
        for edge in self.session.edges_of(fact_id):
            self.set_edge(edge.source, edge.target, None)
        self._delta.erased.extend(self.session.notes([fact_id]))
        self._track(fact_id, None)
        self.session.erase(fact_id)

    def put_edge(self, edge: Edge) -> None:
        self.set_edge(edge.source, edge.target, edge)

    def set_edge(self, first: str, second: str, edge: Edge | None) -> None:
        ends = min(first, second), max(first, second)
        before = self._delta.edges[ends][0] if ends in self._delta.edges else self.session.edge(*ends)
        self._delta.edges[ends] = before, edge
        self.session.set_edge(first, second, edge)

    def note(self, fact_id: str, action: str, detail: str = "") -> None:
        """Add to a fact's history. Name other facts by id only, so that a forgotten one leaves no text."""
        self.session.add_note(Note(fact_id, self.now, action, self.author, detail))

    def done(self, summary: str, fact_id: str) -> Change:
        return Change(summary, fact_id, self._delta)

    def _track(self, fact_id: str, after: Record | None) -> None:
        facts = self._delta.facts
        facts[fact_id] = (facts[fact_id][0] if fact_id in facts else self.session.record(fact_id)), after
