"""All that a pane or a dialog sees of the board."""

from __future__ import annotations

import asyncio
import os
import threading
import weakref
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from rich.text import Text
from textual.notifications import SeverityLevel
from textual.widget import Widget
from textual.worker import Worker

from learnboard_tui.basics.text import one_line
from learnboard_tui.errors import LearnboardError
from learnboard_tui.ui.keymap import Keymap
from learnboard_tui.ui.live.review_counter import ReviewCounter
from learnboard_tui.ui.state.attention import Attention
from learnboard_tui.ui.state.project_state import ProjectState
from learnboard_tui.ui.state.undo_stack import Changes, UndoSteps
from learnboard_tui.ui.text.prose import Paragraph, inline, plain
from learnboard_tui.ui.widgets.line import hint
from learnboard_tui.ui.window import Window, Work

if TYPE_CHECKING:
    from learnboard_tui.ui.dialogs.base import Dialog

T = TypeVar("T")
Switch = Callable[[str, str], Awaitable["Host"]]
"""Opens the project at a root: on a tab, or if that is empty where it was left."""


class Host:
    """One project's state, undo stack and background work. `Workspace` adds the panes.

    A pane knows only its own host, so what it still does after a switch of project stays there.
    """

    root: str
    """As the registry knows it. It is empty outside any project, where there is only Now."""
    pane_name: str
    attention: Attention
    review: ReviewCounter

    def __init__(self, app: Window, memories: ProjectState, steps: UndoSteps, switch_to: Switch) -> None:
        self.app = app
        self.memories = memories
        self.switch_to = switch_to
        self.keymap = Keymap(memories.project.settings.keys)
        self.changes = Changes(self, steps)
        self.closed = False
        self._workers: weakref.WeakSet[Worker[None]] = weakref.WeakSet()

    @property
    def pane(self) -> Widget:
        raise NotImplementedError

    async def update(self, *topics: str) -> None:
        """Read those memories anew, and return when what changed is shown."""
        raise NotImplementedError

    async def show_pane(self, name: str) -> None:
        raise NotImplementedError

    async def jump_to(self, kind: str, entry_id: str) -> None:
        raise NotImplementedError

    async def open_session(self, session: str, *, step: int = 0, at: float = 0) -> None:
        """Show a session's timeline, at a step that a search found or at a time."""
        raise NotImplementedError

    def spawn(self, work: Work, *, replacing: str = "") -> Worker[None]:
        async def unless_closed() -> None:
            if not self.closed:
                await work()

        worker = self.app.spawn(unless_closed, replacing=replacing)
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
        """Run an action in its turn among the keys."""
        if not self.closed:
            self.app.call_later(self.app.guarded, partial(self.app.do, action))

    async def open(self, dialog: Dialog) -> None:
        await self.app.open(dialog)

    async def confirm(self, question: str, text: Sequence[Paragraph], verb: str, agreed: Work) -> None:
        from learnboard_tui.ui.dialogs.base import Confirm

        await self.open(Confirm(question, text, verb, agreed))

    def edit_file(self, path: str, line: int = 0) -> None:
        """Give the terminal to the user's editor. At a `line`, the file must be there."""
        from learnboard_tui.ui.system.editor import edit_file

        project = self.memories.project
        if line and not (os.path.isabs(path) and os.path.isfile(path)):
            raise LearnboardError(f"{path.removeprefix(project.root + os.sep)} is no longer there.")
        if status := edit_file(self.app, project.settings.editor, path, line=line):
            self.flash(f"The editor exited with {status}.")

    def flash(self, message: str, *, undoable: bool = False) -> None:
        undo = hint(self.keymap.shown("undo"), "undo", "undo") if undoable else ""
        if not self.closed:
            self.app.flash(Text.assemble(plain(message, "good" if undoable else ""), "  ", undo))

    def alert(self, at: float, title: str, subject: str, root: str) -> None:
        self.app.alert(at, title, subject, root, self.memories.project.settings.alert)

    def toast(self, message: str, *, title: str = "", severity: SeverityLevel = "information") -> None:
        if not self.closed:
            self.app.toast(message, title=title, severity=severity)

    def advice(self, action: str, effect: str) -> Text:
        return hint(self.keymap.shown(action), effect)

    def copy(self, text: str) -> None:
        from learnboard_tui.ui.system.clipboard import copy_natively

        self.app.copy_to_clipboard(text)
        if not self.app.is_headless:
            self.app.run_worker(partial(copy_natively, text), thread=True)
        self.flash(f"Copied: {one_line(text, 60)}")

    def setup_advice(self) -> Text:
        """What to do next, where a list waits for an agent's work."""
        memories = self.memories
        if not memories.has_read("hook", "sessions"):
            return Text()
        if memories.last_fired is not None:
            return Text("Your agent is connected.", "muted")
        if not any(map(os.path.exists, memories.project.config_files)):
            return inline("`learnboard init` connects your agent.", "muted")
        if memories.history.by_id:
            return inline("`learnboard doctor` checks that your agent is connected.", "muted")
        return inline("Start your agent; `learnboard doctor` checks the setup.", "muted")

    def reflection_advice(self) -> list[Text]:
        """The offer to reflect, if any prompt is new."""
        if (backlog := self.memories.backlog) and backlog.prompts:
            return [self.advice("reflect", f"has your agent find what you keep saying, in {backlog}")]
        return []
