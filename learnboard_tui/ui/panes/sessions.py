"""The Sessions tab."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.text import Text

from learnboard_tui.basics.text import age, counted
from learnboard_tui.errors import LearnboardError
from learnboard_tui.sessions.records import VERDICT_WORDS, Match, Session
from learnboard_tui.ui.dialogs.base import Confirm
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.panes.sort_filter import Sort
from learnboard_tui.ui.state.undo_stack import Done
from learnboard_tui.ui.text.prose import Paragraph, figure, heading, inline, joined, labelled, plain
from learnboard_tui.ui.text.step_text import day_name, outcome, result, step_line, when
from learnboard_tui.ui.widgets.drawing import spread
from learnboard_tui.ui.widgets.table import Column

if TYPE_CHECKING:
    from learnboard_tui.ui.roles import Host

_MOST_MATCHES = 200
_FOLDED, _UNFOLDED = "Sessions", "With every subagent"
_SUBAGENTS_SHOWN = 2


class SessionsPane(ListPane[Session]):
    """The tab of the agents' sessions, each with its subagents under it."""

    TOPICS = ("sessions", "config")

    def __init__(self, board: Host) -> None:
        super().__init__(board)
        self._matches: dict[str, Match] = {}

    def views(self) -> list[str]:
        crowded = any(each.subagents > _SUBAGENTS_SHOWN for each in self.memories.history.by_id.values())
        return [_FOLDED, _UNFOLDED] if crowded else [_FOLDED]

    def fetch(self) -> Sequence[Session]:
        every = self.memories.history.by_id
        under: defaultdict[str, list[Session]] = defaultdict(list)
        for session in every.values():
            under[session.parent if session.parent in every else ""].append(session)

        def family(session: Session) -> Iterator[Session]:
            yield session
            newest = under.pop(session.id, [])[: _SUBAGENTS_SHOWN if self.view == _FOLDED else None]
            for subagent in reversed(newest):
                yield from family(subagent)

        running_first = sorted(under.pop("", []), key=lambda session: not session.running)
        return [each for session in running_first for each in family(session)]

    def key(self, row: Session) -> str:
        return f"session:{row.id}"

    def signatures(self, rows: Sequence[Session]) -> dict[str, object]:
        """Only running sessions are marked, since an old one that has just been indexed is no news."""
        return {self.key(row): row.ended for row in rows if row.running}

    def search_text(self, row: Session) -> str:
        return f"{row.title} {row.branch} {row.client} {when(row.started)} {day_name(row.started)} {row.id}"

    def narrowed_to(self) -> str:
        """What the number of rows is made of."""
        if not (every := sum(bool(each.parent) for each in self.memories.history.by_id.values())):
            return ""
        listed = sum(bool(row.parent) for row in self.rows)
        some = f"{listed:,} of " if listed < every else ""
        return f"{counted(len(self.rows) - listed, 'session')} + {some}{counted(every, 'subagent')}"

    def is_filling(self) -> bool:
        return self.memories.history.progress is not None

    def copy_text(self, row: Session) -> str:
        return row.resume_command

    def columns(self) -> list[Column[Session]]:
        """The columns. What all rows share gives way to the prompt, and nearly all gives way to a search."""
        clients, branches = {row.client for row in self.rows}, {row.branch for row in self.rows}
        widest = min(max([6, *map(cell_len, branches)]), 14)

        def own(text: Callable[[Session], str], tone: str) -> Callable[[Session], Text]:
            return lambda row: plain("" if row.parent else text(row), tone)

        started: Column[Session] = Column(
            "Started", lambda row: Text(when(row.started), "faint" if row.parent else "muted"), 16
        )
        if self._matches:
            return [
                started,
                Column("Match", self._title, searched=True, lines=3),
                Column("Outcome", outcome, 9, 92),
            ]
        return [
            started,
            Column(
                "Client",
                own(lambda row: row.client, "primary"),
                max([6, *map(len, clients)]),
                66 if len(clients) > 1 else 92,
            ),
            Column("Branch", own(lambda row: row.branch, "code"), widest, 92, searched=True),
            Column("First prompt", self._title, searched=True, lines=2, tall=True),
            Column("First prompt", self._title, searched=True, tall=False),
            Column("Edits", lambda row: _count(row.edits), 5, 56, right=True),
            Column("Checks", lambda row: _count(row.checks), 6, 72 if len(clients) < 2 else 84, right=True),
            Column("Outcome", outcome, 9),
        ]

    def describe(self, row: Session) -> tuple[str, list[Paragraph]]:
        counts = [
            counted(row.prompts, "prompt"),
            counted(row.commands, "command"),
            counted(row.edits, "edit"),
        ]
        lasted = age(max(row.ended - row.started, 60))
        skipped = Text(f"{counted(row.skipped, 'line')} skipped", "warn") if row.skipped else None
        client, branch = plain(row.client, "primary"), plain(row.branch, "code")
        if self.is_low:
            top = [Paragraph(joined([client, branch, *counts[:2], f"for {lasted}", skipped]), wraps=False)]
        else:
            if row.subagents:
                counts.append(counted(row.subagents, "subagent"))
            basis = "" if row.running else "by its last check"
            fields = [
                ("Started", plain(f"{when(row.started)}, for {lasted}")),
                ("Client", joined([client, skipped])),
                ("Branch", branch),
                ("Did", joined(counts)),
                ("Outcome", joined([outcome(row), basis]) if outcome(row) else None),
            ]
            top = [Paragraph(inline(row.title, "bold")), Paragraph(), *labelled(fields), *heading("Timeline")]
        return f"{'Subagent' if row.parent else 'Session'} {row.id}", [*top, *self._preview(row, top)]

    def nothing_yet(self) -> list[Text]:
        history = self.memories.history
        if not history.sessions.enabled:
            return [
                Text("History is off.", "bold"),
                inline("With `history = false` or `project off`, no transcript is read.", "muted"),
                inline("`learnboard config` shows where that is set.", "muted"),
            ]
        if not history.generation or history.progress is not None:
            return [Text("Reading…", "muted")]
        return [
            Text("No session of this project is on this machine yet.", "bold"),
            Text("Start Claude Code, Codex, Gemini CLI, Copilot CLI or OpenCode here.", "muted"),
            Text("Its steps show as they happen, with no set-up.", "muted"),
        ]

    def facets(self) -> Mapping[str, Callable[[Session], str]]:
        return {
            "by": lambda row: "subagents" if row.parent else "main agents",
            "outcome": lambda row: "running" if row.running else VERDICT_WORDS.get(row.outcome, ""),
            "client": lambda row: row.client,
            "branch": lambda row: row.branch,
            "day": lambda row: day_name(row.started),
        }

    def sorts(self) -> Mapping[str, Sort[Session]]:
        return {
            "newest": Sort(column="Started"),
            "edits": Sort(lambda row: row.edits, descending=True, column="Edits"),
            "checks": Sort(lambda row: row.checks or 0, descending=True, column="Checks"),
            "steps": Sort(lambda row: row.steps, descending=True),
        }

    def row_actions(self, row: Session) -> dict[str, str]:
        return {
            "open": "timeline",
            "copy": "copy resume",
            "search": "search",
            "attempts": "fixes",
            "delete": "forget",
        }

    async def matching(self, query: str) -> Sequence[Session]:
        """Those whose row matches, then those with the words anywhere in their steps."""
        found = await super().matching(query)
        sessions = self.memories.history.sessions
        matches = await asyncio.to_thread(sessions.search, query, _MOST_MATCHES) if query.strip() else []
        self._matches = {match.session.id: match for match in matches}
        self.table.columns = self.columns()
        if not matches:
            return found
        filtered = self.arrangement.filters
        listed = (
            {row.id: row for row in self.arrangement.apply()} if filtered else self.memories.history.by_id
        )
        ranked = [*(each for each in self._matches if each in listed), *(row.id for row in found)]
        return [listed[each] for each in dict.fromkeys(ranked) if each in listed]

    async def do_open(self) -> None:
        match = self._matches.get(self.selected.id)
        await self.board.open_session(self.selected.id, step=match.step if match else 0)

    async def do_attempts(self) -> None:
        await self.board.jump_to("tried in", self.selected.id)

    async def do_delete(self) -> None:
        session = self.selected

        def forget() -> Done:
            self.memories.history.forget(session)
            return Done("Forgot the session.")

        warning = "It leaves the index for good, with its subagents. The client's own file stays."
        text = [Paragraph(inline(session.title)), Paragraph(), Paragraph(warning, tone="muted")]
        agreed = partial(self.board.changes.make, forget, None, "sessions", "pitfalls")
        await self.board.open(
            Confirm(f"Forget the session of {when(session.started)}?", text, "forget", agreed)
        )

    def _title(self, row: Session) -> Text:
        match = self._matches.get(row.id)
        tone = "muted" if row.parent else ""
        title = plain(match.passage) if match else inline(row.title or "(no prompt)", tone)
        if row.subagents > _SUBAGENTS_SHOWN and self.view == _FOLDED:
            title = Text.assemble((f"{row.subagents}▸ ", "secondary"), title)
        return Text.assemble(("└ ", "faint"), title) if row.parent else title

    def _preview(self, row: Session, above: list[Paragraph]) -> list[Paragraph]:
        """As many steps as fit: the last of a running session, those from a match on, or else the first."""
        sessions, area = self.memories.history.sessions, self.reader.scrollable_content_region
        width = max(area.width, 20)
        room = max(area.height - sum(len(str(line.body)) // (width - 9) + 1 for line in above), 3)
        match = self._matches.get(row.id)
        try:
            start = sessions.position(row, step=match.step) if match else -room if row.running else 0
            steps = sessions.timeline(row, start, room)
        except (LearnboardError, OSError):
            return []
        return [
            Paragraph(spread(step_line(step, row.cwd), Text.assemble(" ", result(step)), width))
            for step in steps
        ]


def _count(number: int | None) -> Text:
    return Text() if number is None else figure(number)
