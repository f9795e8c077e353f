"""The Tools tab."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from functools import partial
from typing import ClassVar

from rich.text import Text

from learnboard_tui.notebook.model import Entry, FoundTool
from learnboard_tui.ui.panes.entries import EntryPane
from learnboard_tui.ui.panes.sort_filter import Sort
from learnboard_tui.ui.prose import Paragraph, inline, plain
from learnboard_tui.ui.widgets.table import Column


class ToolsPane(EntryPane):
    """The tab of the notebook's tools."""

    KINDS: ClassVar[dict[str, str]] = {"Tools": "tool"}

    def columns(self) -> list[Column[Entry]]:
        rest = [
            *self.column_if_used("Version", lambda row: plain(row.value("version"), "code"), 12, 0),
            *self.column_if_used("Kind", lambda row: plain(row.category, "primary"), 15, 70),
        ]
        if not any(map(_notes, self.rows)):
            return [Column("Tool", lambda row: inline(row.text), searched=True), *rest]
        names = self.column_if_used("Tool", lambda row: inline(row.text, "bold"), 22, 0)
        notes: Column[Entry] = Column("Notes", lambda row: inline(_notes(row), "muted"), searched=True)
        return [*(column._replace(searched=True) for column in names), *rest, notes]

    def describe(self, row: Entry) -> tuple[str, list[Paragraph]]:
        return "Tool", self.whole_entry(row, {"Kind": plain(row.category, "primary")})

    def nothing_yet(self) -> list[Text]:
        return [
            Text("No tools are listed yet.", "bold"),
            Text("The agent is told what this project is built with.", "muted"),
            Text(),
            self.board.advice("scan", "scans the project and lets you tick what to keep"),
            self.board.advice("add", "adds one by hand"),
        ]

    def facets(self) -> Mapping[str, Callable[[Entry], str]]:
        return {"kind": lambda row: row.category}

    def sorts(self) -> Mapping[str, Sort[Entry]]:
        return {
            "file order": Sort(),
            "name": Sort(lambda row: row.text.strip("`*").casefold(), column="Tool"),
            "kind": Sort(lambda row: row.category.casefold(), column="Kind"),
        }

    def row_actions(self, row: Entry) -> dict[str, str]:
        return {"scan": "scan", **super().row_actions(row)}

    def list_actions(self) -> dict[str, str]:
        return {"scan": "scan", **super().list_actions()}

    async def do_scan(self) -> None:
        from learnboard_tui.notebook.scan import scan_tools
        from learnboard_tui.ui.dialogs.checklist import ToolTicks

        memories, problems = self.memories, list[str]()
        found = await asyncio.to_thread(
            scan_tools, memories.project.root, memories.snapshot.tools, problems=problems
        )
        for problem in problems:
            self.board.toast(problem, severity="warning")
        if proposed := [tool for tool in found if tool.state != "listed"]:
            await self.board.open(ToolTicks(proposed, self._keep))
        else:
            self.board.flash("All that the scan found is listed." if found else "The scan found no manifest.")

    async def _keep(self, tools: list[FoundTool]) -> None:
        if tools:
            await self.apply(partial(self.memories.notebook.add_tools, tools))


def _notes(row: Entry) -> str:
    version = row.value("version")
    return " · ".join(value for _, value in row.extras if value != version) or row.body
