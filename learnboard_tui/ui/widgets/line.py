"""A few lines that never wrap: the header, the footer, the strip."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from learnboard_tui.ui.widgets.drawing import paint


def clickable(text: Text, action: str) -> Text:
    text.apply_meta({"action": action})
    return text


def hint(key: str, label: str, action: str = "") -> Text:
    text = Text.assemble((key, "key"), (f" {label}", "muted"))
    return clickable(text, action) if action else text


class LineBar(Widget):
    """A widget that draws what `draw` gives for the present width."""

    ALLOW_SELECT = False

    class Clicked(Message):
        """A click on text that stands for an action."""

        def __init__(self, action: str) -> None:
            super().__init__()
            self.action = action

    def __init__(self, draw: Callable[[int], Sequence[Text]], *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._draw = draw
        self._lines: Sequence[Text] = ()
        self._last_seen: Sequence[Text] = ()

    def refresh_if_changed(self) -> None:
        before, self._last_seen = self._last_seen, self._draw(self.size.width) if self.size else ()
        if self.display and (before != self._last_seen or not before):
            self.refresh()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._draw(width))

    def render_lines(self, crop: Region) -> list[Strip]:
        self._lines = self._draw(self.size.width)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        width, lines = self.size.width, self._lines
        return paint(self, lines[y] if y < len(lines) else Text(), width)

    def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            self.post_message(self.Clicked(action))
