"""Finding a fact's neighbours, and which of them a person should look at."""

from __future__ import annotations

from typing import TYPE_CHECKING

from learnboard_tui.keywords.conflicts import adds_specifics, corrects, seem_to_conflict
from learnboard_tui.keywords.likeness import likeness
from learnboard_tui.keywords.siblings import are_siblings
from learnboard_tui.memory.embedding.loader import ALIKE_MEANING
from learnboard_tui.memory.model import Edge, Neighbour, Pair, Record
from learnboard_tui.memory.operations.context import FactContext
from learnboard_tui.memory.scopes import paths_upward
from learnboard_tui.memory.search.keywords import Keywords
from learnboard_tui.memory.stores.base import StoreTransaction

if TYPE_CHECKING:
    from learnboard_tui.memory.embedding.embedder import Embedder, Vector

_EDGE_ORDER = ("supersedes", "conflicts", "related")
_MAX_NEIGHBOURS = 5
_CANDIDATES = 12
_POSTINGS_BUDGET = 2000
# For the similarity of vectors, and for the overlap of terms where there is no vector.
_RELATED_MEANING, _CLOSE_MEANING = 0.55, 0.9
_RELATED_WORDS, _CLOSE_WORDS = 0.4, 0.6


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


def correction_of(graph: FactContext, session: StoreTransaction, record: Record) -> Record | None:
    """The latest active fact that came after this one and conflicts with it."""
    rivals = [edge.other(record.id) for edge in session.edges_of(record.id) if edge.kind == "conflicts"]
    realms = record.realm, *graph.scopes.realms
    later = [
        each
        for each in session.by_ids(rivals).values()
        if each.status == "active" and each.created > record.created and each.realm in realms
    ]
    return max(later, key=lambda each: each.created, default=None)


def undecided_pairs(graph: FactContext, limit: int | None) -> list[Pair]:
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


def proposed_edges(
    graph: FactContext,
    session: StoreTransaction,
    record: Record,
    embedder: Embedder | None,
    vector: Vector | None,
) -> list[Edge]:
    """Edges from a fact, which need not be stored yet, to the active facts most like it."""
    reach = graph.visible
    keywords = Keywords(session, record.text, reach, graph.rough_total(session, reach))
    ids = keywords.candidates(_CANDIDATES, _POSTINGS_BUDGET)
    meaning = {}
    if embedder and vector is not None:
        cosines = session.nearest(graph.model.key, vector, reach, _CANDIDATES, ids)
        meaning = {fact_id: embedder.similarity(cosine) for fact_id, cosine in cosines.items()}
    others = session.by_ids([fact_id for fact_id in {*ids, *meaning} if fact_id != record.id])
    found = [_edge(record, other, meaning.get(other.id)) for other in others.values()]
    edges = _with_wordings([edge for edge in found if edge], record, others, meaning)
    ranked = sorted(edges, key=lambda edge: (not edge.undecided, -edge.similarity, edge.target))
    return ranked[:_MAX_NEIGHBOURS]


def _with_wordings(
    edges: list[Edge], record: Record, others: dict[str, Record], meaning: dict[str, float]
) -> list[Edge]:
    """Send to review a fact that is near to several and names nothing new: it says one thing again."""
    near = [
        edge
        for edge in edges
        if meaning.get(edge.target, 0) >= ALIKE_MEANING
        and others[edge.target].path == record.path
        and not are_siblings(record.text, others[edge.target].text)
        and not adds_specifics(record.text, others[edge.target].text)
        and not adds_specifics(others[edge.target].text, record.text)
    ]
    return [edge._replace(undecided=True) if len(near) >= 2 and edge in near else edge for edge in edges]


def _edge(record: Record, other: Record, meaning: float | None) -> Edge | None:
    words = likeness(record.text, other.text)
    if other.status != "active" or (words < _RELATED_WORDS and (meaning or 0) < _RELATED_MEANING):
        return None
    # Shared words make up for a little distance in meaning.
    close = words >= _CLOSE_WORDS if meaning is None else meaning + words / 4 >= _CLOSE_MEANING
    # Two folders side by side may well have different ports.
    nested = record.path in paths_upward(other.path) or other.path in paths_upward(record.path)
    conflict = nested and (close or words >= _CLOSE_WORDS) and seem_to_conflict(record.text, other.text)
    is_later = record.created > other.created and words >= _RELATED_WORDS
    conflict = conflict or (nested and is_later and corrects(record.text, other.text))
    similarity = round(words if meaning is None else max(meaning, 0.0), 4)
    return Edge(
        record.id,
        other.id,
        "conflicts" if conflict else "related",
        similarity,
        conflict or (close and nested and not are_siblings(record.text, other.text)),
    )
