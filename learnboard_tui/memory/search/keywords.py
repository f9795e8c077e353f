"""The keyword side of searching: which facts to look at, and how much of a query each holds."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise

from learnboard_tui.keywords.terms import script, terms
from learnboard_tui.memory.search.synonyms import Wording
from learnboard_tui.memory.stores import sqlite_common
from learnboard_tui.memory.stores.base import ScopeFilter, StoreTransaction

_MAX_TERMS = 64
_MAX_STUBS = 4
# What a single character, or the start of a word, counts for.
_PARTLY = 0.5
_AS_SYNONYM = 0.7
_MAX_SYNONYM_TERMS = 200
_LEAST_TRANSLATED = 0.3


class Keywords:
    """A query's terms, each weighted by its rarity in the store."""

    def __init__(self, session: StoreTransaction, text: str, reach: ScopeFilter, total: int) -> None:
        """`total` is the number of active facts in the realms that are reached."""
        self._session, self._reach, self._total = session, reach, max(total, 1)
        wanted = list(dict.fromkeys(terms(text)))[:_MAX_TERMS]
        self._is_english = all(map(str.isascii, wanted))
        self._pairs = set(pairwise(wanted))
        self._counts = session.frequencies(wanted, reach.realms) if wanted else {}
        self._stubs = [term for term in wanted if not self._counts[term] and _may_be_cut_short(term)]
        """Terms that no fact holds, but that may start one that some do: `prod`, `auth`, 猫."""
        # A term that no fact holds is rare, but no rarer than one that a single fact holds.
        self.weights = {
            term: sqlite_common.rarity(max(count, 1), self._total) * (_PARTLY if len(term) == 1 else 1)
            for term, count in self._counts.items()
        }
        self._stand_ins: dict[str, dict[Wording, float]] = {}
        """For a term of the query, the other words that some fact has for it, and what each counts for."""

    def widen(self, synonyms: Mapping[str, list[Wording]]) -> None:
        """Let other words count for the query's own, though for less."""
        offered = {term: synonyms[term] for term in self.weights if term in synonyms}
        parts = dict.fromkeys(part for wordings in offered.values() for each in wordings for part in each)
        if not parts:
            return
        counts = self._session.frequencies(list(parts)[:_MAX_SYNONYM_TERMS], self._reach.realms)
        for term, wordings in offered.items():
            for wording in wordings:
                if count := min(counts.get(part, 0) for part in wording):
                    weight = _AS_SYNONYM * min(self.weights[term], sqlite_common.rarity(count, self._total))
                    self._stand_ins.setdefault(term, {})[wording] = weight
                    self._counts[min(wording, key=counts.__getitem__)] = count

    def candidates(self, limit: int, budget: int) -> list[str]:
        """Ids of the best matches, found by reading about `budget` entries of the index."""
        weights: dict[str, float] = {}
        for wordings in self._stand_ins.values():
            for wording, weight in wordings.items():
                weights |= dict.fromkeys(wording, weight)
        weights |= self.weights
        chosen = {term: weights[term] for term in sqlite_common.most_selective(self._counts, budget)}
        chosen |= {f"{stub}*": _PARTLY * self.weights[stub] for stub in self._stubs[:_MAX_STUBS]}
        return self._session.matching(chosen, self._reach, limit) if chosen else []

    def coverage(self, held: list[str]) -> float:
        """The share of the query that a fact holds, by rarity. In one sentence, repeats add nothing."""
        shared = 0.0
        for term, weight in self.weights.items():
            if term in held:
                shared += weight
            elif term in self._stand_ins or term in self._stubs:
                shared += self._partly_held(term, held)
        return shared / sum(self.weights.values()) if shared else 0.0

    def is_stray_translation(self, held: list[str], coverage: float) -> bool:
        """Whether a fact has only the Korean for a small part of an English query, as most Korean ones do."""
        if coverage >= _LEAST_TRANSLATED or not self._is_english or all(map(str.isascii, held)):
            return False
        return not any(term.startswith(tuple(self._stubs)) or term in self.weights for term in held)

    def adjacency(self, held: list[str]) -> float:
        """The share of the query's neighbouring terms that are neighbours in the fact too."""
        return len(self._pairs.intersection(pairwise(held))) / len(self._pairs) if self._pairs else 0.0

    def _partly_held(self, term: str, held: list[str]) -> float:
        """What a term counts for in a fact that has only a synonym of it, or a word that starts with it."""
        wordings = self._stand_ins.get(term, {})
        weights = [weight for wording, weight in wordings.items() if all(part in held for part in wording)]
        if term in self._stubs and any(each.startswith(term) for each in held):
            weights.append(_PARTLY * self.weights[term])
        return max(weights, default=0.0)


def _may_be_cut_short(term: str) -> bool:
    return term.isalpha() and (len(term) >= 4 or (len(term) == 1 and script(term) == "han"))
