"""The Now tab: who needs you in any project, what is unfinished, and what the last days used."""

from __future__ import annotations

import asyncio
import os
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len
from rich.text import Text

from learnboard_tui.basics import registry
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.live.review_counter import REST_FOR_WORK, count_apart
from learnboard_tui.ui.panes import now_text
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.panes.now_text import from_home
from learnboard_tui.ui.panes.sort_filter import Sort
from learnboard_tui.ui.state.now_rows import AgentRow, PeriodRow, ProjectRow, Usage, listed_projects, periods
from learnboard_tui.ui.state.undo_stack import Done
from learnboard_tui.ui.text.charts import short
from learnboard_tui.ui.text.prose import Paragraph, figure, guidance, inline, plain, stacked
from learnboard_tui.ui.text.times import age_cell, short_day, week_name
from learnboard_tui.ui.widgets.table import Column

if TYPE_CHECKING:
    from learnboard_tui.ui.state.project_rows import ProjectRows

Row = AgentRow | ProjectRow | PeriodRow

POLL_SECONDS = 2.0
RECOUNT_SECONDS = 15.0
_NOW, _DAYS, _WEEKS = "Now", "Days", "Weeks"
_WIDEST_NAME = 22
_DAYS_LISTED = 7


class NowPane(ListPane[Row]):
    """The agents of all projects, the most urgent first, and under them the projects and the last days."""

    ENTER_IN_SEARCH = "open"
    VIEWS = (_NOW, _DAYS, _WEEKS)

    def __init__(self, board: Host) -> None:
        self._projects: list[ProjectRow] = []
        self._namesakes: set[str] = set()
        super().__init__(board)

    @property
    def _all(self) -> ProjectRows | None:
        return self.board.app.project_rows

    async def follow(self) -> None:
        """Fill in the rows behind the first frame, and keep them up to date."""
        from learnboard_tui.ui.live.follower import Follower

        every = await asyncio.to_thread(self._make_rows)
        history = every.history
        every.look_again()
        own = self.board.memories.history if self.board.root else None
        follower = Follower(history, lambda: None, is_thrifty=True, after=own)
        follower.start()
        counter = self.board.spawn(lambda: self._count_reviews(every))
        shown: object = None
        own_sessions = len(self.memories.history.by_id)
        try:
            while True:
                # Asked first, or what it read during the measuring would wait for a whole poll.
                is_read = follower.caught_up.is_set()
                if is_read and own_sessions != len(self.memories.history.by_id):
                    # The open project has stored a new session, which need not wait for the follower's rest.
                    own_sessions = len(self.memories.history.by_id)
                    history.generation += 1
                some_left = await asyncio.to_thread(every.measure)
                found = (
                    every.agents,
                    every.projects,
                    history.progress,
                    history.generation > 0,
                    history.problems,
                )
                if found != shown:
                    shown = found
                    await self.reload()
                if not some_left:
                    await asyncio.sleep(POLL_SECONDS if is_read else 0.1)
        finally:
            counter.cancel()
            await follower.stop()

    def problems(self) -> list[str]:
        return self._all.history.problems if self._all else []

    def fetch(self) -> Sequence[Row]:
        measured = self._all.projects if self._all else []
        self._projects = measured or [*map(ProjectRow, listed_projects(self.board.app.home))]
        names = Counter(row.known.name for row in self._projects)
        self._namesakes = {name for name, count in names.items() if count > 1}
        if self.view != _NOW:
            return periods(self._projects, weekly=self.view == _WEEKS)
        agents = self._all.with_asks(self.board.app.asks) if self._all else []
        return [
            *(row for row in agents if not row.is_given_up),
            *sorted(self._projects, key=lambda row: row.root != self.board.app.home.main_root),
            *(row for row in agents if row.is_given_up),
            *periods(self._projects, weekly=False)[:_DAYS_LISTED],
        ]

    def key(self, row: Row) -> str:
        if isinstance(row, PeriodRow):
            return str(row.first_day)
        return f"session:{row.id}" if isinstance(row, AgentRow) else row.root

    def signatures(self, rows: Sequence[Row]) -> dict[str, object]:
        """What marks a row as changed: a question or a denial, not figures that are being filled in."""
        asks = {self.key(row): row.question for row in rows if isinstance(row, AgentRow) and row.question}
        denials = {row.root: row.glance.unseen for row in self._projects if row.glance and row.glance.unseen}
        return {**asks, **denials}

    def is_filling(self) -> bool:
        """Always, so that a cursor at the top is on whoever is the most urgent."""
        return True

    def narrowed_to(self) -> str:
        if self._all and (share := self._all.history.progress) is not None:
            return f"Reading past sessions {share:.0%}"
        week = Usage.total(day for row in self._projects if row.days for day in row.last_days())
        return f"7 days: {now_text.used(week)}" if week.sessions else ""

    def search_text(self, row: Row) -> str:
        if isinstance(row, PeriodRow):
            return f"{self._period(row)} {row.first_day:%A %B} {now_text.project_names(row)}"
        if isinstance(row, AgentRow):
            return f"{registry.name_of(row.root)} {row.client} {now_text.latest(row)}"
        return f"{row.known.name} {from_home(row.root)}"

    def copy_text(self, row: Row) -> str:
        if isinstance(row, PeriodRow):
            return f"{self._period(row)}: {now_text.used(row.usage)}"
        if isinstance(row, AgentRow):
            return row.session.resume_command if row.session else row.id
        return row.known.moved_to or row.root

    def columns(self) -> list[Column[Any]]:
        if self.view != _NOW:
            return [
                Column(self.view[:-1], lambda row: Text(self._period(row)), 16, searched=True),
                Column("Sessions", lambda row: figure(row.usage.sessions), 8, right=True),
                Column("Prompts", lambda row: figure(row.usage.prompts), 7, 70, right=True),
                Column("Tokens", lambda row: Text(short(row.usage.tokens)), 6, right=True),
                Column("Written", lambda row: Text(short(row.usage.written)), 7, 60, right=True),
                Column("Projects", lambda row: plain(now_text.project_names(row), "muted"), searched=True),
            ]
        names = (
            self._period(row) if isinstance(row, PeriodRow) else registry.name_of(row.root)
            for row in self.rows
        )
        width = min(max([8, *map(cell_len, names)]), _WIDEST_NAME, self.app.size.width // 4)
        return [
            Column("State", now_text.state, 9),
            Column("Where", self._place_name, width, searched=True, lines=2),
            Column("Latest", now_text.latest, searched=True, lines=2),
            Column("Age", _age, 4, 60, right=True),
        ]

    def facets(self) -> Mapping[str, Callable[[Row], str]]:
        if self.view != _NOW:
            return {}
        return {"state": lambda row: now_text.state(row).plain}

    def sorts(self) -> Mapping[str, Sort[Row]]:
        if self.view != _NOW:
            return {}
        return {
            "urgency": Sort(column="State"),
            "project": Sort(lambda row: registry.name_of(_root_of(row)).casefold(), column="Where"),
        }

    def describe(self, row: Row) -> tuple[str, list[Paragraph]]:
        if isinstance(row, PeriodRow):
            return self._period(row), now_text.period_details(row, low=self.is_low)
        if isinstance(row, AgentRow):
            return registry.name_of(row.root), now_text.agent_details(row, low=self.is_low)
        return row.known.name, now_text.project_details(row, low=self.is_low)

    def nothing_yet(self) -> list[Text]:
        if not (self._all and self._all.history.generation) or self._all.history.progress is not None:
            return [Text("Looking for projects in past sessions…", "muted")]
        if self.view != _NOW:
            return [Text("No session yet. Each day's sessions and tokens will show here.", "muted")]
        return guidance(
            "No project is known yet.",
            "A project shows here once an agent or the board has been in it.",
            inline("`learnboard init --user` connects your agents in every project.", "muted"),
            self.board.advice("open", f"opens this folder, {plain(from_home(self.memories.project.root))}"),
        )

    def row_actions(self, row: Row) -> dict[str, str]:
        if isinstance(row, PeriodRow):
            return {"view": "days" if self.view == _NOW else "view"}
        if isinstance(row, AgentRow):
            read = {"open": "follow", "hand_over": "hand over"} if row.session else {"open": "open"}
            return {**read, "view": "days", "copy": "copy resume"}
        return {
            "open": "open",
            "reflect": "reflect" if row.unreflected else "",
            "review": "review" if row.review else "",
            "view": "days",
            "search": "search",
            "delete": "" if self.board.app.home.is_sandbox else "forget",
            "copy": "copy path",
        }

    def list_actions(self) -> dict[str, str]:
        return {"search_projects": "search in all"} if self._projects else {"open": "open this folder"}

    async def finish_search(self) -> None:
        await super().finish_search()
        if self.sought and isinstance(self.table.selected, AgentRow | ProjectRow):
            await self.do_open()

    async def open_project(self, tab: str = "") -> Host:
        """Switch to the selected row's project, or with none, to this folder."""
        row = self.table.selected
        root = _root_of(row) if row else self.memories.project.root
        known = row.known if isinstance(row, ProjectRow) else None
        if known and known.state == registry.GONE:
            forget = self.board.keymap.shown("delete")
            raise LearnboardError(f"{from_home(root)} is gone. Press {forget} to forget it.")
        moved_to = known.moved_to if known else ""
        workspace = await self.board.switch_to(moved_to or root, tab)
        if moved_to:
            registry.remember(Project(moved_to))
            registry.forget(root)
        return workspace

    async def do_open(self) -> None:
        row = self.table.selected
        if isinstance(row, PeriodRow):
            await super().do_open()
        elif isinstance(row, AgentRow) and row.session:
            workspace = await self.open_project(self.place)
            await workspace.open_session(row.id, at=time.time())
        else:
            await self.open_project()

    async def do_live(self) -> None:
        """Follow the selected agent, or else the most urgent."""
        agents = [row for row in self.table.rows if isinstance(row, AgentRow) and row.state != "ended"]
        if agents and not isinstance(self.table.selected, AgentRow):
            self.table.select(self.key(agents[0]))
        if isinstance(self.table.selected, AgentRow):
            await self.do_open()
        else:
            self.board.flash("No session is running.")

    async def do_hand_over(self) -> None:
        from learnboard_tui.ui.dialogs.clients import offer_handoff

        if isinstance(row := self.selected, AgentRow) and row.session:
            await offer_handoff(self.board, row.session)

    async def do_reflect(self) -> None:
        from learnboard_tui.ui.dialogs.clients import offer_reflection

        await offer_reflection(await self.open_project(self.place))

    async def do_review(self) -> None:
        await (await self.open_project("suggestions")).jump_to("waiting", "")

    async def do_delete(self) -> None:
        """Forget the project. It asks nothing, since only the row goes, and undo brings that back."""
        root = _root_of(self.selected)

        def list_again() -> None:
            if self._all:
                self._all.look_again()
                self._all.measure()
            self.stale = True

        def forget() -> Done:
            registry.forget(root)
            list_again()
            return Done(f"Forgot {registry.name_of(root)}; its files stay.")

        def restore(_: Done) -> None:
            registry.restore(root)
            list_again()

        await self.board.changes.make(forget, restore)

    def _make_rows(self) -> ProjectRows:
        from learnboard_tui.ui.state.project_rows import ProjectRows

        app = self.board.app
        app.project_rows = app.project_rows or ProjectRows(app.home, app.lookout)
        return app.project_rows

    async def _count_reviews(self, every: ProjectRows) -> None:
        """Count what waits for review, one project at a time, each with a rest before its next turn."""
        rested: dict[str, float] = {}
        await asyncio.sleep(POLL_SECONDS)
        while self.board.app.counts_review:
            for project in await asyncio.to_thread(every.uncounted):
                if time.monotonic() > rested.get(project.root, 0):
                    await count_apart(project)
                    cost = await asyncio.to_thread(every.counted, project)
                    rested[project.root] = time.monotonic() + REST_FOR_WORK * cost
            await asyncio.sleep(RECOUNT_SECONDS)

    def _place_name(self, row: Row) -> Text:
        if isinstance(row, PeriodRow):
            return stacked(Text(self._period(row)))
        name = registry.name_of(row.root)
        if isinstance(row, AgentRow):
            return stacked(plain(name), plain(row.client, "muted"))
        shown = plain(name, "heading" if row.root == self.board.root else "bold")
        if name in self._namesakes:
            return stacked(shown, plain(f"in {os.path.basename(os.path.dirname(row.root))}", "muted"))
        return stacked(shown)

    def _period(self, row: PeriodRow) -> str:
        return week_name(row.first_day) if self.view == _WEEKS else short_day(row.first_day)


def _root_of(row: Row) -> str:
    """The root of a row's project; for a day, of the project that used the most."""
    return row.projects[0][0] if isinstance(row, PeriodRow) else row.root


def _age(row: Row) -> Text:
    return Text() if isinstance(row, PeriodRow) else age_cell(row.time)
