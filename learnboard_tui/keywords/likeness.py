"""Likeness by words, the one measure by which lessons and facts are compared without a model."""

from __future__ import annotations

from learnboard_tui.keywords.overlap import overlap
from learnboard_tui.keywords.terms import terms

COMPARED_CHARACTERS = 2000


def telling_words(text: str) -> set[str]:
    """The words that two texts are compared by: the same terms that search finds them by."""
    return set(terms(text[:COMPARED_CHARACTERS]))


def likeness(first: str, second: str) -> float:
    """The share of their telling words that two texts have in common, from 0 to 1."""
    return overlap(telling_words(first), telling_words(second))


def spaced_words(text: str) -> list[str]:
    """Every word in its order and without its punctuation, for finding where two like texts differ."""
    return [word.strip(".,;:!。`*") for word in text[:COMPARED_CHARACTERS].split()]
