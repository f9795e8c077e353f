"""The Tools tab."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Never

from rich.text import Text
from textual.widget import Widget

from learnboard_tui.basics.text import counted
from learnboard_tui.notebook.model import Entry, FoundTool
from learnboard_tui.ui.panes.entries import EntryPane
from learnboard_tui.ui.panes.sort_filter import Sort
from learnboard_tui.ui.text.prose import Paragraph, inline, plain
from learnboard_tui.ui.widgets.drawing import spread
from learnboard_tui.ui.widgets.frame import set_titles
from learnboard_tui.ui.widgets.line import Lines
from learnboard_tui.ui.widgets.table import Column

if TYPE_CHECKING:
    from learnboard_tui.ui.workspace import Workspace


class ToolsPane(EntryPane[Never]):
    """The tab of the notebook's tools, and of the commands that work here."""

    KINDS: ClassVar[dict[str, str]] = {"Tools": "tool"}

    TOPICS = ("notebook", "pitfalls")

    def __init__(self, board: Workspace) -> None:
        self._working = Lines(self._draw_working, id="working")
        super().__init__(board)

    def list_widgets(self) -> list[Widget]:
        return [self.table, self._working]

    async def reload(self) -> None:
        await super().reload()
        set_titles(self._working, "Commands that work here")
        self._working.display = bool(self.memories.working_commands)
        self._working.refresh(layout=True)

    def columns(self) -> list[Column[Entry]]:
        rest = [
            *self.source_column(),
            *self.column_if_used("Version", lambda row: plain(row.value("version"), "code"), 12, 0),
            *self.column_if_used("Kind", lambda row: plain(row.category, "primary"), 15, 70),
        ]
        if not any(map(_notes, self.rows)):
            return [Column("Tool", lambda row: inline(row.text), searched=True), *rest]
        names = self.column_if_used("Tool", lambda row: inline(row.text, "bold"), 22, 0)
        notes: Column[Entry] = Column(
            "Notes", lambda row: inline(_notes(row), "muted"), searched=True, lines=3
        )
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
        return {"kind": lambda row: row.category, **super().facets()}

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

    def _draw_working(self, width: int) -> list[Text]:
        return [
            spread(
                Text.assemble((f"{each.kind:<7}", "primary"), plain(each.command, "code")),
                Text(f"  passed in {counted(each.sessions, 'session')}", "muted"),
                width,
            )
            for each in self.memories.working_commands
        ]

    async def _keep(self, tools: list[FoundTool]) -> None:
        if tools:
            await self.apply(partial(self.memories.notebook.add_tools, tools))


def _notes(row: Entry) -> str:
    version = row.value("version")
    return " · ".join(value for _, value in row.extras if value != version) or row.body
