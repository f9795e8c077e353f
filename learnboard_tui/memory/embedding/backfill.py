"""Giving vectors to the facts that lack one: stored offline, imported, or embedded by another model."""

from __future__ import annotations

from typing import TYPE_CHECKING

from learnboard_tui.memory.errors import StoreError
from learnboard_tui.memory.model import Edge, Progress
from learnboard_tui.memory.operations.context import FactContext
from learnboard_tui.memory.operations.neighbours import proposed_edges
from learnboard_tui.memory.stores.base import StoreTransaction, batches
from learnboard_tui.memory.stores.sqlite_common import marks

if TYPE_CHECKING:
    from learnboard_tui.memory.embedding.embedder import Embedder

_BATCH = 64
_MAX_IN_PASSING = 200


def unembedded(graph: FactContext) -> list[str]:
    with graph.store.reading() as session:
        version, checked = session.version(), graph.embedded_up_to
        if version == checked:
            return []
        follows = version.identity == checked.identity and version.revision > checked.revision
        missing = session.unembedded(graph.model.key, graph.visible, checked.revision if follows else 0)
    if not missing:
        graph.embedded_up_to = version
    return missing


def reembed(graph: FactContext, progress: Progress | None) -> int:
    missing = unembedded(graph)
    if missing:
        _embed(graph, graph.model.load(), missing, progress)
    return len(missing)


def fill_in_passing(graph: FactContext, embedder: Embedder) -> int:
    """Embed what is missing if that takes about a second, and return how many facts still lack a vector."""
    missing = unembedded(graph)
    if len(missing) > _MAX_IN_PASSING:
        return len(missing)
    try:
        _embed(graph, embedder, missing, None)
    except StoreError:
        # A store that can only be read can still be searched.
        return len(missing)
    return 0


def _embed(graph: FactContext, embedder: Embedder, ids: list[str], progress: Progress | None) -> None:
    done = 0
    for batch in batches(ids, _BATCH):
        with graph.store.reading() as session:
            records = session.by_ids(batch)
        vectors = {fact_id: embedder.fact(record.text) for fact_id, record in records.items()}
        with graph.store.writing() as session:
            for fact_id, vector in vectors.items():
                session.put_vector(fact_id, graph.model.key, vector)
        with graph.store.reading() as session:
            awaiting = session.records(f"awaits_links = 1 AND id IN {marks(batch)}", batch)
            edges = [
                edge
                for record in awaiting
                for edge in proposed_edges(graph, session, record, embedder, vectors.get(record.id))
            ]
        if awaiting:
            with graph.store.writing() as session:
                for record in awaiting:
                    session.set_awaits_links(record.id, False)
                for edge in edges:
                    if _may_add(session, edge):
                        session.set_edge(edge.source, edge.target, edge)
        done += len(batch)
        if progress:
            progress(done, len(ids))


def _may_add(session: StoreTransaction, edge: Edge) -> bool:
    """Both facts still exist, and nobody has linked, unlinked or settled them in the meantime."""
    if len(session.by_ids(edge.ends)) < 2:
        return False
    decided = any(note.detail.endswith(edge.target) for note in session.notes([edge.source]))
    existing = session.edge(*edge.ends)
    return not decided and (existing is None or (edge.undecided and existing.kind == "related"))
