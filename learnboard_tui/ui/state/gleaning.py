"""What a pane gathers from the steps of the kept sessions, behind its first frame."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from itertools import chain, islice
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from learnboard_tui.sessions.records import Session
    from learnboard_tui.sessions.steps import Step
    from learnboard_tui.ui.state.history_state import HistoryState

Found = TypeVar("Found")

LATEST_SESSIONS = 500
_AT_ONCE = 50
_POLL_SECONDS = 1.0


class Gleaning(Generic[Found]):
    """What `find` makes of each of the latest sessions. A session is read again only when it has changed."""

    def __init__(self, history: HistoryState, find: Callable[[Session, list[Step]], Iterable[Found]]) -> None:
        self._history = history
        self._find = find
        self._found: dict[Session, list[Found]] = {}
        self.is_whole = False
        """Whether it has caught up with the sessions once."""

    def all(self) -> Iterable[Found]:
        return chain.from_iterable(self._found.values())

    @property
    def extent(self) -> str:
        """A remark for the status if older sessions are left out; else empty."""
        return f"latest {LATEST_SESSIONS} sessions" if len(self._history.by_id) > LATEST_SESSIONS else ""

    async def follow(self, changed: Callable[[], Awaitable[object]]) -> None:
        """Keep up until cancelled. The newest sessions are shown while older ones are still read."""
        history, shown = self._history, None
        while True:
            is_listed = history.generation > 0
            latest = list(islice(history.by_id.values(), LATEST_SESSIONS))
            found = {session: self._found[session] for session in latest if session in self._found}
            due = [session for session in latest if session not in found]
            if due:
                found |= await asyncio.to_thread(self._read, due[:_AT_ONCE])
            self._found, is_done = found, len(due) <= _AT_ONCE
            if due or shown != (len(found), is_listed):
                shown = len(found), is_listed
                await changed()
            if is_done and is_listed and not self.is_whole:
                # Only now, so that a cursor at the top has stayed there through the last rows.
                self.is_whole = True
                await changed()
            if is_done:
                await asyncio.sleep(_POLL_SECONDS)

    def _read(self, sessions: list[Session]) -> dict[Session, list[Found]]:
        return {each: list(self._find(each, self._history.sessions.kept_steps(each))) for each in sessions}
