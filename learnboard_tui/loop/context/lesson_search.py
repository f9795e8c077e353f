"""The lessons and guidelines that bear on an agent's question, which need not hold all of its words."""

from __future__ import annotations

import functools
from collections import Counter

from learnboard_tui.keywords.terms import terms
from learnboard_tui.loop.context.lines import is_retired
from learnboard_tui.loop.context.meanings import LessonMeanings
from learnboard_tui.memory.search.synonyms import synonyms
from learnboard_tui.memory.stores.sqlite_common import rarity
from learnboard_tui.notebook.model import Entry, Snapshot
from learnboard_tui.project import Project

_MAX_TEXT = 4000
_MAX_ENTRIES = 20_000
_SMALLEST_COLLECTION = 30
_AS_SYNONYM = 0.7
_LEAST_COVERAGE, _LEAST_MEANING = 0.3, 0.4
_NEAR_THE_BEST = 0.6


def relevant_lessons(project: Project, book: Snapshot, query: str, limit: int) -> list[Entry]:
    """The best first. A lesson's id finds it too."""
    entries = [each for each in (*book.lessons[-_MAX_ENTRIES:], *book.guidelines) if not is_retired(each)]
    wanted = query.casefold().removeprefix("lesson").strip(" #[]")
    if named := [each for each in entries if each.kind == "lesson" and each.id.casefold() == wanted]:
        return named[:limit]
    vectors = LessonMeanings(project, book.lessons)
    if vectors.has_news:
        vectors.pairs()  # So that the next briefing knows the wordings that were typed into the file.
    meanings = vectors.nearness(query)
    scored = []
    for entry, coverage in zip(entries, _coverages(entries, query), strict=True):
        meaning = meanings.get(entry, coverage)
        if coverage >= _LEAST_COVERAGE or meaning >= _LEAST_MEANING:
            scored.append((coverage + meaning, entry))
    scored.sort(key=lambda pair: -pair[0])
    return [entry for score, entry in scored[:limit] if score >= _NEAR_THE_BEST * scored[0][0]]


def _coverages(entries: list[Entry], query: str) -> list[float]:
    """The share of the query that each entry holds, by rarity."""
    wanted, others = frozenset(terms(query)), synonyms(query)
    held = [_terms_of(entry.search_text[:_MAX_TEXT]) for entry in entries]
    counts = Counter(term for each in held for term in wanted & each)
    total = max(len(entries), _SMALLEST_COLLECTION)
    weights = {term: rarity(max(counts[term], 1), total) for term in wanted}
    whole = sum(weights.values()) or 1.0

    def share(term: str, own: frozenset[str]) -> float:
        return 1.0 if term in own else _AS_SYNONYM * any(map(own.issuperset, others.get(term, ())))

    return [sum(weight * share(term, own) for term, weight in weights.items()) / whole for own in held]


@functools.lru_cache(maxsize=_MAX_ENTRIES)
def _terms_of(text: str) -> frozenset[str]:
    return frozenset(terms(text))
