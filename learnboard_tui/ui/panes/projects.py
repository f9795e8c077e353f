"""The overview: every project at a glance, and the way into each."""

from __future__ import annotations

import asyncio
import os
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from learnboard_tui.basics import registry
from learnboard_tui.basics.text import ago, counted
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project
from learnboard_tui.ui.frame.strip import past_lines
from learnboard_tui.ui.live.review_counter import REST_FOR_WORK, count_apart
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.panes.sort_filter import Sort
from learnboard_tui.ui.state.project_rows import ProjectRow, ProjectRows
from learnboard_tui.ui.state.undo_stack import Done
from learnboard_tui.ui.text.prose import Paragraph, heading, inline, joined, labelled, plain
from learnboard_tui.ui.widgets.drawing import fitted
from learnboard_tui.ui.widgets.table import Column

if TYPE_CHECKING:
    from learnboard_tui.sessions.records import Session
    from learnboard_tui.ui.roles import Host

POLL_SECONDS = 1.0
RECOUNT_SECONDS = 5.0
_STATE_TONES = {"moved": "warn", "gone": "bad", "off": "muted"}


class ProjectsPane(ListPane[ProjectRow]):
    """The list of the user's projects."""

    ENTER_IN_SEARCH = "open"

    def __init__(self, board: Host) -> None:
        self._all = ProjectRows(board.memories.project)
        self.history = self._all.history
        """The sessions of every project."""
        self._namesakes: set[str] = set()
        super().__init__(board)

    def totals(self) -> Text:
        """What stands beside the tabs, in place of one project's status."""
        running = sum(row.summary.running or 0 for row in self.rows)
        waiting = sum(row.summary.review or 0 for row in self.rows)
        totals = [
            Text(f"{running:,} running", "good") if running else "",
            Text(f"{waiting:,} to review", "primary") if waiting else "",
        ]
        return joined(totals)

    async def follow(self) -> None:
        """Fill in the figures behind the first frame, and keep them up to date."""
        from learnboard_tui.ui.live.follower import Follower

        history, lookout = self.history, self.board.app.switcher.lookout
        follower = Follower(history, lambda: None)
        follower.start()
        counter = self.board.spawn(self._count_reviews)
        shown: object = None
        try:
            while True:
                some_left = await asyncio.to_thread(self._all.measure, lookout)
                found = self._all.rows, history.progress, history.generation > 0, history.problems
                if found != shown:
                    shown = found
                    await self.reload()
                if not some_left:
                    await asyncio.sleep(POLL_SECONDS)
        finally:
            counter.cancel()
            await follower.stop()

    def views(self) -> list[str]:
        return ["Projects"]

    def fetch(self) -> Sequence[ProjectRow]:
        rows = self._all.list_again()
        self._namesakes = {name for name, n in Counter(row.summary.name for row in rows).items() if n > 1}
        return rows

    def key(self, row: ProjectRow) -> str:
        return row.summary.root

    def signatures(self, rows: Sequence[ProjectRow]) -> dict[str, object]:
        """Only a new denial marks a row, since figures that are still being filled in are no news."""
        return {self.key(row): row.glance.unseen[-1] for row in rows if row.glance and row.glance.unseen}

    def search_text(self, row: ProjectRow) -> str:
        return f"{row.summary.name} {_short(row.summary.root)}"

    def copy_text(self, row: ProjectRow) -> str:
        return row.summary.moved_to or row.summary.root

    def columns(self) -> list[Column[ProjectRow]]:
        return [
            Column("Project", self._title, searched=True),
            Column("Running", _running, 7, right=True),
            Column("Sessions", lambda row: _figure(row, row.session_count, ""), 8, 84, right=True),
            Column("Last active", lambda row: Text(_last_active(row), "muted"), 11, 44, right=True),
            Column("Denials", _denials, 7, 54, right=True),
            Column("To review", lambda row: _figure(row, row.summary.review, "primary"), 9, 64, right=True),
        ]

    def facets(self) -> Mapping[str, Callable[[ProjectRow], str]]:
        return {"state": lambda row: _state(row) or ("running" if row.summary.running else "idle")}

    def sorts(self) -> Mapping[str, Sort[ProjectRow]]:
        return {
            "last active": Sort(column="Last active"),
            "name": Sort(lambda row: row.summary.name.casefold(), column="Project"),
            "running": Sort(lambda row: row.summary.running or 0, descending=True, column="Running"),
            "denials": Sort(lambda row: row.summary.denials or 0, descending=True, column="Denials"),
            "to review": Sort(lambda row: row.summary.review or 0, descending=True, column="To review"),
        }

    def describe(self, row: ProjectRow) -> tuple[str, list[Paragraph]]:
        summary = row.summary
        text = [Paragraph(plain(_short(summary.root), "code"))]
        if summary.state != registry.HERE:
            return summary.name, [*text, *self._whereabouts(row)]
        if summary.off:
            return summary.name, [*text, Paragraph("It has opted out, so learnboard leaves it alone.")]
        unseen = len(row.glance.unseen) if row.glance else 0
        denials = [
            f"{summary.denials or 0:,} in all",
            Text(f"{unseen} not seen yet", "warn") if unseen else "",
        ]
        if self.board.is_wide:
            sessions = [f"{row.session_count or 0:,} on this machine", f"{summary.running or 0} running"]
            figures = [
                ("Sessions", joined(sessions)),
                ("Last active", Text(_last_active(row))),
                ("Denials", None if summary.denials is None else joined(denials)),
                ("To review", None if summary.review is None else Text(counted(summary.review, "item"))),
            ]
            text += [Paragraph(), *labelled(figures)]
        if summary.problem:
            text.append(Paragraph(plain(summary.problem), "! ", "warn"))
        events = past_lines(row.glance.events, row.glance.firings, 8) if row.glance else []
        parts = {"Latest sessions": [*map(_session_line, row.sessions)], "Ledger and rules": events[::-1]}
        width = max(self.reader.scrollable_content_region.width, 20)
        few = 3 if all(parts.values()) else 6
        for title, lines in parts.items():
            shown = [Paragraph(fitted(line, width)) for line in lines]
            text += [*heading(title), *shown] if shown and self.board.is_wide else shown[:few]
        return summary.name, text

    def nothing_yet(self) -> list[Text]:
        reading = not self.history.generation or self.history.progress is not None
        return [
            Text("Looking for projects in past sessions…" if reading else "No project is known yet.", "bold"),
            Text("A project shows here once an agent or the board has been in it.", "muted"),
            Text(),
            inline("`learnboard init --user` connects your agents in every project.", "muted"),
            self.board.advice("open", f"opens this folder, {plain(_short(self.memories.project.root))}"),
        ]

    def row_actions(self, row: ProjectRow) -> dict[str, str]:
        return {"open": "open", "search": "search", "delete": "forget", "copy": "copy path"}

    def list_actions(self) -> dict[str, str]:
        offered = {"back": "back" if self.board.root else "", "search_projects": "search in all"}
        return offered if self.rows else offered | {"open": "open this folder"}

    async def finish_search(self) -> None:
        await super().finish_search()
        if self.search_box.value and self.table.selected:
            await self.do_open()

    async def do_open(self, tab: str = "") -> None:
        switch_to = self.board.app.switcher.switch_to
        if not self.rows:
            await switch_to(self.memories.project.root, tab)
            return
        summary = self.selected.summary
        if summary.state == registry.GONE:
            forget = self.board.keymap.shown("delete")
            raise LearnboardError(f"{_short(summary.root)} is gone. Press {forget} to forget it.")
        await switch_to(summary.moved_to or summary.root, tab)
        if summary.moved_to:
            _follow_move(summary.root, summary.moved_to)

    async def do_delete(self) -> None:
        """Forget the project. It asks nothing, since only the row goes, and undo brings that back."""
        summary = self.selected.summary

        def forget() -> Done:
            registry.forget(summary.root)
            self.stale = True
            return Done(f"Forgot {summary.name}; its files stay.")

        def restore(_: Done) -> None:
            registry.restore(summary.root)
            self.stale = True

        await self.board.changes.make(forget, restore)

    async def _count_reviews(self) -> None:
        """Count what waits for review, one project at a time, each with a rest before its next turn."""
        rested: dict[str, float] = {}
        await asyncio.sleep(POLL_SECONDS)
        while self.board.app.counts_review:
            for project in await asyncio.to_thread(self._all.uncounted):
                if time.monotonic() > rested.get(project.root, 0):
                    await count_apart(project)
                    cost = await asyncio.to_thread(self._all.counted, project)
                    rested[project.root] = time.monotonic() + REST_FOR_WORK * cost
            await asyncio.sleep(RECOUNT_SECONDS)

    def _title(self, row: ProjectRow) -> Text:
        summary, state = row.summary, _state(row)
        is_open = summary.root == self.board.root
        return joined(
            [
                plain(summary.name, "muted" if state else "bold" if is_open else ""),
                Text(state, _STATE_TONES[state]) if state else None,
                Text("open", "primary") if is_open else None,
                Text("!", "warn") if summary.problem else None,
                _short(os.path.dirname(summary.root)) if summary.name in self._namesakes else None,
            ],
            "  ",
        )

    def _whereabouts(self, row: ProjectRow) -> list[Paragraph]:
        forget = Paragraph(self.board.advice("delete", "takes it off this list"))
        if moved_to := row.summary.moved_to:
            there = Text.assemble(("It has moved to ", "warn"), plain(_short(moved_to), "code"))
            return [
                Paragraph(there),
                Paragraph(),
                Paragraph(self.board.advice("open", "opens it there")),
                forget,
            ]
        why = "This folder is gone, or its disk is not mounted. If you moved it, start learnboard in it."
        return [Paragraph(why, tone="warn"), Paragraph(), forget]


