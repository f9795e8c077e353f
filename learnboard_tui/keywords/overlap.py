"""Likeness by words: how much two sets of them have in common. The hook imports this, so it stays light."""

from collections import Counter
from collections.abc import Iterable
from collections.abc import Set as AbstractSet


def overlap(first: AbstractSet[str], second: AbstractSet[str]) -> float:
    """The Dice coefficient: 1 for equal sets, and 0 if they share nothing or are empty."""
    shared = len(first & second)
    return 2 * shared / (len(first) + len(second)) if shared else 0.0


class WordSets:
    """The words of many texts, indexed to find those that are like one more."""

    def __init__(self, sets: Iterable[AbstractSet[str]]) -> None:
        self._sets = list(sets)
        self._holders: dict[str, list[int]] = {}
        for position, words in enumerate(self._sets):
            for word in words:
                self._holders.setdefault(word, []).append(position)

    def closest(
        self, words: AbstractSet[str], limit: int, *, least_shared: int = 1
    ) -> list[tuple[int, float]]:
        """The positions of those that share the most words, each with its `overlap`."""
        shared: Counter[int] = Counter()
        for word in words:
            shared.update(self._holders.get(word, ()))
        positions = [position for position, count in shared.most_common(limit) if count >= least_shared]
        return [(position, overlap(words, self._sets[position])) for position in positions]
