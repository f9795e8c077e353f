"""Hybrid search: keywords and meaning find and order the facts; confidence and scope nudge."""

from __future__ import annotations

from typing import TYPE_CHECKING

from learnboard_tui.memory import keywords, vectors
from learnboard_tui.memory.errors import FactError
from learnboard_tui.memory.graph import Graph
from learnboard_tui.memory.inputs import MOST_BYTES
from learnboard_tui.memory.model import Hit, SearchResult
from learnboard_tui.memory.records import Record
from learnboard_tui.memory.stores.session import Reach, Session
from learnboard_tui.memory.terms import terms
from learnboard_tui.text import counted, encodable

if TYPE_CHECKING:
    from learnboard_tui.memory.embedder import Embedder, Vector

MOST_RESULTS = 1000
_CANDIDATES = 30
_POSTINGS_BUDGET = 3000
_MEANING_WEIGHT = 0.7
_CONFIDENCE_NUDGE = 0.08
_SCOPE_NUDGE = 0.02


def search(graph: Graph, query: str, scope: str | None, limit: int, use_model: bool) -> SearchResult:
    query = _checked(query, limit)
    reach = Reach(*graph.scopes.upward(scope))
    with graph.store.reading() as session:
        if not session.version().revision:
            return SearchResult((), keyword_only=not use_model)
    embedder, notice = graph.model.available() if use_model else (None, "The model was not used.")
    vector = embedder.query(query) if embedder else None
    if embedder and vector is None:
        notice = "The model cannot read this script; a multilingual one can be set as `model`."
    if embedder is None or vector is None:
        notice = f"Searched by keyword only. {notice}"
    elif waiting := vectors.fill_in_passing(graph, embedder):
        notice = (
            f"{counted(waiting, 'fact')} can be found by keyword only until `learnboard fact embed` ends."
        )
    with graph.store.reading() as session:
        scores = _relevance(graph, session, query, reach, max(_CANDIDATES, 2 * limit), embedder, vector)
        # Nudges are small, so only the front of the list can change.
        records = session.by_ids(sorted(scores, key=lambda each: (-scores[each], each))[: 2 * limit + 10])
    ranked = sorted(
        ((scores[record.id] + _nudge(graph, record, reach), record) for record in records.values()),
        key=lambda scored: (-scored[0], -scored[1].confirmed, scored[1].id),
    )
    hits = tuple(Hit(graph.present(record), score) for score, record in ranked[:limit])
    return SearchResult(hits, vector is None, notice)


def _checked(query: str, limit: int) -> str:
    if not query.strip():
        raise FactError("The query is empty; give a few words.")
    if len(query) > MOST_BYTES:
        raise FactError(f"The query is longer than {MOST_BYTES:,} characters; give a few words.")
    if not 1 <= limit <= MOST_RESULTS:
        raise FactError(f"The limit must be from 1 to {MOST_RESULTS:,}.")
    return encodable(query.strip())


def _relevance(
    graph: Graph,
    session: Session,
    query: str,
    reach: Reach,
    width: int,
    embedder: Embedder | None,
    vector: Vector | None,
) -> dict[str, float]:
    """A score for each fact that is relevant at all."""
    ids, weights = keywords.keyword_candidates(session, terms(query), reach, width, _POSTINGS_BUDGET)
    meanings = {}
    if embedder and vector is not None:
        cosines = session.nearest(graph.model.key, vector, reach, width, ids)
        meanings = {fact_id: embedder.similarity(cosine) for fact_id, cosine in cosines.items()}
    held = session.terms_of(list({*ids, *meanings}))
    if not held:
        return {}
    usual_length = max(1.0, sum(map(len, held.values())) / len(held))
    matches = {fact_id: keywords.bm25(weights, each, usual_length) for fact_id, each in held.items()}
    best_match = max(matches.values()) or 1.0
    scores = {}
    for fact_id, match in matches.items():
        covered = keywords.coverage(weights, held[fact_id])
        meaning = meanings.get(fact_id)
        if _is_relevant(meaning, covered, match / best_match):
            # Without a vector, the share of the query that a fact holds stands in for meaning.
            meaning = 0.2 + 0.5 * covered if meaning is None else meaning
            scores[fact_id] = _MEANING_WEIGHT * meaning + (1 - _MEANING_WEIGHT) * match / best_match
    return scores


def _is_relevant(meaning: float | None, covered: float, share_of_best: float) -> bool:
    if meaning is None:
        return covered >= 0.08 and share_of_best >= 0.25
    return meaning + 0.5 * covered >= 0.27


def _nudge(graph: Graph, record: Record, reach: Reach) -> float:
    if reach.paths and record.path:
        nearness = 2 - reach.paths.index(record.path) / len(reach.paths)
    else:
        nearness = {"global": 0.0, "user": 0.5}.get(record.realm, 0.75 if record.path else 1.0)
    # Rounded, so that a few seconds of decay do not decide between equals.
    return _CONFIDENCE_NUDGE * round(graph.confidence(record), 2) + _SCOPE_NUDGE * nearness
