"""Search as you type: words in any order, prefixes, typos, and half-typed Korean.

A query word is compared with the vocabulary and not with each text, and texts are handled as sets, so
a keystroke costs little more at ten thousand texts than at a hundred.
"""

from __future__ import annotations

import bisect
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from learnboard_tui.keywords.folding import fold_text, is_cjk, pairs_of, word_pattern, words_of

# What each way of matching a word costs a text's rank. From _TYPO on, a match is a guess.
_EXACT, _PREFIX, _INSIDE, _TYPO, _FAR = 0, 1, 2, 3, 5
_MAX_TERMS = 12
_MAX_TERM = 120
_REMEMBERED_TERMS = 24

Tiers = dict[int, set[int]]
"""Texts by the cost of their match."""


class SearchIndex:
    """An index of texts to search as one types.

    Build it off the UI thread, and use it on one thread at a time.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        # Numbered from the shortest, which wins a tie: it is the most about the query.
        self._positions = sorted(range(len(texts)), key=lambda position: len(texts[position]))
        postings = defaultdict(list)
        for number, position in enumerate(self._positions):
            for word in set(words_of(texts[position])):
                postings[word].append(number)
        self._words = sorted(postings)
        self._postings = [postings[word] for word in self._words]
        self._joined = "\n".join(self._words)
        self._starts = list(itertools.accumulate((len(word) + 1 for word in self._words), initial=0))
        self._by_length: dict[int, list[str]] = defaultdict(list)
        for word in self._words:
            self._by_length[len(word)].append(word)
        self._recent: dict[str, Tiers] = {}

    def search(self, query: str) -> list[int]:
        """The positions of the texts that match every word, the best first; all, for an empty query."""
        terms = _terms(query)
        if not terms:
            return [position for position, text in enumerate(self._texts) if query.strip() in text]
        ranks = self._combine([self._tiers(term) for term in terms])
        return [self._positions[number] for cost in sorted(ranks) for number in sorted(ranks[cost])]

    @staticmethod
    def _combine(terms: list[Tiers]) -> Tiers:
        """The texts that match all terms. Guesses are offered only when none has every word as typed."""
        for worst in (_INSIDE, _FAR):
            ranks = {cost: texts for cost, texts in terms[0].items() if cost <= worst}
            for tiers in terms[1:]:
                merged: Tiers = {}
                for (so_far, texts), (cost, others) in itertools.product(ranks.items(), tiers.items()):
                    if cost <= worst and (both := texts & others):
                        merged.setdefault(so_far + cost, set()).update(both)
                ranks = merged
            if ranks:
                break
        return ranks

    def _tiers(self, term: str) -> Tiers:
        if term not in self._recent:
            if len(self._recent) >= _REMEMBERED_TERMS:
                del self._recent[next(iter(self._recent))]
            tiers: Tiers = {}
            seen: set[int] = set()
            for cost, texts in self._matches(term):
                if fresh := texts - seen:
                    tiers.setdefault(cost, set()).update(fresh)
                    seen |= fresh
            self._recent[term] = tiers
        return self._recent[term]

    def _matches(self, term: str) -> list[tuple[int, set[int]]]:
        starting = self._starting(term)
        exact = [number for number in starting[:1] if self._words[number] == term]
        matches = [(_EXACT, self._holding(exact)), (_PREFIX, self._holding(starting))]
        whole, most = self._covered(term) if is_cjk(term) else (set(), set())
        if is_cjk(term):
            matches.append((_INSIDE, self._holding(self._containing(term)) | whole))
        elif len(term) >= 3:
            # A few letters inside a word are as often a typo for another word as they are meant.
            matches.append((_INSIDE if len(term) > 4 else _TYPO, self._holding(self._containing(term))))
        edits = _typos_allowed(term)
        lengths = range(len(term) - edits, len(term) + edits + 1) if edits else ()
        near = _near(term, [word for size in lengths for word in self._by_length.get(size, ())], edits)
        for distance, cost in ((1, _TYPO), (2, _FAR)):
            numbers = (bisect.bisect_left(self._words, word) for word, found in near if found == distance)
            matches.append((cost, self._holding(numbers)))
        return [*matches, (_FAR, most | self._far(term, is_unmatched=not starting and not near))]

    def _far(self, term: str, *, is_unmatched: bool) -> set[int]:
        """A typo in a word that is unfinished or carries a particle; or two words run together."""
        if len(term) < 4 or not is_unmatched:
            return set()
        stems = {self._words[number][: len(term)] for number in self._starting(term[0])}
        texts = self._holding(
            number for stem, _ in _near(term, list(stems), 1) for number in self._starting(stem)
        )
        for cut in range(3, len(term) - 2) if not is_cjk(term) else ():
            heads = self._starting(term[:cut])
            if heads and self._words[heads.start] == term[:cut]:
                texts |= self._holding(heads[:1]) & self._holding(self._starting(term[cut:]))
        return texts

    def _covered(self, term: str) -> tuple[set[int], set[int]]:
        """The texts that have all, and most, of a CJK term's characters in pairs, wherever spaces fall."""
        pairs = [self._holding(self._containing(pair)) for pair in pairs_of(term)[:16]]
        if len(pairs) < 2:
            return set(), set()
        counts: Counter[int] = Counter()
        for before, after in itertools.pairwise([set(), *pairs, set()]):
            counts.update(before | after)
        size = len(pairs) + 1
        most = {number for number, count in counts.items() if count >= 0.6 * size}
        return {number for number in most if counts[number] == size}, most

    def _starting(self, prefix: str) -> range:
        return range(
            bisect.bisect_left(self._words, prefix), bisect.bisect_left(self._words, prefix + "\U0010ffff")
        )

    def _containing(self, part: str) -> list[int]:
        numbers, offset = [], self._joined.find(part)
        while offset >= 0:
            following = bisect.bisect_right(self._starts, offset)
            numbers.append(following - 1)
            offset = self._joined.find(part, self._starts[following])
        return numbers

    def _holding(self, word_numbers: Iterable[int]) -> set[int]:
        return set(itertools.chain.from_iterable(map(self._postings.__getitem__, word_numbers)))


