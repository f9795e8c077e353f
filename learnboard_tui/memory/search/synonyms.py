"""Other words for those of a query, across Korean and English. The hook imports this, so it stays light."""

from __future__ import annotations

import functools
import os
import re

from learnboard_tui.keywords.terms import stem, terms, traces_of

Wording = tuple[str, ...]
"""The terms that a text holds if it has a certain word."""

_MAX_WORD = 6
_MAX_WORDS = 100


def synonyms(query: str) -> dict[str, list[Wording]]:
    """For terms of the query, the words that may stand in for them.

    An English query gets only Korean ones: in English, many words on a line are merely related.
    """
    runs = []
    if not query.isascii():
        import unicodedata

        query = unicodedata.normalize("NFKC", query)
        runs = re.findall("[가-힣]+", query)
    listed = {word: _meanings().get(word, []) for run in runs[:_MAX_WORDS] for word in _listed_words(run)}
    for word in list(dict.fromkeys(re.findall("[a-z][a-z0-9]*", query.lower())))[:_MAX_WORDS]:
        listed[word] = [other for other in _beside(stem(word)) if runs or not other.isascii()]
    found: dict[str, list[Wording]] = {}
    for word, words in listed.items():
        own = _wording(word)
        if own and (others := sorted(set(map(_wording, words)) - {own, ()})):
            found |= dict.fromkeys(own, others)
    return found


@functools.lru_cache(1024)
def _beside(stemmed: str) -> list[str]:
    """The words on each line that has an English word with this stem."""
    traces = tuple(traces_of(stemmed))
    return [
        other
        for word, others in _by_initial().get(stemmed[0], {}).items()
        if word.startswith(traces) and stem(word) == stemmed
        for other in others
    ]


@functools.cache
def _by_initial() -> dict[str, dict[str, list[str]]]:
    found: dict[str, dict[str, list[str]]] = {}
    for word, others in _meanings().items():
        if word.isascii():
            found.setdefault(word[0], {})[word] = others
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


@functools.lru_cache(4096)
def _wording(word: str) -> Wording:
    # `terms` also reads 회의 as 회 with a particle, which a text with 회의는 does not hold.
    return tuple(term for term in terms(word) if len(term) > 1 or len(word) == 1)


@functools.cache
def _meanings() -> dict[str, list[str]]:
    """Each listed word, and all that share a line with it."""
    found: dict[str, list[str]] = {}
    with open(os.path.join(os.path.dirname(__file__), "synonyms.txt"), encoding="utf-8") as file:
        lines = file.readlines()
    for line in lines:
        words = line.partition("#")[0].split()
        for word in words:
            found.setdefault(word, []).extend(words)
    return found
