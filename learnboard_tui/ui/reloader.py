"""Keeping the board in step with its files."""

from __future__ import annotations

import asyncio
import contextlib
import gc
import threading
from collections import defaultdict
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, Protocol, TypeVar

from learnboard_tui.ui.follower import Follower
from learnboard_tui.ui.keymap import Keymap
from learnboard_tui.ui.project_state import TOPICS
from learnboard_tui.ui.watcher import Watcher

if TYPE_CHECKING:
    from learnboard_tui.ui.bars import Bars
    from learnboard_tui.ui.window import Window

    class _WindowWithBars(Window, Protocol):
        bars: Bars


T = TypeVar("T")

_FIRST_FRAME_WAIT = 0.5
_SERVER_POLL_SECONDS = 2
_CLOCK_SECONDS = 20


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


class Live:
    """The reloader, which reads a memory again when its files change and redraws what shows it."""

    def __init__(self, board: _WindowWithBars, when_ready: Callable[[], object] | None) -> None:
        self._board = board
        self._when_ready = when_ready
        self._jobs: defaultdict[str, _Coalesced] = defaultdict(_Coalesced)
        self._watcher: Watcher | None = None
        self.follower: Follower | None = None
        self._unannotated: set[str] = set()
        self.ready = asyncio.Event()
        """Set once every memory has been read and is being watched."""

    async def load(self) -> None:
        """The first frame waits a moment for its rows, so that it is drawn once."""
        first = self._board.spawn(partial(self.update, "notebook"))
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(asyncio.shield(first.wait()), _FIRST_FRAME_WAIT)

    async def watch(self) -> None:
        """Open the other memories, and follow them all. It comes after the first frame."""
        board, loop = self._board, asyncio.get_running_loop()
        if not gc.isenabled():
            # What start-up made lives on, so later collections need not walk it.
            gc.freeze()
            gc.enable()

        def changed(topic: str) -> None:
            loop.call_soon_threadsafe(self._update_later, topic)

        self._watcher = await asyncio.to_thread(Watcher, board.memories.watched_files, changed)
        self._watcher.start()
        board.set_interval(_CLOCK_SECONDS, board.bars.tick)
        await self.update(*(topic for topic in TOPICS if topic != "facts"))
        self.follower = Follower(board.memories.history, partial(changed, "sessions"))
        self.follower.start()
        await self.update("facts")
        self.ready.set()
        self._annotate_later()
        if self._when_ready:
            self._when_ready()
        while board.memories.facts.is_remote:
            await asyncio.sleep(_SERVER_POLL_SECONDS)
            await self.update("facts")

    async def stop(self) -> None:
        await asyncio.gather(
            *(asyncio.to_thread(each.stop) for each in (self._watcher, self.follower) if each)
        )
        # A query to a server that is unavailable must not hold up quitting.
        threading.Thread(target=self._board.memories.close, daemon=True).start()

    async def update(self, *topics: str) -> None:
        """Read those memories anew, and return when what changed is shown."""
        for topic in topics:
            await self._jobs[topic].run(partial(self._refresh, topic))
        await self.show_pane()

    async def show_pane(self) -> None:
        await self._jobs[f"pane {self._board.pane_name}"].run(self._reload_pane)
        self._board.bars.refresh()
        self._annotate_later()

    def detached(self, call: Callable[[], T]) -> Awaitable[T]:
        """Run what may wait on the network, on a thread that will not hold up quitting."""
        future: Future[T] = Future()

        def run() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(call())
                except Exception as error:
                    future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return asyncio.wrap_future(future)

    def _update_later(self, topic: str) -> None:
        if self._board.is_running:
            # Settings can name another notebook, or other headings in it, or turn history off.
            topics = (topic, "notebook", "sessions") if topic == "config" else (topic,)
            self._board.spawn(partial(self.update, *topics))

    async def _refresh(self, topic: str) -> None:
        board, memories = self._board, self._board.memories
        before = memories.snapshot
        run = self.detached if topic == "facts" else asyncio.to_thread
        if await run(partial(memories.refresh, topic)):
            for pane in board.panes.values():
                pane.stale |= topic in pane.TOPICS
            self._unannotated.update(board.panes if topic not in ("hook", "sessions") else ())
            if topic == "config":
                board.keymap = Keymap(memories.project.settings.keys)
            if self.ready.is_set():
                board.bars.note_change(topic, before)
        board.bars.announce()

    def _annotate_later(self) -> None:
        board = self._board
        if self.ready.is_set() and board.pane_name in self._unannotated:
            self._unannotated.discard(board.pane_name)
            annotate = partial(self._jobs[f"notes {board.pane_name}"].run, board.pane.annotate)
            board.call_after_refresh(board.spawn, annotate)

    async def _reload_pane(self) -> None:
        pane = self._board.pane
        if pane.stale:
            pane.stale = False
            await self._board.guarded(pane.reload)
