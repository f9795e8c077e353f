"""Storing a new fact."""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING

from learnboard_tui.memory.model import Edge, Record, Remembered
from learnboard_tui.memory.operations import evidence, lifecycle
from learnboard_tui.memory.operations.context import FactContext
from learnboard_tui.memory.operations.neighbours import neighbours_in, proposed_edges
from learnboard_tui.memory.operations.transaction import Edit
from learnboard_tui.memory.operations.validation import clean_list, clean_text
from learnboard_tui.secrets import refuse_secrets

if TYPE_CHECKING:
    from learnboard_tui.memory.embedding.embedder import Embedder, Vector

# No letter that is easily taken for a digit.
_ID_LETTERS = "abcdefghjkmnpqrstvwxyz"
_ID_CHARACTERS = _ID_LETTERS + "0123456789"


def remember(graph: FactContext, record: Record, supersedes: str | None, use_model: bool) -> Remembered:
    # The model runs before the lock is taken, so that other writers do not wait for it.
    embedder, notice = graph.model.available() if use_model else (None, "")
    vector = embedder.fact(record.text) if embedder else None
    with graph.editing() as edit:
        twins = edit.twins(record)
        known = next((twin for twin in twins if twin.status == "active"), None)
        if known:
            fact_id = known.id
            lifecycle.reinforce(edit, lifecycle.enriched(known, record.tags, record.evidence), "said again")
        else:
            fact_id = add(graph, edit, record, embedder, vector)
            if twins:
                # Whoever says it again should hear that it was retired, and why.
                edit.put_edge(Edge(fact_id, twins[0].id, "conflicts", 1.0))
        summary = f"{'Confirmed' if known else 'Remembered'} {fact_id}"
        if supersedes is not None:
            summary = lifecycle.supersede(edit, supersedes, fact_id).summary
        stored = edit.find(fact_id)
        related = tuple(neighbours_in(graph, edit.session, stored))
        return Remembered(graph.present(stored), not known, related, edit.done(summary, fact_id), notice)


def unsaved(
    graph: FactContext, text: str, scope: str | None, tags: Iterable[str], sources: Iterable[str] = ()
) -> Record:
    """A checked record that has no id or times yet."""
    text, tags = clean_text(text), clean_list(tags, "tag", 200)
    items = tuple(evidence.observe(item, graph.scopes) for item in clean_list(sources, "evidence", 1000))
    refuse_secrets(scope or "")
    realm, path = graph.scopes.resolve("project" if scope is None else scope)
    return Record("", realm, path, text, "active", "", lifecycle.FIRST_CONFIDENCE, 0, 0, 0, "", tags, items)


def add(
    graph: FactContext,
    edit: Edit,
    record: Record,
    embedder: Embedder | None,
    vector: Vector | None,
    source: str = "",
) -> str:
    """Store a new fact with its vector and edges, and return its id."""
    record = evidence.with_named_files(record, edit.scopes)._replace(
        id=_new_id(edit, record), created=edit.now, confirmed=edit.now, author=edit.author
    )
    edges = proposed_edges(graph, edit.session, record, embedder, vector)
    edit.put(record)
    edit.note(record.id, "remembered", source)
    for edge in edges:
        edit.put_edge(edge)
    if embedder:
        edit.session.put_vector(record.id, graph.model.key, vector)
    else:
        edit.session.set_awaits_links(record.id, True)
    return record.id


def _new_id(edit: Edit, record: Record) -> str:
    """An unused id, made from the text and the time so that a scripted demo has the same on each run."""
    candidates = (_spelled(f"{record.text}\n{edit.now!r}\n{attempt}") for attempt in itertools.count())
    return next(
        each for each in candidates if not edit.session.run("SELECT 1 FROM facts WHERE id = ?", [each])
    )


def _spelled(seed: str) -> str:
    # A letter comes first, so that no client takes an id for a number.
    first, *rest = hashlib.sha256(seed.encode()).digest()[:8]
    return _ID_LETTERS[first % len(_ID_LETTERS)] + "".join(_ID_CHARACTERS[byte % 32] for byte in rest)
