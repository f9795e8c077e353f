"""Keeps the count of what waits for review up to date, without the board's paying for it."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from contextvars import Context
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from learnboard_tui.project import Project
    from learnboard_tui.ui.state.project_state import ProjectState

SOURCES = ("config", "notebook", "loop", "rules", "facts")
REST_FOR_WORK = 10
"""A stream of writes must not keep a core busy with counting."""
_RECHECK_SECONDS = 600


class ReviewCounter:
    """One project's count, for the footer."""

    def __init__(self, memories: ProjectState, changed: Callable[[bool], None]) -> None:
        """`changed` is told whether the new count is news, which the one from the last launch is not."""
        self._memories = memories
        self._changed = changed
        self._doubted = asyncio.Event()
        self.count = 0

    def doubt(self) -> None:
        self._doubted.set()

    async def follow(self) -> None:
        from learnboard_tui.loop.decisions.review_count import last_tally

        project = self._memories.project

        def current() -> tuple[int, float] | None:
            tally = last_tally(project)
            return (tally.items, tally.cost) if tally and tally.holds(self._memories.facts_version) else None

        last = await asyncio.to_thread(last_tally, project)
        self._show(last.items if last else 0, is_news=False)
        while True:
            self._doubted.clear()
            found = await asyncio.to_thread(current)
            if counted := found is None:
                await count_apart(project)
                found = await asyncio.to_thread(current)
            if found:
                self._show(found[0], is_news=True)
            if counted:
                await asyncio.sleep(REST_FOR_WORK * (found[1] if found else 0.5))
            # A cancelled timer stays queued with its context, and this one would hold the whole project.
            timer = asyncio.get_running_loop().call_later(_RECHECK_SECONDS, self.doubt, context=Context())
            try:
                await self._doubted.wait()
            finally:
                timer.cancel()

    def _show(self, count: int, *, is_news: bool) -> None:
        if count != self.count:
            self.count = count
            self._changed(is_news)


async def count_apart(project: Project) -> None:
    """Have a child process renew the project's tally. If it fails, the Suggestions tab names the cause."""
    from learnboard_tui.loop.decisions.review_count import count_again
    from learnboard_tui.ui.live.child import call_in_child

    stopping = threading.Event()
    try:
        await asyncio.to_thread(call_in_child, count_again, project, stopping=stopping)
    finally:
        stopping.set()
