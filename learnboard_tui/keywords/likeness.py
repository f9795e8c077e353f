"""Likeness by words, the one measure by which lessons and facts are compared without a model."""

from __future__ import annotations

from functools import lru_cache

from learnboard_tui.keywords.overlap import overlap
from learnboard_tui.keywords.terms import script, terms

COMPARED_CHARACTERS = 2000


def telling_words(text: str) -> set[str]:
    """The words that two texts are compared by."""
    words = text[:COMPARED_CHARACTERS].split()
    # Numbers seldom come again, and would only fill the cache of a board that stays open.
    return set().union(*[terms(word) if word.isdigit() else _terms_of(word) for word in words])


def likeness(first: str, second: str) -> float:
    """The share of their telling words that two texts have in common, from 0 to 1."""
    return overlap(telling_words(first), telling_words(second))


def spaced_words(text: str) -> list[str]:
    """Every word in its order and without its punctuation, for finding where two like texts differ."""
    return [word.strip(".,;:!。`*") for word in text[:COMPARED_CHARACTERS].split()]


@lru_cache(1 << 14)
def _terms_of(word: str) -> frozenset[str]:
    """Its search terms. Of a Korean word only two, or a long one would outweigh several short ones."""
    if "://" in word:
        # One word, or any two links to a site would be alike.
        return frozenset([word.partition("://")[2].strip("/.,;:)>`*").lower()])
    found = terms(word)
    korean = [term for term in found if script(term[0]) == "hangul"]
    return frozenset(found).difference(korean).union(korean[:2])
