"""Sharing a budget of characters between ranked lists, by whole entries."""

from __future__ import annotations

from collections.abc import Iterator

# Codex cuts the middle out of anything longer, and a Korean syllable is three bytes.
_MAX_BYTES = 10_000


def size_of(text: str) -> int:
    """A text's length in UTF-16 units, which is how clients written in JavaScript count characters."""
    return len(text) if text.isascii() else len(text.encode("utf-16", "replace")) // 2 - 1  # Less the BOM.


def up_to(room: int, lines: Iterator[str]) -> list[str]:
    """The first lines, as far as they could fit if they had all the room."""
    taken = []
    for line in lines:
        if (room := room - len(line) - 1) < 0:
            break
        taken.append(line)
    return taken


class Room:
    """What is left of a budget once the `fixed` text is in."""

    def __init__(self, budget: int, fixed: str) -> None:
        self._characters = budget - size_of(fixed)
        self._bytes = _MAX_BYTES - len(fixed.encode())

    def spend(self, text: str) -> bool:
        characters, size = size_of(text), len(text.encode())
        if characters > self._characters or size > self._bytes:
            return False
        self._characters -= characters
        self._bytes -= size
        return True


class BriefingSection:
    """A heading and its lines, best first. Lines are only rendered as far as they are needed."""

    def __init__(self, kind: str, heading: str, lines: Iterator[str], total: int, *, share: float) -> None:
        self.kind = kind
        self.heading = heading
        self.total = total
        self.share = share
        self.taken: list[str] = []
        self.used = 0
        self._lines = lines
        self._next = next(lines, None)

    def take(self, room: Room) -> bool:
        """Take the next line, if there is one and it fits."""
        if self._next is None:
            return False
        text = ("" if self.taken else f"\n\n{self.heading}") + f"\n{self._next}"
        if not room.spend(text):
            return False
        self.taken.append(self._next)
        self.used += len(text)
        self._next = next(self._lines, None)
        return True


def fit(sections: list[BriefingSection], room: Room, first: str) -> None:
    """Each section gets a line, the kind `first` first; then always the one furthest below its share."""
    for section in sorted(sections, key=lambda section: section.kind != first):
        section.take(room)
    growing = list(sections)
    while growing:
        section = min(growing, key=lambda section: section.used / section.share)
        if not section.take(room):
            growing.remove(section)
