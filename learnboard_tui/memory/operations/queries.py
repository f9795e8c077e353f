"""Looking at facts, their history and edges, and at what waits for review."""

from __future__ import annotations

import math
from collections.abc import Sequence

from learnboard_tui.memory.model import DECAYED_BELOW, STATUSES, Event, Fact, Neighbour, Pair, Record, Status
from learnboard_tui.memory.operations.context import FactContext
from learnboard_tui.memory.operations.transaction import find
from learnboard_tui.memory.stores.base import ScopeFilter, StoreTransaction

_EDGE_ORDER = ("supersedes", "conflicts", "related")


def get(graph: FactContext, fact_id: str) -> Fact:
    with graph.store.reading() as session:
        return graph.present(find(session, fact_id))


def listing(
    graph: FactContext,
    status: Status | None,
    scope: str | None,
    tag: str | None,
    all_projects: bool,
    limit: int | None,
) -> list[Fact]:
    realm, path = ("", "") if scope is None else graph.scopes.resolve(scope)
    reach = ScopeFilter(graph.scopes.same(realm)) if realm else graph.visible
    with graph.store.reading() as session:
        condition, values = ("1 = 1", []) if all_projects and not realm else session.within(reach)
        if status:
            condition, values = f"status = ? AND {condition}", [status, *values]
        if path:
            condition += " AND substr(path || '/', 1, ?) = ?"
            values += [len(path) + 1, f"{path}/"]
        cut = "" if limit is None or tag else f"LIMIT {min(max(limit, 0), 1 << 62):d}"
        records = session.records(condition, values, f"ORDER BY confirmed DESC, number DESC {cut}")
    if tag:
        records = [record for record in records if tag.casefold() in map(str.casefold, record.tags)][:limit]
    return [graph.present(record) for record in records]


def counts(graph: FactContext) -> dict[Status, int]:
    with graph.store.reading() as session:
        return {status: session.count(graph.visible, status) for status in STATUSES}


def history(graph: FactContext, fact_id: str) -> list[Event]:
    with graph.store.reading() as session:
        return [Event(*note[1:]) for note in session.notes([find(session, fact_id).id])]


def neighbours(graph: FactContext, fact_id: str) -> list[Neighbour]:
    with graph.store.reading() as session:
        return neighbours_in(graph, session, find(session, fact_id))


def neighbours_in(graph: FactContext, session: StoreTransaction, centre: Record) -> list[Neighbour]:
    """A fact's neighbours that this project sees. A global fact may have some in many projects."""
    fact_id, realms = centre.id, (centre.realm, *graph.scopes.realms)
    edges = session.edges_of(fact_id)
    edges.sort(key=lambda edge: (_EDGE_ORDER.index(edge.kind), -edge.similarity, edge.other(fact_id)))
    records = session.by_ids([edge.other(fact_id) for edge in edges])
    return [
        Neighbour(graph.present(record), edge.kind, edge.source == fact_id, edge.similarity)
        for edge in edges
        if (record := records.get(edge.other(fact_id))) and record.realm in realms
    ]


def corrections(graph: FactContext, fact_ids: Sequence[str]) -> dict[str, Fact]:
    if not fact_ids:
        return {}
    found = {}
    with graph.store.reading() as session:
        for record in session.by_ids(fact_ids).values():
            rivals = [
                edge.other(record.id) for edge in session.edges_of(record.id) if edge.kind == "conflicts"
            ]
            realms = record.realm, *graph.scopes.realms
            later = [
                each
                for each in session.by_ids(rivals).values()
                if each.status == "active" and each.created > record.created and each.realm in realms
            ]
            if later:
                found[record.id] = max(later, key=lambda each: each.created)
    return {fact_id: graph.present(record) for fact_id, record in found.items()}


def pairs(graph: FactContext, limit: int | None) -> list[Pair]:
    with graph.store.reading() as session:
        condition, values = session.within(graph.visible)
        in_sight = " AND ".join(
            f"EXISTS (SELECT 1 FROM facts WHERE id = {end} AND status = 'active' AND {condition})"
            for end in ("source", "target")
        )
        order = "ORDER BY kind, similarity DESC, source, target"
        if limit is not None:
            order += f" LIMIT {limit:d}"
        edges = session.edges(f"undecided = 1 AND {in_sight}", values * 2, order)
        records = session.by_ids(list({end for edge in edges for end in edge.ends}))
    facts = {fact_id: graph.present(record) for fact_id, record in records.items()}
    found = []
    for edge in edges:
        older, newer = sorted((facts[edge.target], facts[edge.source]), key=lambda fact: fact.created)
        found.append(Pair(older, newer, edge.kind == "conflicts", edge.similarity))
    return found


def stale(graph: FactContext) -> list[Fact]:
    about_files = _active(graph, "(evidence <> '' OR text LIKE ?)", ["%/%"], "confirmed DESC")
    return [fact for fact in about_files if fact.stale]


def decayed(graph: FactContext) -> list[Fact]:
    half_life = graph.project.settings.half_life_days * 86400.0
    below = [graph.clock(), half_life, math.log2(DECAYED_BELOW)]
    found = _active(graph, "log_confidence - (? - confirmed) / ? < ?", [*below], "number")
    return sorted(found, key=lambda fact: fact.confidence)


def _active(graph: FactContext, condition: str, values: list[object], order: str) -> list[Fact]:
    with graph.store.reading() as session:
        visible, realms = session.within(graph.visible)
        where = f"status = 'active' AND {visible} AND {condition}"
        records = session.records(where, [*realms, *values], f"ORDER BY {order}")
    return [graph.present(record) for record in records]
