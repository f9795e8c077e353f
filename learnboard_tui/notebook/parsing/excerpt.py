"""The two ends of a notebook that is too long for a hook to read whole. Its newest lessons are at one."""

from __future__ import annotations

import re
from typing import NamedTuple

from learnboard_tui.notebook.model import KINDS, Entry, Snapshot

# Reading takes time for each character, and more for each line.
_WHOLE_CHARACTERS, _WHOLE_LINES = 3_000_000, 25_000
_END_CHARACTERS, _END_LINES = 400_000, 5_000
_OPENINGS = (r"\n(?=#{1,6} )", r"\n(?=[-*+|]|\d+[.)] )", r"\n\n", r"\n")
_TABLE_HEADER = r"\|.*\n\|[-|: ]+\n"


class Excerpt(NamedTuple):
    """A text less its middle."""

    text: str
    seam: int
    """How many lines stand before the cut."""
    skipped: int
    """How many lines were left out."""

    def placed(self, snapshot: Snapshot, name: str) -> Snapshot:
        """The excerpt's entries at their lines in the whole file."""
        placed = snapshot.with_entries(map(self._in_place, snapshot.entries(kind)) for kind in KINDS)
        warning = f"{name} is very long, so only its start and end were read; search finds the rest."
        return placed._replace(warnings=(warning,), is_excerpt=True)

    def _in_place(self, entry: Entry) -> Entry:
        return entry._replace(line=entry.line + self.skipped) if entry.line > self.seam else entry


def excerpt_of(text: str) -> Excerpt | None:
    """None if the text can be read whole in good time."""
    if len(text) <= _WHOLE_CHARACTERS and text.count("\n") <= _WHOLE_LINES:
        return None
    head = "\n".join(text[:_END_CHARACTERS].split("\n")[:_END_LINES])
    tail = "\n".join(text[-_END_CHARACTERS:].split("\n")[-_END_LINES:])
    half = len(head) // 2
    head = head[: half + _openings(head[half:])[-1]]
    tail = tail[_openings(tail[: len(tail) // 2])[0] :]
    middle = text[len(head) : len(text) - len(tail)]
    bridge = _context(middle, tail)
    return Excerpt(head + bridge + tail, head.count("\n"), middle.count("\n") - bridge.count("\n"))


def _openings(text: str) -> list[int]:
    """Where to cut so that no entry is cut in two: at headings, or failing those at smaller blocks."""
    places = ([found.end() for found in re.finditer(opening, text)] for opening in _OPENINGS)
    return next(filter(None, places), [len(text)])


def _context(middle: str, tail: str) -> str:
    """The heading and the table's header that the tail's first lines stand under, if those were cut."""
    start = middle.rfind("\n#") + 1
    if not start or tail.startswith("#"):
        return ""
    heading, _, below = middle[start : start + 4000].partition("\n")
    header = re.search(_TABLE_HEADER, below) if tail.startswith("|") else None
    return f"\n{heading}\n{header[0] if header else ''}"
