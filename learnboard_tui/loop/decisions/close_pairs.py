"""Close pairs of texts, without comparing them all again after each decision."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from learnboard_tui.notebook.similar import close_pairs


class Pairing:
    """The close pairs among some texts, kept between reviews.

    A decision takes a text away and an undo brings it back; neither makes a pair of two other texts.
    """

    def __init__(self) -> None:
        self._last: tuple[Counter[str], set[str]] = Counter(), set()
        """The texts that were last compared in full, and those of them that were in a pair."""

    def pairs(self, texts: Sequence[str]) -> list[tuple[int, int]]:
        """As (earlier position, later position), the closest first."""
        present = Counter(texts)
        compared, paired = self._last
        if present <= compared:
            places = [place for place, text in enumerate(texts) if text in paired]
            return [
                (places[one], places[other]) for one, other, _ in close_pairs([texts[at] for at in places])
            ]
        found = [(one, other) for one, other, _ in close_pairs(texts)]
        self._last = present, {texts[place] for pair in found for place in pair}
        return found
