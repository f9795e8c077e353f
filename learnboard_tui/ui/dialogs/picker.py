"""Choosing one thing from a list, by typing a part of it."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.widget import Widget

from learnboard_tui.ui.dialogs.base import SCROLL_KEYS, Dialog
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.state.searching import Searcher, highlighter
from learnboard_tui.ui.widgets.table import Column, RowTable
from learnboard_tui.ui.widgets.text_box import LineBox

_WIDEST_NOTE = 24


class PickerChoice(NamedTuple):
    """One row of a picker, and what choosing it does."""

    label: Text
    choose: Callable[[], Awaitable[object]]
    note: str = ""
    preview: Callable[[], object] | None = None
    """Called when the cursor comes to it."""


class Picker(Dialog):
    """A dialog in which the user chooses one row, typing to narrow the list."""

    def __init__(
        self,
        title: str,
        choices: Sequence[PickerChoice],
        *,
        start: int = 0,
        cancelled: Callable[[], object] | None = None,
        placeholder: str = "Type to narrow",
        note_width: int = 0,
    ) -> None:
        super().__init__(title)
        self._choices = Searcher(choices, lambda choice: choice.label.plain)
        self._start = start
        self._cancelled = cancelled
        self.box = LineBox(placeholder=placeholder)
        widest = max((Text(choice.note).cell_len for choice in choices), default=0)
        width = note_width or max(1, min(widest, _WIDEST_NOTE))
        columns: list[Column[PickerChoice]] = [
            Column("", lambda choice: choice.label, searched=True),
            Column("", lambda choice: Text(choice.note, "muted"), width, right=True),
        ]
        self.table: RowTable[PickerChoice] = RowTable(columns, lambda choice: str(id(choice)), header=False)
        self.table.can_focus, self.table.driven = False, True
        self.table.empty = [Text("Nothing matches.", "muted")]
        self.table.styles.height = max(3, len(choices))

    def body(self) -> list[Widget]:
        return [self.box, self.table]

    def hints(self) -> list[tuple[str, str]]:
        return [("enter", "choose"), ("escape", "cancel")]

    def opened(self) -> None:
        self.set_focus(self.box)
        self.table.show(self._choices.rows)
        self.table.go(self._start)

    async def matching(self, query: str) -> Sequence[PickerChoice]:
        return await self._choices.search(query)

    async def press(self, key: str, event: events.Key) -> None:
        if key in SCROLL_KEYS:
            self.table.move(SCROLL_KEYS[key])
        elif key in ("escape", "ctrl+c"):
            self.close()
            if self._cancelled:
                self._cancelled()
        elif key != "enter":
            await self.type(event)
        elif (choice := self.table.selected) is not None:
            self.close()
            await choice.choose()

    async def type(self, event: events.Key | events.Paste) -> None:
        before = self.box.value
        await self.box.receive(event)
        if self.box.value != before:
            self.table.highlighter = highlighter(self.box.value)
            self.table.show(await self.matching(self.box.value), keep=False)

    def on_table_moved(self, event: RowTable.Moved) -> None:
        event.stop()
        if self.is_active and (choice := self.table.selected) and choice.preview:
            choice.preview()

    def on_table_clicked(self, event: RowTable.Clicked) -> None:
        event.stop()
        self.send_key("enter")


async def pick(board: Host, title: str, choices: Sequence[PickerChoice], *, start: int = 0) -> None:
    """Let the user choose. If there is only one choice, it is taken at once."""
    if len(choices) == 1:
        await choices[0].choose()
    else:
        await board.open(Picker(title, choices, start=start))
