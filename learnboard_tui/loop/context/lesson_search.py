"""The lessons and guidelines that bear on an agent's question, which need not hold all of its words."""

from __future__ import annotations

import functools

from learnboard_tui.keywords.terms import terms
from learnboard_tui.loop.context.lines import is_retired
from learnboard_tui.loop.context.meanings import LessonMeanings
from learnboard_tui.loop.context.prompt_match import coverages, near_the_best
from learnboard_tui.memory.search.synonyms import synonyms
from learnboard_tui.notebook.model import Entry, Snapshot
from learnboard_tui.project import Project

_MAX_TEXT = 4000
_MAX_ENTRIES = 20_000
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
    shares = _coverages(entries, query)
    scored = []
    for position, entry in enumerate(entries):
        coverage = shares.get(position, 0.0)
        meaning = meanings.get(entry, coverage)
        if coverage >= _LEAST_COVERAGE or meaning >= _LEAST_MEANING:
            scored.append((coverage + meaning, entry))
    return near_the_best(scored, limit, _NEAR_THE_BEST)


def _coverages(entries: list[Entry], query: str) -> dict[int, float]:
    wanted, others = terms(query), synonyms(query)
    sought = set(wanted).union(*(wording for wordings in others.values() for wording in wordings))
    holders: dict[str, set[int]] = {}
    for position, entry in enumerate(entries):
        for term in sought & _terms_of(entry.search_text[:_MAX_TEXT]):
            holders.setdefault(term, set()).add(position)
    return coverages(wanted, others, holders, len(entries))


@functools.lru_cache(maxsize=_MAX_ENTRIES)
def _terms_of(text: str) -> frozenset[str]:
    return frozenset(terms(text))
