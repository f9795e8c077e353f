"""What every dialog shares: a titled box, a line of hints, and keys that arrive in order."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable, Sequence

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget

from learnboard_tui.basics.folders import shipped_dir
from learnboard_tui.ui.keymap import command_key, show_key
from learnboard_tui.ui.text.prose import Paragraph, plain
from learnboard_tui.ui.widgets.line import LineBar, hint
from learnboard_tui.ui.widgets.reader import ProseReader
from learnboard_tui.ui.widgets.text_box import TextBox

SCROLL_KEYS = {"up": "up", "down": "down", "pageup": "page_up", "pagedown": "page_down"}
LIST_KEYS = {**SCROLL_KEYS, "k": "up", "j": "down", "home": "top", "end": "bottom"}


class Dialog(ModalScreen[None], inherit_bindings=False):
    """A window over the board, which takes every key until it closes."""

    CSS_PATH = os.path.join(shipped_dir("styles"), "dialogs.tcss")

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title
        self.closed = False
        self.hint_line = LineBar(self._draw_hints, id="hints")

    def body(self) -> list[Widget]:
        raise NotImplementedError

    def hints(self) -> list[tuple[str, str]]:
        """Keys and what they do. Clicking one presses it."""
        raise NotImplementedError

    async def press(self, key: str, event: events.Key) -> None:
        """Act on a key. `key` is the event's key, whichever input method is on."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        box = Vertical(*self.body(), self.hint_line, id="box")
        box.border_title = plain(self._heading)
        yield box

    def opened(self) -> None:
        """Called once the dialog is mounted, before any key reaches it."""

    def unsaved_text(self) -> str:
        return ""

    def close(self) -> None:
        self.closed = True
        if self.is_active:
            self.dismiss()

    async def receive(self, event: events.Key | events.Paste) -> None:
        if isinstance(event, events.Key):
            await self.press(command_key(event), event)
        else:
            await self.type(event)
        self.hint_line.refresh()

    async def type(self, event: events.Key | events.Paste) -> None:
        if isinstance(self.focused, TextBox):
            await self.focused.receive(event)

    def on_line_bar_clicked(self, event: LineBar.Clicked) -> None:
        event.stop()
        self.send_key(event.action)

    def send_key(self, key: str) -> None:
        self.app.post_message(events.Key(key, None))

    def _draw_hints(self, _width: int) -> list[Text]:
        return [Text("  ").join(hint(show_key(key), label, key) for key, label in self.hints())]


class Notice(Dialog):
    """A dialog of text to read, and close."""

    def __init__(self, title: str, paragraphs: Sequence[Paragraph]) -> None:
        super().__init__(title)
        self._reader = ProseReader(paragraphs)

    def body(self) -> list[Widget]:
        return [self._reader]

    def hints(self) -> list[tuple[str, str]]:
        scroll = [("down", "more")] if self._reader.max_scroll_y else []
        return [*scroll, ("escape", "close")]

    async def press(self, key: str, event: events.Key) -> None:
        if key in LIST_KEYS:
            self._reader.move(LIST_KEYS[key])
        elif key in ("escape", "enter", "q", "?", "ctrl+c"):
            self.close()


class Confirm(Notice):
    """A question. Only `y` agrees, so that a doubled key or a stray Enter never does."""

    def __init__(
        self, title: str, paragraphs: Sequence[Paragraph], verb: str, agreed: Callable[[], Awaitable[object]]
    ) -> None:
        super().__init__(title, paragraphs)
        self._verb = verb
        self._agreed = agreed

    def hints(self) -> list[tuple[str, str]]:
        return [("y", self._verb), ("escape", "cancel")]

    async def press(self, key: str, event: events.Key) -> None:
        if key in ("y", "n"):
            self.close()
            if key == "y":
                await self._agreed()
        elif key != "enter":
            await super().press(key, event)
