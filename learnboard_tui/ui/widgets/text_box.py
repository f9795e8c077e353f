"""Typing into a text box at once, not through its queue.

Textual inserts characters and runs editing keys by two routes, so a burst (an input method's commit, a
slow link catching up) can be applied out of order, or after the Enter that followed it.
"""

from __future__ import annotations

from textual import events
from textual.widget import Widget
from textual.widgets import Input
from textual.widgets.input import Selection


class TextBox(Widget):
    """A widget that takes typing."""

    def put(self, text: str) -> None:
        raise NotImplementedError

    async def receive(self, event: events.Key | events.Paste) -> None:
        if isinstance(event, events.Paste):
            self.put(event.text.replace("\r\n", "\n").replace("\r", "\n"))
        elif event.is_printable and event.character:
            self.put(event.character)
        elif (active := self.screen.active_bindings.get(event.key)) and active.node is self:
            await self.app.run_action(active.binding.action, self)


class LineBox(Input, TextBox):
    """A text box of one line."""

    def __init__(self, value: str = "", placeholder: str = "", *, id: str | None = None) -> None:
        super().__init__(value or None, placeholder, id=id, compact=True, select_on_focus=False)
        # A blinking cursor triples the idle board's use of the processor.
        self.cursor_blink = False
        self.set_reactive(Input.selection, Selection.cursor(len(value)))

    def put(self, text: str) -> None:
        self.replace(" ".join(text.splitlines()), *self.selection)
