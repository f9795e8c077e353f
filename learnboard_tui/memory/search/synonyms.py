"""Other words for those of a Korean query, which the default model cannot search by meaning."""

from __future__ import annotations

import functools
import re
import unicodedata
from pathlib import Path

from learnboard_tui.keywords.terms import terms

Wording = tuple[str, ...]
"""The terms that a text holds if it has a certain word."""

_HANGUL = re.compile("[가-힣]+")
_LATIN = re.compile("[A-Za-z][A-Za-z0-9]*")
_MAX_WORD = 6


def synonyms(query: str) -> dict[str, list[Wording]]:
    """For terms of the query, the words that may stand in for them. Empty unless it has Korean in it."""
    query = unicodedata.normalize("NFKC", query)
    if not (runs := _HANGUL.findall(query)):
        return {}
    words = [*(word for run in runs for word in _listed_words(run)), *_LATIN.findall(query.lower())]
    found: dict[str, list[Wording]] = {}
    for word in dict.fromkeys(words):
        own = _wording(word)
        others = sorted(set(map(_wording, _meanings().get(word, ()))) - {own, ()})
        found |= dict.fromkeys(own if others else (), others)
    return found


def _listed_words(run: str) -> list[str]:
    """The words that a run starts with, as 배포 and 주기 in 배포주기는. What follows them is an ending."""
    words, rest = [], run
    while word := next((rest[:size] for size in range(_MAX_WORD, 1, -1) if _is_listed(rest[:size])), None):
        words.append(word)
        rest = rest[len(word) :]
    # One syllable starts too many other words, so it counts only alone or before a particle.
    return words or [term for term in terms(run)[:1] if len(term) == 1]


def _is_listed(word: str) -> bool:
    return len(word) > 1 and word in _meanings()


def _wording(word: str) -> Wording:
    # `terms` also reads 회의 as 회 with a particle, which a text with 회의는 does not hold.
    return tuple(term for term in terms(word) if len(term) > 1 or len(word) == 1)


@functools.cache
def _meanings() -> dict[str, list[str]]:
    """Each listed word, and all that share a line with it."""
    found: dict[str, list[str]] = {}
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        words = line.partition("#")[0].split()
        for word in words:
            found.setdefault(word, []).extend(words)
    return found