def highlight_spans(query: str, text: str) -> list[tuple[int, int]]:
    """The ranges of characters in `text` that match the query's words, in order and apart."""
    terms = _terms(query)
    if text.isascii():
        folded, owners = text.lower(), list(range(len(text)))
    else:
        pieces = [fold_text(char) for char in text]
        folded, owners = "".join(pieces), [index for index, piece in enumerate(pieces) for _ in piece]
    words = [(found.start(), found[0]) for found in word_pattern(folded).finditer(folded)] if terms else []
    spans: list[tuple[int, int]] = []
    for start, end in sorted(span for term in terms for span in _term_spans(term, words)):
        start, end = owners[start], owners[end - 1] + 1
        if spans and start <= spans[-1][1]:
            start, earlier_end = spans.pop()
            end = max(end, earlier_end)
        spans.append((start, end))
    return spans


def _term_spans(term: str, words: list[tuple[int, str]]) -> list[tuple[int, int]]:
    def inside(part: str) -> list[tuple[int, int]]:
        found = ((start, word.find(part)) for start, word in words)
        anywhere = len(part) >= 3 or is_cjk(part)
        return [
            (start + at, start + at + len(part)) for start, at in found if at == 0 or (at > 0 and anywhere)
        ]

    if spans := inside(term):
        return spans
    for size in (None, len(term)):
        near = {word for word, _ in _near(term, [word[:size] for _, word in words], _typos_allowed(term))}
        if near:
            return [(start, start + len(word[:size])) for start, word in words if word[:size] in near]
    pieces = pairs_of(term) if is_cjk(term) else [word for _, word in words if len(word) > 2 and word in term]
    return [span for piece in set(pieces) for span in inside(piece)]


def _terms(query: str) -> list[str]:
    return [word[:_MAX_TERM] for word in dict.fromkeys(words_of(query[:1000]))][:_MAX_TERMS]


def _typos_allowed(term: str) -> int:
    return 0 if len(term) < 3 or term.isdigit() else 1 if len(term) < 8 else 2


def _near(term: str, words: list[str], edits: int) -> list[tuple[str, int]]:
    """The words within so many edits, swaps included, and how many each takes."""
    if not edits or not words:
        return []
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found = process.extract(term, words, scorer=OSA.distance, score_cutoff=edits, limit=None)
    return [(word, int(distance)) for word, distance, _ in found]
