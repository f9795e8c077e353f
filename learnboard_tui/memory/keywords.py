"""The keyword side of searching: which facts to look at, and BM25 over them."""

from __future__ import annotations

from learnboard_tui.memory import local
from learnboard_tui.memory.stores.session import Reach, Session

_MOST_TERMS = 64
# Facts are short, so a repeat or a few more words say less than they do in documents.
_SATURATION = 0.9
_LENGTH_WEIGHT = 0.4


def keyword_candidates(
    session: Session, wanted: list[str], reach: Reach, limit: int, budget: int
) -> tuple[list[str], dict[str, float]]:
    """Ids of the best matches, found through about `budget` index entries, and each term's rarity."""
    wanted = list(dict.fromkeys(wanted))[:_MOST_TERMS]
    if not wanted:
        return [], {}
    counts = session.frequencies(wanted, reach.realms)
    total = session.count(Reach(reach.realms))
    # A term that no fact holds counts as rare, but not as rarer than one that a single fact holds.
    weights = {term: local.rarity(max(counts[term], 1), max(total, 1)) for term in wanted}
    chosen = {term: weights[term] for term in local.most_selective(counts, budget)}
    return session.matching(chosen, reach, limit) if chosen else [], weights


def bm25(weights: dict[str, float], held: list[str], usual_length: float) -> float:
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * len(held) / usual_length)
    counts = ((weights[term], held.count(term)) for term in weights.keys() & held)
    return sum(weight * count * (_SATURATION + 1) / (count + damping) for weight, count in counts)


def coverage(weights: dict[str, float], held: list[str]) -> float:
    """How much of the query a fact holds, by rarity, from 0 to 1."""
    return sum(weights[term] for term in weights.keys() & held) / sum(weights.values()) if weights else 0.0
