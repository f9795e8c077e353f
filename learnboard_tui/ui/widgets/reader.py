"""Wrapped text that scrolls. It styles and draws only the visible lines."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from rich.cells import cell_len, chop_cells
from rich.text import Text
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from learnboard_tui.ui.text.prose import Paragraph
from learnboard_tui.ui.widgets.drawing import Highlighter, highlighted, moved, paint

_WORD = re.compile(r"\s*\S+\s*")


def breaks(line: str, width: int) -> list[int]:
    """Where each wrapped row starts, and at last the line's end. Words longer than a row are split."""
    if cell_len(line) <= width:
        return [0, len(line)]
    if line.isascii():
        return _ascii_breaks(line, width)
    offsets, used = [0], 0
    for word in _WORD.finditer(line):
        size = cell_len(word[0].rstrip())
        if used and used + size > width:
            offsets.append(word.start())
            used = 0
        last = word[0]
        if size > width:
            *full, last = chop_cells(word[0].rstrip(), max(width, 2))
            for piece in full:
                offsets.append(offsets[-1] + len(piece))
            last = line[offsets[-1] : word.end()]
        used += cell_len(last)
    return [*offsets, len(line)]


def _ascii_breaks(line: str, width: int) -> list[int]:
    """As `breaks`, but a row at a time, which is quick enough for the whole of a long file."""
    offsets = [0]
    while len(line) - (start := offsets[-1]) > width:
        space = line.rfind(" ", start + 1, start + width + 1)
        offsets.append(space + 1 if space > 0 else start + width)
    return offsets if offsets[-1] == len(line) else [*offsets, len(line)]


class ProseReader(ScrollView, can_focus=True, inherit_bindings=False):
    """A scrolling view of wrapped paragraphs."""

    ALLOW_SELECT = False

    def __init__(self, paragraphs: Sequence[Paragraph] = (), *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.paragraphs = paragraphs
        self.highlighter: Highlighter | None = None
        self._rows: list[tuple[int, int, int]] = []
        """For each row: its paragraph, and where in that it starts and ends."""
        self._breaks: dict[tuple[str, int], list[int]] = {}
        self._width = 0

    def show(self, paragraphs: Sequence[Paragraph], *, keep: bool = False) -> None:
        """Show these paragraphs. With `keep`, the scroll position stays."""
        self.paragraphs = paragraphs
        self._wrap(self._width)
        if not keep:
            self.scroll_to(y=0, animate=False, force=True)

    def announce(self, paragraphs: Sequence[Paragraph]) -> None:
        """Show these in an area as high as they are, or with none, hide it."""
        self.display = bool(paragraphs)
        self.show(paragraphs)
        self.refresh(layout=True)

    def move(self, action: str) -> None:
        row = moved(action, self.scroll_y, page=max(1, self.size.height - 1), end=len(self._rows))
        self.scroll_to(y=row, animate=False)

    def reveal(self, paragraph: int) -> None:
        row = next((row for row, (index, _, _) in enumerate(self._rows) if index >= paragraph), 0)
        self.scroll_to(y=max(0, row - self.size.height // 3), animate=False, force=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._fit(width - self.styles.scrollbar_size_vertical)
        return len(self._rows)

    def render_lines(self, crop: Region) -> list[Strip]:
        # Not on resize: a change of padding alters the room for text, and is no resize.
        self._fit(self.scrollable_content_region.width)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        if (row := round(self.scroll_y) + y) >= len(self._rows):
            return paint(self, Text(), width)
        index, start, end = self._rows[row]
        body, lead, tone, continued, _ = self.paragraphs[index]
        piece = Text(body[start:end]) if isinstance(body, str) else Text.assemble(body)[start:end]
        piece.rstrip()
        lead = Text.assemble((continued.ljust(cell_len(str(lead))), "muted")) if start else lead
        return paint(self, Text.assemble(lead, highlighted(piece, self.highlighter)), width, tone)

    def _fit(self, width: int) -> None:
        if width != self._width:
            self._wrap(width)

    def _wrap(self, width: int) -> None:
        self._width = width
        # A reload changes few lines of a long file, so the others' breaks are used again.
        known, self._breaks, self._rows = self._breaks, {}, []
        for index, (body, lead, _, _, wraps) in enumerate(self.paragraphs if width > 0 else ()):
            line = (str(body), max(width - cell_len(str(lead)), 8))
            if wraps:
                offsets = self._breaks[line] = known.get(line) or breaks(*line)
            else:
                offsets = [0, len(line[0])]
            self._rows += [(index, start, end) for start, end in pairwise(offsets)]
        self.virtual_size = Size(0, len(self._rows))
        self.refresh()
