"""What the widgets that draw their own lines share."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip
from textual.widget import Widget

Highlighter = Callable[[str], Iterable[tuple[int, int]]]
"""Gives the spans of a shown text that match the search."""


def paint(widget: Widget, line: Text, width: int, tone: str = "") -> Strip:
    """A line of exactly `width` cells; `tone` lies under the whole of it."""
    return paint_cells(widget, [(line, width, False)], width, tone)


def paint_cells(widget: Widget, cells: Iterable[tuple[Text, int, bool]], width: int, tone: str = "") -> Strip:
    """The same from texts side by side, each with its width and whether it is set to the right."""
    console = widget.app.console
    base = widget.visual_style.rich_style + (console.get_style(tone) if tone else None)
    segments: Iterable[Segment] = [segment for cell in cells for segment in _segments(console, *cell)]
    if base.reverse:
        # Reversed, each colour would become a patch of background.
        segments = (
            Segment(text, style.without_color + Style(dim=False) if style else None)
            for text, style, _ in segments
        )
    return Strip(Segment.apply_style(segments, base)).adjust_cell_length(width, base)


def _segments(console: Console, text: Text, width: int, right: bool) -> list[Segment]:
    used = text.cell_len
    if used > width:
        text, used = fitted(text, width), width
    if text.spans:
        segments = list(text.render(console))
    else:
        segments = [Segment(text.plain, console.get_style(text.style) if text.style else None)]
    padding = [Segment(" " * (width - used))] if used < width else []
    return [*padding, *segments] if right else [*segments, *padding]


def highlighted(text: Text, highlighter: Highlighter | None) -> Text:
    if highlighter is None:
        return text
    marked = text.copy()
    for start, end in highlighter(text.plain):
        marked.stylize("match", start, end)
    return marked


def fitted(text: Text, width: int) -> Text:
    """The text cut or padded to `width` cells."""
    cell = Text.assemble(text)
    cell.truncate(max(width, 0), overflow="ellipsis" if width > 0 else "crop")
    cell.pad_right(width - cell.cell_len)
    return cell


def spread(left: Text, right: Text, width: int) -> Text:
    """Two texts at the two ends of a line; the left one gives way."""
    return Text.assemble(fitted(left, width - right.cell_len), right)
