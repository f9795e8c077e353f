"""Sharing a budget of characters between ranked lists, by whole entries."""

from __future__ import annotations

from collections.abc import Iterator


def size_of(text: str) -> int:
    """In UTF-16 units, which is how clients written in JavaScript count characters."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2


def up_to(room: int, lines: Iterator[str]) -> list[str]:
    """The first lines, as far as they could fit if they had all the room."""
    taken = []
    for line in lines:
        if (room := room - len(line) - 1) < 0:
            break
        taken.append(line)
    return taken


class Section:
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

    def take(self, room: int) -> int:
        """Take the next line if it fits, and return what that cost."""
        if self._next is None:
            return 0
        cost = size_of(self._next) + 1 + (0 if self.taken else size_of(self.heading) + 2)
        if cost > room:
            return 0
        self.taken.append(self._next)
        self.used += cost
        self._next = next(self._lines, None)
        return cost


def fit(sections: list[Section], room: int, first: str) -> None:
    """Each section gets a line, the kind `first` first; then always the one furthest below its share."""
    for section in sorted(sections, key=lambda section: section.kind != first):
        room -= section.take(room)
    growing = list(sections)
    while growing:
        section = min(growing, key=lambda section: section.used / section.share)
        if cost := section.take(room):
            room -= cost
        else:
            growing.remove(section)
