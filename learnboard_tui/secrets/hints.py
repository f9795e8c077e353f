"""Which of the finders' hints a text holds, without searching it for each.

Most words come again and again, so those that can be part of no hint are remembered.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import filterfalse

_LETTERS_ONLY = bytes(code if 97 <= code <= 122 else 32 for code in range(256))
_MOST_WORDS, _LONGEST_WORD = 100_000, 40


class Hints:
    """Lower-case strings to look for. A hint's core is its longest run of Latin letters."""

    def __init__(self, hints: Iterable[str]) -> None:
        self._by_core: dict[str, list[str]] = {}
        self._coreless: list[str] = []
        self._plain: set[str] = set()
        for hint in dict.fromkeys(hints):
            core = max(_words_of(hint), key=len, default="")
            if len(core) > 1:
                self._by_core.setdefault(core, []).append(hint)
            else:
                self._coreless.append(hint)
        self._in_ascii = [hint for hint in self._coreless if hint.isascii()]

    def within(self, lowered: str) -> list[str]:
        possible = self._in_ascii if lowered.isascii() else self._coreless
        if words := set(filterfalse(self._plain.__contains__, _words_of(lowered))):
            joined = " ".join(words)
            for core in [core for core in self._by_core if core in joined]:
                possible = possible + self._by_core[core]
                words = {word for word in words if core not in word}
            if len(self._plain) < _MOST_WORDS:
                self._plain.update([word for word in words if len(word) < _LONGEST_WORD])
        return [hint for hint in possible if hint in lowered]


def _words_of(lowered: str) -> list[str]:
    return lowered.encode("ascii", "replace").translate(_LETTERS_ONLY).decode().split()
