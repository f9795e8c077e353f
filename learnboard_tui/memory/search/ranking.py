"""Hybrid search: keywords and meaning find and order the facts; confidence and scope nudge."""

from __future__ import annotations

from learnboard_tui.basics.text import counted, encodable
from learnboard_tui.memory.embedding import backfill
from learnboard_tui.memory.errors import FactError
from learnboard_tui.memory.model import Hit, Record, SearchResult
from learnboard_tui.memory.operations.context import FactContext
from learnboard_tui.memory.operations.validation import MAX_BYTES
from learnboard_tui.memory.search.keywords import Keywords
from learnboard_tui.memory.search.synonyms import synonyms
from learnboard_tui.memory.stores.base import ScopeFilter

MAX_RESULTS = 1000
_CANDIDATES = 30
_POSTINGS_BUDGET = 2000
_MEANING_WEIGHT, _COVERAGE_WEIGHT, _ADJACENCY_WEIGHT = 0.7, 0.3, 0.1
_LEAST_SCORE = 0.19
_CONFIDENCE_NUDGE, _SCOPE_NUDGE = 0.08, 0.02
_UNREADABLE = "The model cannot read this script; a multilingual one can be set as `model`."


def search(graph: FactContext, query: str, scope: str | None, limit: int, use_model: bool) -> SearchResult:
    query = _checked(query, limit)
    reach = ScopeFilter(*graph.scopes.upward(scope))
    version = graph.version()
    # Where there has never been a fact, no model is worth fetching.
    if not version.revision:
        return SearchResult((), keyword_only=False)
    embedder, why_not = graph.model.available() if use_model else (None, "The model was not asked for.")
    waiting = backfill.fill_in_passing(graph, embedder) if embedder and version != graph.embedded_up_to else 0
    width = max(_CANDIDATES, 2 * limit)
    finish_vector = embedder.start_query(query) if embedder else None
    with graph.store.reading() as session:
        keywords = Keywords(session, query, reach, graph.rough_total(session, reach))
        keywords.widen(synonyms(query))
        ids = keywords.candidates(width, _POSTINGS_BUDGET)
        vector = finish_vector(keywords.weights) if finish_vector else None
        meanings = {}
        if embedder and vector is not None:
            cosines = session.nearest(graph.model.key, vector, reach, width, ids)
            meanings = {fact_id: embedder.similarity(cosine) for fact_id, cosine in cosines.items()}
        scores = _scores(keywords, session.terms_of(list({*ids, *meanings})), meanings)
        # Nudges are small, so only the front of the list can change.
        records = session.by_ids(sorted(scores, key=lambda each: (-scores[each], each))[: 2 * limit + 10])
    nudged = {record.id: scores[record.id] + _nudge(graph, record, reach) for record in records.values()}
    ranked = sorted(records.values(), key=lambda record: (-nudged[record.id], -record.confirmed, record.id))
    hits = tuple(Hit(graph.present(record), nudged[record.id]) for record in ranked[:limit])
    if vector is None:
        return SearchResult(hits, True, f"Searched by keyword only. {why_not or _UNREADABLE}")
    notice = (
        f"{counted(waiting, 'fact')} can be found by keyword only, until `learnboard fact embed` has run."
    )
    return SearchResult(hits, False, notice if waiting else "")


def _checked(query: str, limit: int) -> str:
    if not query.strip():
        raise FactError("The query is empty; give a few words.")
    if len(query) > MAX_BYTES:
        raise FactError(f"The query is longer than {MAX_BYTES:,} characters; give a few words.")
    if not 1 <= limit <= MAX_RESULTS:
        raise FactError(f"The limit must be from 1 to {MAX_RESULTS:,}.")
    return encodable(query.strip())


def _scores(keywords: Keywords, held: dict[str, list[str]], meanings: dict[str, float]) -> dict[str, float]:
    """A score for each fact that is relevant at all."""
    coverages = {fact_id: keywords.coverage(each) for fact_id, each in held.items()}
    least_coverage = max(0.08, 0.25 * max(coverages.values(), default=0))
    scores = {}
    for fact_id, coverage in coverages.items():
        meaning = meanings.get(fact_id)
        if meaning is None:
            if coverage < least_coverage or keywords.is_stray_translation(held[fact_id], coverage):
                continue
            # Coverage stands in for meaning, and of two equal matches the shorter is more to the point.
            meaning = 0.25 + 0.45 * coverage + 0.1 / (1 + len(held[fact_id]))
        score = _MEANING_WEIGHT * meaning + _COVERAGE_WEIGHT * coverage
        if score >= _LEAST_SCORE:
            scores[fact_id] = score + _ADJACENCY_WEIGHT * keywords.adjacency(held[fact_id])
    return scores


def _nudge(graph: FactContext, record: Record, reach: ScopeFilter) -> float:
    if reach.paths and record.path:
        nearness = 2 - reach.paths.index(record.path) / len(reach.paths)
    else:
        nearness = {"global": 0.0, "user": 0.5}.get(record.realm, 0.75 if record.path else 1.0)
    # Rounded, so that a few seconds of decay do not decide between equals.
    return _CONFIDENCE_NUDGE * round(graph.confidence(record), 2) + _SCOPE_NUDGE * nearness