def _follow_move(old: str, new: str) -> None:
    registry.remember(Project(new))
    registry.forget(old)


def _state(row: ProjectRow) -> str:
    if row.summary.state != registry.HERE:
        return row.summary.state
    return "off" if row.summary.off else ""


def _short(path: str) -> str:
    home = os.path.expanduser("~")
    return f"~{path.removeprefix(home)}" if f"{path}{os.sep}".startswith(f"{home}{os.sep}") else path


def _last_active(row: ProjectRow) -> str:
    return ago(time.time() - row.summary.active)


def _figure(row: ProjectRow, number: int | None, tone: str, mark: str = "") -> Text:
    if number is None or _state(row):
        return Text("" if _state(row) else "…", "faint")
    return Text(f"{mark}{number:,}", tone) if number else Text("0", "faint")


def _running(row: ProjectRow) -> Text:
    return _figure(row, row.summary.running, "good", "● ")


def _denials(row: ProjectRow) -> Text:
    if row.glance and row.glance.unseen:
        return _figure(row, row.summary.denials, "warn", "■ ")
    return _figure(row, row.summary.denials, "")


def _session_line(session: Session) -> Text:
    when = ("running", "good") if session.running else (ago(time.time() - session.ended), "muted")
    gap = " " * max(1, 7 - len(session.client))
    title = inline(session.title or "(no prompt)")
    return Text.assemble((f"{when[0]:>8} ", when[1]), plain(session.client, "primary"), gap, title)
