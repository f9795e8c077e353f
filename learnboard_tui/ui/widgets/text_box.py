"""Typing into a text box at once, not through its queue.

Textual inserts characters and runs editing keys by two routes, so a burst (an input method's commit, a
slow link catching up) can be applied out of order, or after the Enter that followed it.
"""

from __future__ import annotations

from textual import events
from textual.widget import Widget
from textual.widgets import Input
from textual.widgets.input import Selection


class TextBox:
    """A widget that takes typing."""

    def put(self, text: str) -> None:
        raise NotImplementedError


class LineBox(TextBox, Input):
    """A text box of one line."""

    def __init__(self, value: str = "", placeholder: str = "", *, id: str | None = None) -> None:
        super().__init__(value or None, placeholder, id=id, compact=True, select_on_focus=False)
        # A blinking cursor triples the idle board's use of the processor.
        self.cursor_blink = False
        self.set_reactive(Input.selection, Selection.cursor(len(value)))

    def put(self, text: str) -> None:
        self.replace(" ".join(text.splitlines()), *self.selection)


async def type_into(widget: Widget | None, event: events.Key | events.Paste) -> None:
    if not isinstance(widget, TextBox):
        return
    if isinstance(event, events.Paste):
        widget.put(event.text.replace("\r\n", "\n").replace("\r", "\n"))
    elif event.is_printable and event.character:
        widget.put(event.character)
    elif (active := widget.screen.active_bindings.get(event.key)) and active.node is widget:
        await widget.app.run_action(active.binding.action, widget)
