"""The Sessions tab."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from rich.cells import cell_len
from rich.text import Text

from learnboard_tui.basics.text import age, counted
from learnboard_tui.errors import LearnboardError
from learnboard_tui.sessions.records import Match, Session
from learnboard_tui.sessions.signs import ASKING, ENDED, WORKING
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.panes.listing import READING, ListPane
from learnboard_tui.ui.panes.sort_filter import Sort
from learnboard_tui.ui.state.undo_stack import Done
from learnboard_tui.ui.text import session_text
from learnboard_tui.ui.text.prose import Paragraph, figure, guidance, inline, joined, labelled, plain, section
from learnboard_tui.ui.text.step_text import result, step_line
from learnboard_tui.ui.text.times import date_facets, day_name, when
from learnboard_tui.ui.widgets.drawing import spread
from learnboard_tui.ui.widgets.table import Column

_MOST_MATCHES = 200
_FOLDED, _UNFOLDED, _SCRIPTS = "Sessions", "With every subagent", "By scripts"
_STATE_SECONDS = 10
_SUBAGENTS_SHOWN = 2


class SessionsPane(ListPane[Session]):
    """The tab of the agents' sessions, each with its subagents under it."""

    TOPICS = ("sessions", "config")

    def __init__(self, board: Host) -> None:
        super().__init__(board)
        self._matches: dict[str, Match] = {}

    def views(self) -> list[str]:
        every = self.memories.history.by_id.values()
        offered = {
            _FOLDED: True,
            _UNFOLDED: any(each.subagents > _SUBAGENTS_SHOWN for each in every),
            _SCRIPTS: any(each.automated and not each.parent for each in every),
        }
        return [view for view, has_rows in offered.items() if has_rows]

    async def follow(self) -> None:
        """Read the states again now and then, since a client that is closed or killed changes no file."""
        while True:
            await asyncio.sleep(_STATE_SECONDS)
            if any(each.state != ENDED for each in self.rows):
                await self.board.update("sessions")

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

        listed = [each for each in under.pop("", []) if each.automated == (self.view == _SCRIPTS)]
        running_first = sorted(listed, key=lambda each: (each.state != ASKING, each.state == ENDED))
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
        if not (every := sum(row.subagents for row in self.rows)):
            return ""
        listed = sum(bool(row.parent) for row in self.rows)
        some = f"{listed:,} of " if listed < every else ""
        return f"{counted(len(self.rows) - listed, 'session')} + {some}{counted(every, 'subagent')}"

    def is_filling(self) -> bool:
        return self.memories.history.progress is not None

    def copy_text(self, row: Session) -> str:
        return row.resume_command

    def columns(self) -> list[Column[Session]]:
        """The columns. One that is the same in every row is left out, and the title gets the room."""
        main = [row for row in self.rows if not row.parent]
        clients, branches = {row.client for row in main}, {row.branch for row in main}
        widest = min(max([6, *map(cell_len, branches)]), 16)

        def own(text: Callable[[Session], str], tone: str) -> Callable[[Session], Text]:
            return lambda row: plain("" if row.parent else text(row), tone)

        started: Column[Session] = Column(
            "Started", lambda row: Text(when(row.started), "faint" if row.parent else "muted"), 16
        )
        state: Column[Session] = Column("State", session_text.state, 9)
        # A state matters even if all share it, while a session is open.
        is_telling = len({session_text.state(row).plain for row in self.rows}) > 1
        states = [state] if is_telling or any(row.state != ENDED for row in main) else []
        if self._matches:
            return [started, Column("Match", self._title, searched=True, lines=3), state._replace(needs=92)]
        client = Column("Client", own(lambda row: row.client, "primary"), max([6, *map(len, clients)]), 90)
        branch = Column("Branch", own(lambda row: row.branch, "code"), widest, 120, searched=True)
        edits: Column[Session] = Column("Edits", lambda row: figure(row.edits), 5, 90, right=True)
        extras = [(client, len(clients)), (branch, len(branches)), (edits, len({row.edits for row in main}))]
        return [
            started,
            Column("Title", self._title, searched=True, lines=2, tall=True),
            Column("Title", self._title, searched=True, tall=False),
            *(column for column, values in extras if values > 1),
            *states,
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
            fields = [
                ("Started", plain(f"{when(row.started)}, for {lasted}")),
                ("Client", joined([client, skipped])),
                ("Branch", branch),
                ("Did", joined(counts)),
                ("State", joined([session_text.state(row), session_text.how_it_ended(row)])),
            ]
            top = [Paragraph(inline(row.title, "bold")), Paragraph(), *labelled(fields)]
        return f"{'Subagent' if row.parent else 'Session'} {row.id}", [*top, *self._preview(row, top)]

    def nothing_yet(self) -> list[Text]:
        history = self.memories.history
        if not history.sessions.enabled:
            return guidance(
                "History is off.",
                "With `history = false` or `project off`, no transcript is read.\n"
                "`learnboard config` shows where that is set.",
            )
        if not history.generation or history.progress is not None:
            return READING
        return guidance(
            "No session of this project is on this machine yet.",
            "Start Claude Code, Codex, Gemini CLI, Copilot CLI or OpenCode here.\n"
            "Its steps show as they happen, with no set-up.",
        )

    def facets(self) -> Mapping[str, Callable[[Session], str]]:
        return {
            "by": lambda row: "subagents" if row.parent else "main agents",
            "state": lambda row: session_text.state(row).plain[2:],
            "client": lambda row: row.client,
            **date_facets(lambda row: row.started),
            "branch": lambda row: row.branch,
        }

    def sorts(self) -> Mapping[str, Sort[Session]]:
        return {
            "newest": Sort(column="Started"),
            "edits": Sort(lambda row: row.edits, descending=True, column="Edits"),
            "checks": Sort(lambda row: row.checks or 0, descending=True),
            "steps": Sort(lambda row: row.steps, descending=True),
        }

    def row_actions(self, row: Session) -> dict[str, str]:
        return {
            "open": "timeline",
            "hand_over": "hand over",
            "search": "search",
            "filter": "filter",
            "view": "view",
            "copy": "copy resume",
            "attempts": "fixes",
            "delete": "forget",
        }

    async def matching(self, query: str) -> Sequence[Session]:
        """The sessions whose row matches, then those with the words anywhere in their steps."""
        found = await super().matching(query)
        sessions = self.memories.history.sessions
        search = partial(sessions.search, query, _MOST_MATCHES, automated=self.view == _SCRIPTS)
        matches = await asyncio.to_thread(search) if query.strip() else []
        self._matches = {match.session.id: match for match in matches}
        self.table.columns = self.columns()
        if not matches:
            return found
        filtered = self.arrangement.filters or self.view == _SCRIPTS
        listed = (
            {row.id: row for row in self.arrangement.apply()} if filtered else self.memories.history.by_id
        )
        ranked = [*(each for each in self._matches if each in listed), *(row.id for row in found)]
        return [listed[each] for each in dict.fromkeys(ranked) if each in listed]

    async def do_open(self) -> None:
        match = self._matches.get(self.selected.id)
        await self.board.open_session(self.selected.id, step=match.step if match else 0)

    async def do_hand_over(self) -> None:
        from learnboard_tui.ui.dialogs.clients import offer_handoff

        await offer_handoff(self.board, self.selected)

    async def do_attempts(self) -> None:
        await self.board.jump_to("tried in", self.selected.id)

    async def do_delete(self) -> None:
        from learnboard_tui.masking.purge import forget_session

        session = self.selected

        def forget() -> Done:
            forget_session(self.memories.history.sessions, session)
            return Done("Forgot the session.")

        warning = "It leaves the index for good, with its subagents. The client's own file stays."
        text = [Paragraph(inline(session.title)), Paragraph(), Paragraph(warning, tone="muted")]
        agreed = partial(self.board.changes.make, forget, None, "sessions", "pitfalls")
        await self.board.confirm(f"Forget the session of {when(session.started)}?", text, "forget", agreed)

    def _title(self, row: Session) -> Text:
        match = self._matches.get(row.id)
        tone = "muted" if row.parent else ""
        title = plain(match.passage) if match else inline(row.title or "(no prompt)", tone)
        if row.subagents > _SUBAGENTS_SHOWN and self.view == _FOLDED:
            title = Text.assemble((f"{row.subagents}▸ ", "secondary"), title)
        return Text.assemble(("└ ", "faint"), title) if row.parent else title

    def _preview(self, row: Session, above: list[Paragraph]) -> list[Paragraph]:
        """How a session ended; its last steps if it is working, or those from a search's match on."""
        sessions, area = self.memories.history.sessions, self.reader.scrollable_content_region
        width = max(area.width, 20)
        room = area.height - sum(len(str(line.body)) // (width - 9) + 1 for line in above)
        match = self._matches.get(row.id)
        try:
            if not match and row.state != WORKING:
                low = self.is_low
                asks = session_text.question_lines(row.question, low=low) if row.state == ASKING else []
                return [*asks, *session_text.ending(sessions.summary(row), low=low)]
            room = max(room if self.is_low else room - 2, 3)
            steps = sessions.timeline(row, sessions.position(row, step=match.step) if match else -room, room)
        except (LearnboardError, OSError):
            return []
        lines = (spread(step_line(step, row.cwd), Text.assemble(" ", result(step)), width) for step in steps)
        return [*map(Paragraph, lines)] if self.is_low else section("Timeline", map(Paragraph, lines))
