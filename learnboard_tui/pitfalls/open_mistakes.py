"""The mistakes that a success may retire, indexed so that a step costs the same however long the history."""

from __future__ import annotations

import re

from learnboard_tui.pitfalls.mistake import Mistake


class OpenMistakes:
    """Mistakes that have not worked since they were made, found by a word that a command must hold."""

    def __init__(self) -> None:
        self._by_word: dict[str, dict[str, list[str]]] = {}

    def add(self, mistake: Mistake) -> None:
        self._like(mistake)[mistake.id] = mistake.fields

    def remove(self, mistake: Mistake) -> None:
        self._like(mistake).pop(mistake.id, None)

    def possible_in(self, command: str) -> list[list[str]]:
        """The fields of each."""
        words = {"", *_words(command)}
        return [fields for word in words for fields in self._by_word.get(word, {}).values()]

    def _like(self, mistake: Mistake) -> dict[str, list[str]]:
        return self._by_word.setdefault(max(_words(mistake.mark), key=len, default=""), {})


def _words(text: str) -> list[str]:
    return re.findall(r"[\w-]+", text)
