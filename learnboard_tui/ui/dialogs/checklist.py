"""Ticking which of the scanned tools to keep."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence

from rich.text import Text
from textual import events
from textual.widget import Widget

from learnboard_tui.notebook.model import FoundTool
from learnboard_tui.ui.dialogs.base import LIST_KEYS, Dialog
from learnboard_tui.ui.text.prose import plain
from learnboard_tui.ui.widgets.table import Column, RowTable


class ToolTicks(Dialog):
    """A checklist of the tools that a scan found."""

    def __init__(
        self, tools: Sequence[FoundTool], keep: Callable[[list[FoundTool]], Awaitable[object]]
    ) -> None:
        super().__init__("Tick the tools to keep")
        self._tools = list(tools)
        self._keep = keep
        columns: list[Column[FoundTool]] = [
            Column("", lambda tool: Text("[x]", "good") if tool.ticked else Text("[ ]", "muted"), 3),
            Column("Tool", lambda tool: plain(tool.name)),
            Column("Version", lambda tool: plain(tool.version, "code"), 11),
            Column("Kind", lambda tool: plain(tool.category, "muted"), 10, needs=48),
            Column("Found in", _origin, 16, needs=66),
        ]
        self._table: RowTable[FoundTool] = RowTable(columns, lambda tool: f"{tool.category}:{tool.name}")
        self._table.styles.height = len(tools) + 1

    def body(self) -> list[Widget]:
        return [self._table]

    def opened(self) -> None:
        self.set_focus(self._table)
        self._table.show(self._tools)

    def hints(self) -> list[tuple[str, str]]:
        ticked = sum(tool.ticked for tool in self._tools)
        return [("enter", f"keep {ticked}"), ("space", "tick"), ("a", "all or none"), ("escape", "cancel")]

    async def press(self, key: str, event: events.Key) -> None:
        if key in LIST_KEYS:
            self._table.move(LIST_KEYS[key])
        elif key in ("space", "x"):
            tool = self._tools[self._table.cursor]
            self._tools[self._table.cursor] = tool._replace(ticked=not tool.ticked)
        elif key == "a":
            # The file gets committed, so a host is only ever ticked by itself.
            tick = not all(tool.ticked for tool in self._tools if tool.category != "host")
            self._tools[:] = [tool._replace(ticked=tick and tool.category != "host") for tool in self._tools]
        elif key in ("enter", "escape", "q", "ctrl+c"):
            self.close()
            if key == "enter":
                await self._keep([tool for tool in self._tools if tool.ticked])
        self._table.refresh()

    def on_table_clicked(self, event: RowTable.Clicked) -> None:
        event.stop()
        self.send_key("space")


def _origin(tool: FoundTool) -> Text:
    return Text("new version", "warn") if tool.state == "changed" else plain(tool.origin, "muted")
