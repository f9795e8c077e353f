"""What a project's workspace and the overview have in common."""

from __future__ import annotations

import asyncio
import threading
import weakref
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, TypeVar

from learnboard_tui.errors import LearnboardError
from learnboard_tui.ui.keymap import Keymap
from learnboard_tui.ui.state.undo_stack import Changes, UndoSteps
from learnboard_tui.ui.widgets.line import hint

if TYPE_CHECKING:
    from rich.text import Text
    from textual.notifications import SeverityLevel
    from textual.worker import Worker

    from learnboard_tui.ui.dialogs.base import Dialog
    from learnboard_tui.ui.frame.window import Window
    from learnboard_tui.ui.panes.base import Pane
    from learnboard_tui.ui.state.project_state import ProjectState

T = TypeVar("T")

_UNAVAILABLE = {
    "facts": "Facts are unavailable",
    "ledger": "The ledger is unavailable",
    "rules": "The rules are unavailable",
    "pitfalls": "Pitfalls are unavailable",
    "sessions": "Sessions are unavailable",
    "hook": "The hook's log is unavailable",
}


class PaneHost:
    """Some panes, one of them on top, with their state, their undo stack and their background work.

    A pane knows only its host, so whatever it still does after a switch stays in its own project.
    """

    def __init__(self, window: Window, memories: ProjectState, steps: UndoSteps | None = None) -> None:
        self.window = window
        self.memories = memories
        self.keymap = Keymap(memories.project.settings.keys)
        self.changes = Changes(self, steps)
        self.panes: dict[str, Pane] = {}
        self.pane_name = ""
        self.closed = False
        self._workers: weakref.WeakSet[Worker[None]] = weakref.WeakSet()

    @property
    def pane(self) -> Pane:
        return self.panes[self.pane_name]

    @property
    def is_wide(self) -> bool:
        return self.window.is_wide

    def build(self) -> None:
        """Make the first pane."""
        raise NotImplementedError

    async def load(self) -> None:
        """Read that pane's rows."""
        raise NotImplementedError

    async def stop(self) -> None:
        """After `close`: end its threads."""
        raise NotImplementedError

    async def update(self, *topics: str) -> None:
        raise NotImplementedError

    def setup_advice(self) -> Text:
        raise NotImplementedError

    async def jump_to(self, kind: str, entry_id: str) -> None:
        raise LearnboardError("Open a project first.")

    async def open_session(self, session: str, *, step: int = 0, at: float = 0) -> None:
        raise LearnboardError("Open a project first.")

    def problems(self) -> list[str]:
        """What cannot be used, and why."""
        memories = self.memories
        return [
            *(f"{_UNAVAILABLE.get(topic, topic)}: {why}" for topic, why in [*memories.unavailable.items()]),
            *memories.project.settings.problems,
            *memories.rule_problems,
            *memories.history.problems,
            *self.keymap.problems,
        ]

    async def close(self) -> None:
        """Take the panes off the screen, and end their work."""
        self.closed = True
        for worker in list(self._workers):
            worker.cancel()
        for pane in self.panes.values():
            if pane.is_attached and self.window.is_running:
                await pane.remove()

    def spawn(self, work: Callable[[], Awaitable[object]], *, replacing: str = "") -> Worker[None]:
        async def unless_closed() -> None:
            if not self.closed:
                await work()

        worker = self.window.spawn(unless_closed, replacing=replacing)
        self._workers.add(worker)
        return worker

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

    def request(self, action: str) -> None:
        if not self.closed:
            self.window.request(action)

    async def open(self, dialog: Dialog) -> None:
        await self.window.open(dialog)

    def refresh_bars(self) -> None:
        self.window.refresh_bars()

    def flash(self, message: str, *, undoable: bool = False) -> None:
        if not self.closed:
            self.window.flash(message, undoable=undoable)

    def toast(self, message: str, *, title: str = "", severity: SeverityLevel = "information") -> None:
        if not self.closed:
            self.window.toast(message, title=title, severity=severity)

    def advice(self, action: str, effect: str) -> Text:
        return hint(self.keymap.shown(action), effect)

    def copy(self, text: str) -> None:
        self.window.copy(text)
