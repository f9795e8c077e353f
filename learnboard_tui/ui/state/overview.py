"""The host of the overview, which keeps every project's figures up to date while it is in view."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from learnboard_tui.ui.live.review_counter import REST_FOR_WORK, count_apart
from learnboard_tui.ui.panes.projects import ProjectsPane
from learnboard_tui.ui.state.overview_state import OverviewState
from learnboard_tui.ui.state.pane_host import PaneHost
from learnboard_tui.ui.text.prose import inline

if TYPE_CHECKING:
    from rich.text import Text

    from learnboard_tui.ui.frame.window import Window
    from learnboard_tui.ui.live.follower import Follower

POLL_SECONDS = 1.0
RECOUNT_SECONDS = 5.0


class OverviewHost(PaneHost):
    """It lists the projects at once, and fills in their figures behind that first frame."""

    def __init__(self, window: Window, state: OverviewState, *, counts_review: bool) -> None:
        super().__init__(window, state)
        self.state = state
        self.pane_name = "projects"
        self._counts_review = counts_review
        self._follower: Follower | None = None
        self._turn = asyncio.Lock()
        self._shown: object = None

    @property
    def list(self) -> ProjectsPane:
        assert isinstance(self.pane, ProjectsPane)
        return self.pane

    def build(self) -> None:
        self.panes["projects"] = ProjectsPane(self, self.state, self.window.switch_to)

    async def load(self) -> None:
        await self.update()

    def start(self) -> None:
        from learnboard_tui.ui.live.follower import Follower

        if not self.closed:
            self._follower = Follower(self.state.history, lambda: None)
            self._follower.start()
            self.spawn(self._follow)
            if self._counts_review:
                self.spawn(self._count_reviews)

    async def stop(self) -> None:
        if self._follower:
            await asyncio.to_thread(self._follower.stop)

    async def update(self, *topics: str) -> None:
        await self._read(self.state.list_projects)

    def setup_advice(self) -> Text:
        return inline("`learnboard init --user` connects your agents in every project.", "muted")

    async def _read(self, work: Callable[[], object]) -> object:
        async with self._turn:
            result = await asyncio.to_thread(work)
            history = self.state.history
            shown = self.state.rows, history.progress, history.generation > 0, history.problems
            if shown != self._shown and not self.closed:
                self._shown = shown
                await self.pane.reload()
                self.refresh_bars()
            return result

    async def _follow(self) -> None:
        while True:
            if not await self._read(self.state.measure):
                await asyncio.sleep(POLL_SECONDS)

    async def _count_reviews(self) -> None:
        """One project at a time, each with a rest before its next turn."""
        rested: dict[str, float] = {}
        await asyncio.sleep(POLL_SECONDS)
        while True:
            for project in await asyncio.to_thread(self.state.uncounted):
                if time.monotonic() > rested.get(project.root, 0):
                    await count_apart(project)
                    cost = await asyncio.to_thread(self.state.counted, project)
                    rested[project.root] = time.monotonic() + REST_FOR_WORK * cost
            await asyncio.sleep(RECOUNT_SECONDS)
