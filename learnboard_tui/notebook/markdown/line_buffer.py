"""A file's lines while they are being changed. Lines that no splice touches keep their bytes."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Sequence

from learnboard_tui.notebook.markdown.encoding import Decoded
from learnboard_tui.notebook.model import Splice

_CONTEXT = 4


class LineBuffer:
    """The lines of a file while it is being edited, each with its own line ending."""

    def __init__(self, decoded: Decoded) -> None:
        separator = decoded.separator
        *ended, last = decoded.raw.split(separator)
        self.lines, self._ends = list(ended), [separator] * len(ended)
        if "\r\n" in decoded.raw:
            self.lines = [line.removesuffix("\r") for line in ended]
            self._ends = ["\r\n" if line.endswith("\r") else separator for line in ended]
        self._usual_end = "\r\n" if 2 * self._ends.count("\r\n") > len(ended) else separator
        self._is_mixed = len(set(self._ends)) > 1
        self._ends_open = bool(last)
        if last:
            self.lines.append(last)
            self._ends.append(self._usual_end)
        self.splices: list[Splice] = []

    @property
    def raw(self) -> str:
        ends = [*self._ends[:-1], ""] if self._ends_open else self._ends
        return "".join(itertools.chain.from_iterable(zip(self.lines, ends, strict=False)))

    @property
    def text(self) -> str:
        return "\n".join([*self.lines, ""])

    def copy(self) -> LineBuffer:
        twin = copy.copy(self)
        twin.lines, twin._ends, twin.splices = list(self.lines), list(self._ends), list(self.splices)
        return twin

    def splice(self, start: int, end: int, new: Sequence[str], *, scaffold: bool = False) -> None:
        old = self.lines[start:end]
        if old == list(new):
            return
        above, below = self.lines[max(0, start - _CONTEXT) : start], self.lines[end : end + _CONTEXT]
        ends = self._ends_to_remember(start, end, new)
        self.splices.append(Splice(start, tuple(old), tuple(new), tuple(above), tuple(below), scaffold, ends))
        known = dict(zip(old, self._ends[start:end], strict=True))
        usual = self._ends[start] if old else self._usual_end
        self._ends[start:end] = (
            self._ends[start:end] if len(new) == len(old) else [known.get(line, usual) for line in new]
        )
        self.lines[start:end] = new

    def revert(self, splice: Splice) -> bool:
        """Put back what a splice replaced, wherever it has moved to. False if its lines have changed."""
        size = len(splice.new)
        if size:
            starts = (index for index, line in enumerate(self.lines) if line == splice.new[0])
            places = [index for index in starts if tuple(self.lines[index : index + size]) == splice.new]
        else:
            places = self._gaps(splice)
        if not places:
            return splice.scaffold
        start = max(places, key=lambda index: (self._agreement(splice, index), -abs(index - splice.line)))
        following = next((line for line in self.lines[start + size :] if line.strip()), "#")
        if not (splice.scaffold and size) or following.startswith("#") or following in splice.below:
            self._put_back(splice, start)
        return True

    def _put_back(self, splice: Splice, start: int) -> None:
        # An unfinished last line gets back the end that it had before it came last.
        first = start - 1 if self._ends_open and start == len(self.lines) else start
        self.splice(start, start + len(splice.new), splice.old, scaffold=splice.scaffold)
        indexes = reversed(range(first, start + len(splice.old)))
        for index, end in zip(indexes, reversed(splice.old_ends), strict=False):
            self._ends[index] = end or self._ends[index]
            self._ends_open |= not end and index == len(self.lines) - 1

    def _ends_to_remember(self, start: int, end: int, new: Sequence[str]) -> tuple[str, ...]:
        """The line ends that an undo needs, where the rest of the file could not tell them."""
        if not new and end - start == len(self.lines):
            return (*self._ends[:-1], "" if self._ends_open else self._ends[-1])
        return tuple(self._ends[max(0, start - 1) : end]) if self._is_mixed else ()

    def _gaps(self, splice: Splice) -> list[int]:
        """Where removed lines could go back: beside a former neighbour, or else at the end."""
        above = next((pair for pair in enumerate(reversed(splice.above), 1) if pair[1].strip()), None)
        below = next((pair for pair in enumerate(splice.below) if pair[1].strip()), None)
        gaps = [] if splice.above else [0]
        for index, line in enumerate(self.lines):
            if above and line == above[1]:
                gaps.append(index + min(above[0], 1 + self._blanks_from(index + 1)))
            if (
                below
                and line == below[1]
                and (gap := index - below[0]) >= 0
                and self._blanks_from(gap) >= below[0]
            ):
                gaps.append(gap)
        if tuple(self.lines[max(0, splice.line - _CONTEXT) : splice.line]) == splice.above:
            gaps.append(splice.line)
        return gaps or [len(self.lines)]

    def _blanks_from(self, index: int) -> int:
        window = self.lines[index : index + _CONTEXT]
        return next((count for count, line in enumerate(window) if line.strip()), len(window))

    def _agreement(self, splice: Splice, start: int) -> int:
        end = start + len(splice.new)
        above = zip(self.lines[max(0, start - _CONTEXT) : start][::-1], splice.above[::-1], strict=False)
        below = zip(self.lines[end : end + _CONTEXT], splice.below, strict=False)
        return sum(now == then for now, then in (*above, *below))
