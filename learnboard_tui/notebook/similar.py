"""Texts that say much the same, judged by the words that they share.

A lesson and its contradiction share their words too, so a person decides; nothing here merges.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, combinations_with_replacement

from learnboard_tui.keywords.folding import fold_text
from learnboard_tui.keywords.likeness import COMPARED_CHARACTERS, telling_words
from learnboard_tui.keywords.overlap import overlap
from learnboard_tui.keywords.siblings import are_siblings
from learnboard_tui.keywords.terms import traces_of

THRESHOLD = 0.65

# These bound the work for words that most texts share, as in a file of near copies, and for long texts.
_RIVALS_PER_KEY = 4
_MAX_RIVALS = 20
_MAX_RAREST = 12


def similar_to(text: str, texts: Sequence[str], *, threshold: float = THRESHOLD) -> list[tuple[int, float]]:
    """The positions of the texts close to `text`, each with its likeness from 0 to 1, the closest first."""
    wanted = telling_words(text)
    # A word leaves a trace in the folded text, so most texts are ruled out without being split into words.
    traces = [list(map(fold_text, traces_of(word))) for word in sorted(wanted, key=len, reverse=True)]
    enough = _enough_to_meet(wanted, threshold)
    holds_one = re.compile("|".join(re.escape(trace) for each in traces[:enough] for trace in each)).search
    scored = (
        (position, overlap(wanted, telling_words(other)))
        for position, other in enumerate(texts)
        if holds_one(folded := fold_text(other[:COMPARED_CHARACTERS]))
        and sum(not any(map(folded.__contains__, each)) for each in traces) < enough
    )
    return sorted((pair for pair in scored if pair[1] >= threshold), key=lambda pair: -pair[1])


def repeats_of(text: str, texts: Sequence[str]) -> list[int]:
    """The positions of the three closest texts that are about the same thing."""
    close = (position for position, _ in similar_to(text, texts)[:_MAX_RIVALS])
    return [position for position in close if not are_siblings(text, texts[position])][:3]


def close_pairs(texts: Sequence[str], *, threshold: float = THRESHOLD) -> list[tuple[int, int, float]]:
    """The close pairs as (earlier position, later position, likeness), the closest first.

    Two close texts must share two of their rarest words, so only those are compared. A text gets its
    three closest earlier ones at most, which keeps the result linear.
    """
    words = [telling_words(text) for text in texts]
    frequency = Counter(word for each in words for word in each)
    ranks = {word: rank for rank, word in enumerate(sorted(frequency, key=lambda w: (frequency[w], w)))}
    unshared = sum(count == 1 for count in frequency.values())
    holders: dict[int, tuple[int, ...]] = {}
    pairs = []
    for position, own in enumerate(words):
        enough = _enough_to_meet(own, threshold)
        rarest = sorted(map(ranks.__getitem__, own))[: enough + 1]
        shared = [rank for rank in rarest if rank >= unshared][:_MAX_RAREST]
        # Between very short texts, one word in common is enough.
        twos = combinations_with_replacement if enough == len(own) else combinations
        rivals: set[int] = set()
        for first, second in twos(shared, 2):
            key = first * len(ranks) + second
            earlier = holders.get(key, ())
            rivals.update(earlier)
            holders[key] = (position, *earlier)[:_RIVALS_PER_KEY]
        scored = ((overlap(own, words[rival]), rival) for rival in rivals)
        closest = sorted((pair for pair in scored if pair[0] >= threshold), reverse=True)[:3]
        pairs += [(rival, position, likeness) for likeness, rival in closest]
    return sorted(pairs, key=lambda pair: (-pair[2], pair))


def _enough_to_meet(words: set[str], threshold: float) -> int:
    """Among any so many of these words, a close text has at least one."""
    least_shared = math.ceil(threshold / (2 - threshold) * len(words) - 1e-9)
    return len(words) - least_shared + 1
