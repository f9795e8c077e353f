"""What the widgets share: painting lines, titling frames and moving by keys."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.content import Content
from textual.strip import Strip
from textual.style import Style as ContentStyle
from textual.widget import Widget

from learnboard_tui.basics.text import one_line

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


def set_titles(frame: Widget, title: str | Content, subtitle: str = "") -> None:
    """Title a frame. They are set as Content, since a plain string would be read as markup."""
    frame.border_title = Content(one_line(title)) if isinstance(title, str) else title
    frame.border_subtitle = Content(one_line(subtitle))


def view_switch(views: Sequence[str], current: str, lead: str = "", changed: Sequence[str] = ()) -> Content:
    """The names of a pane's views, each of which can be clicked. Those that `changed` have a dot."""
    names = [
        Content(f"{view}•" if view in changed else view)
        .stylize("bold" if view == current else "not bold $frame-title")
        .stylize(
            ContentStyle(underline=view == current and len(views) > 1)
            + ContentStyle.from_meta({"view": view})
        )
        for view in views
    ]
    return Content(lead) + Content.styled(" · ", "not bold $frame").join(names)


def moved(action: str, here: float, *, page: int, end: int, step: int = 1) -> int:
    """Where one of the keymap's moves leads."""
    steps = {"up": -step, "down": step, "page_up": -page, "page_down": page}
    return round(here) + steps[action] if action in steps else {"top": 0, "bottom": end}[action]
