"""Keeping the board in step with its files."""

from __future__ import annotations

import asyncio
import contextlib
import threading
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from learnboard_tui.ui.host import Host
from learnboard_tui.ui.state.project_state import TOPICS

if TYPE_CHECKING:
    from learnboard_tui.ui.live.follower import Follower
    from learnboard_tui.ui.live.watcher import FileWatcher
    from learnboard_tui.ui.panes.base import Pane


FIRST_FRAME_WAIT = 0.5
_SERVER_POLL_SECONDS = 2
# Settings can name another notebook, or other headings in it, or turn history off.
_FOLLOWED_BY = {
    "config": ("notebook", "sessions", "backlog"),
    "sessions": ("backlog", "hook"),
    "loop": ("backlog",),
}


class _Coalesced:
    """A job that many may ask for at once: all who ask during one run are served by the next."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._asked = self._served = 0

    async def run(self, job: Callable[[], Awaitable[None]]) -> None:
        self._asked += 1
        ticket = self._asked
        async with self._lock:
            if self._served < ticket:
                self._served = self._asked
                await job()


class Reloader:
    """Reads a memory again when its files change, and redraws what shows it."""

    def __init__(self, board: Host, panes: dict[str, Pane], changed: Callable[[str], None]) -> None:
        self._board = board
        self._panes = panes
        self._changed = changed
        self._jobs: defaultdict[str, _Coalesced] = defaultdict(_Coalesced)
        self._watcher: FileWatcher | None = None
        self.follower: Follower | None = None
        self._annotated: set[str] = set()
        self.ready = asyncio.Event()
        """Set once every memory has been read and is being watched."""

    async def load(self) -> None:
        """Read the first pane's rows. The first frame waits a moment for them, so that it is drawn once."""
        board = self._board
        shown = ("notebook", *self._panes[board.pane_name].TOPICS) if board.root else ()
        first = board.spawn(partial(self.update, *(topic for topic in TOPICS if topic in shown)))
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(asyncio.shield(first.wait()), FIRST_FRAME_WAIT)

    async def watch(self) -> None:
        """Open the other memories, and follow them all. It comes after the first frame."""
        from learnboard_tui.ui.live.follower import Follower
        from learnboard_tui.ui.live.watcher import FileWatcher

        memories, loop = self._board.memories, asyncio.get_running_loop()

        def changed(topic: str) -> None:
            # A thread that was busy may outlive the board.
            with contextlib.suppress(RuntimeError):
                loop.call_soon_threadsafe(self._update_later, topic)

        self._watcher = await asyncio.to_thread(FileWatcher, memories.watched_files, changed)
        self._watcher.start()
        await self.update(*(topic for topic in TOPICS if topic != "facts"))
        self.follower = Follower(memories.history, partial(changed, "sessions"))
        self.follower.start()
        await self.update("facts")
        self.ready.set()
        self._annotate_later()

    async def poll_server(self) -> None:
        """Follow facts that are on a server, and so have no file to watch."""
        while self._board.memories.facts.is_remote:
            await asyncio.sleep(_SERVER_POLL_SECONDS)
            await self.update("facts")

    async def stop(self) -> None:
        await asyncio.gather(*(each.stop() for each in (self._watcher, self.follower) if each))
        # A query to a server that is unavailable must not hold up quitting.
        threading.Thread(target=self._board.memories.close, daemon=True).start()

    async def update(self, *topics: str) -> None:
        for topic in topics:
            await self._jobs[topic].run(partial(self._refresh, topic))
        await self.show_pane()

    async def show_pane(self) -> None:
        name = self._board.pane_name
        await self._jobs[f"pane {name}"].run(partial(self._reload_pane, name))
        self._board.app.refresh_bars()
        self._annotate_later()

    def _update_later(self, topic: str) -> None:
        if self._board.app.is_running:
            self._board.spawn(partial(self.update, topic, *_FOLLOWED_BY.get(topic, ())))

    async def _refresh(self, topic: str) -> None:
        board = self._board
        run = board.detached if topic == "facts" else asyncio.to_thread
        if await run(partial(board.memories.refresh, topic)):
            for pane in self._panes.values():
                pane.stale |= topic in pane.TOPICS
            if topic not in ("hook", "sessions", "backlog"):
                self._annotated.clear()
            self._changed(topic)

    def _annotate_later(self) -> None:
        board, name = self._board, self._board.pane_name
        if self.ready.is_set() and name not in self._annotated:
            self._annotated.add(name)
            annotate = partial(self._jobs[f"notes {name}"].run, self._panes[name].annotate)
            board.app.call_after_refresh(board.spawn, annotate)

    async def _reload_pane(self, name: str) -> None:
        board = self._board
        if (pane := self._panes[name]).stale and not board.closed:
            pane.stale = False
            await board.app.guarded(pane.reload)
