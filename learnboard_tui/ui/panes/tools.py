"""The Tools tab."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import ClassVar

from rich.text import Text

from learnboard_tui.basics.text import counted
from learnboard_tui.learn.programs import Program, programs_of, uses_in
from learnboard_tui.notebook.model import Entry, FoundTool
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.panes.entries import EntryPane, entry_column, of_entries
from learnboard_tui.ui.panes.listing import READING
from learnboard_tui.ui.panes.occasions import Occasion, open_occasion
from learnboard_tui.ui.panes.sort_filter import Sort
from learnboard_tui.ui.state.gleaning import Gleaning
from learnboard_tui.ui.text.prose import Paragraph, guidance, inline, joined, plain, section, stacked
from learnboard_tui.ui.widgets.table import Column

Row = Entry | Program

_RUN_HERE = "run here"


class ToolsPane(EntryPane[Program]):
    """The tab of the notebook's tools, and under them the other programs that agents run here."""

    KINDS: ClassVar[dict[str, str]] = {"Tools": "tool"}

    def __init__(self, board: Host) -> None:
        super().__init__(board)
        self._uses = Gleaning(self.memories.history, uses_in)
        self._programs: dict[str, Program] = {}

    async def follow(self) -> None:
        await self._uses.follow(self.reload)

    def fetch(self) -> Sequence[Row]:
        self._programs = {each.name.casefold(): each for each in programs_of(self._uses.all())}
        listed = set(map(_name, self.entries))
        return [*super().fetch(), *(each for name, each in self._programs.items() if name not in listed)]

    def signatures(self, rows: Sequence[Row]) -> dict[str, object]:
        """Only the notebook's rows are marked, since the past is no news."""
        return super().signatures(self.entries)

    def is_filling(self) -> bool:
        return not (self.entries or self._uses.is_whole)

    def narrowed_to(self) -> str:
        return self._uses.extent

    def has_brief_details(self) -> bool:
        return super().has_brief_details() and not self._programs

    def other_text(self, row: Program) -> str:
        return "\n".join([row.name, *(each.last.command for each in row.commands)])

    def copy_text(self, row: Row) -> str:
        if isinstance(row, Program) and row.commands:
            return row.commands[0].last.command
        return super().copy_text(row)

    def columns(self) -> list[Column[Row]]:
        has_notes = any(map(self._notes, self.rows))
        name_width = 22 if self.entries else 14
        return [
            Column("Tool", _title, name_width if has_notes else 0, searched=True, fit=has_notes),
            self.source_column(),
            entry_column("Version", lambda row: plain(row.value("version"), "code"), 12),
            Column("Kind", _kind, 15, 70, fit=True),
            *([Column("Notes", self._notes, searched=True, lines=3)] if has_notes else []),
            Column("Sess", self._sessions, 5, right=True, fit=True),
        ]

    def describe(self, row: Row) -> tuple[str, list[Paragraph]]:
        if isinstance(row, Program):
            return "Program", [Paragraph(joined([_title(row), _usage(row)])), *self._working(row)]
        text = self.whole_entry(row, {"Kind": plain(row.category, "primary")})
        if program := self._program(row):
            text += [*self.gap, Paragraph(_usage(program), tone="muted"), *self._working(program)]
        return "Tool", text

    def nothing_yet(self) -> list[Text]:
        if self.memories.history.by_id and not self._uses.is_whole:
            return READING
        return guidance(
            "No tools are listed yet.",
            "The programs that your agents run show here, with the commands that work.",
            self.board.advice("scan", "scans the project and lets you tick what to keep"),
            self.board.advice("add", "adds one by hand"),
        )

    def facets(self) -> Mapping[str, Callable[[Row], str]]:
        return {"kind": of_entries(lambda row: row.category, _RUN_HERE), **super().facets()}

    def sorts(self) -> Mapping[str, Sort[Row]]:
        return {
            "file order": Sort(),
            "name": Sort(_name, column="Tool"),
            "kind": Sort(lambda row: _kind(row).plain.casefold(), column="Kind"),
        }

    def row_actions(self, row: Row) -> dict[str, str]:
        program = self._program(row)
        session = {"session": "session" if program and program.commands else ""}
        if isinstance(row, Program):
            return {"accept": "to notebook", **session, "copy": "copy"}
        return {"scan": "scan", **super().row_actions(row), **session}

    def list_actions(self) -> dict[str, str]:
        return {"scan": "scan", **super().list_actions()}

    async def do_accept(self) -> None:
        from learnboard_tui.ui.panes.new_entry import offer_entry

        await offer_entry(self.board, "tool", self.apply, text=_title(self.selected).plain)

    async def do_session(self) -> None:
        if program := self._program(self.selected):
            uses = [each.last for each in program.commands]
            occasions = [Occasion(use.transcript, use.time, plain(use.command, "code")) for use in uses]
            await open_occasion(self.board, "Open the session in which it last worked", occasions)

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

    def _program(self, row: Row) -> Program | None:
        return row if isinstance(row, Program) else self._programs.get(_name(row))

    def _sessions(self, row: Row) -> Text:
        return Text(f"{program.sessions:,}", "muted") if (program := self._program(row)) else Text()

    def _notes(self, row: Row) -> Text:
        """The notebook's notes, or else the command that worked most often."""
        if isinstance(row, Entry):
            version = row.value("version")
            if notes := " · ".join(value for _, value in row.extras if value != version) or row.body:
                return inline(notes, "muted")
        if (program := self._program(row)) and program.commands:
            return stacked(plain(program.commands[0].last.command, "code"))
        return Text()

    def _working(self, program: Program) -> list[Paragraph]:
        lines = [
            Paragraph(plain(each.last.command, "code"), Text(f"{each.sessions:>3}  ", "muted"))
            for each in program.commands
        ]
        return section("Commands that work, by sessions", lines, tight=self.is_low)

    async def _keep(self, tools: list[FoundTool]) -> None:
        if tools:
            await self.apply(partial(self.memories.notebook.add_tools, tools))


def _title(row: Row) -> Text:
    return plain(row.name, "bold") if isinstance(row, Program) else inline(row.text, "bold")


def _name(row: Row) -> str:
    return _title(row).plain.casefold()


def _kind(row: Row) -> Text:
    return Text(_RUN_HERE, "muted") if isinstance(row, Program) else plain(row.category, "primary")


def _usage(program: Program) -> str:
    return f"Agents ran it {counted(program.runs, 'time')}, in {counted(program.sessions, 'session')}"
