"""One project on the board: its state, its watcher, its undo stack and its panes."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from rich.text import Text

from learnboard_tui.ui.keymap import Keymap
from learnboard_tui.ui.live.reloader import Live
from learnboard_tui.ui.live.review_counter import SOURCES, ReviewCounter
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.panes.registry import HOME_OF, TABS, build_pane
from learnboard_tui.ui.state.attention import Attention
from learnboard_tui.ui.state.bookmark import Bookmark, read_bookmark, write_bookmark
from learnboard_tui.ui.state.pane_host import PaneHost
from learnboard_tui.ui.state.project_state import ProjectState
from learnboard_tui.ui.text.prose import inline

if TYPE_CHECKING:
    from learnboard_tui.notebook.model import Snapshot
    from learnboard_tui.ui.frame.window import Window
    from learnboard_tui.ui.panes.base import Pane
    from learnboard_tui.ui.state.undo_stack import UndoSteps

_NOTEBOOK_TABS = ("lessons", "tools", "suggestions")


class Workspace(PaneHost):
    """The host of one project's panes. Only one is open at a time; `close` leaves nothing running."""

    def __init__(
        self, window: Window, memories: ProjectState, steps: UndoSteps, tab: str, since: float
    ) -> None:
        """It opens on `tab`, or else on the one last used. The first time, denials before `since` are old."""
        super().__init__(window, memories, steps)
        project = memories.project
        self._bookmark = read_bookmark(project)
        last_tab, seen_until = self._bookmark or ("", since)
        # Whoever names a file wants to see that file.
        usable = (
            _NOTEBOOK_TABS if project.settings.file and project.settings.sources["file"] == "flag" else TABS
        )
        self.pane_name = tab or (last_tab if last_tab in usable else "lessons")
        self.last_tab = self._before_timeline = self.pane_name
        self.attention = Attention(self.memories, seen_until)
        self.review = ReviewCounter(self.memories, window.refresh_bars)
        self.live = Live(self)
        self._advice = "", False

    @property
    def open_tab(self) -> str:
        return "sessions" if self.pane_name == "timeline" else self.pane_name

    @property
    def selected_key(self) -> str:
        pane = self.pane
        return pane.key(pane.selected) if isinstance(pane, ListPane) and pane.table.rows else ""

    def build(self) -> None:
        self.panes[self.pane_name] = build_pane(self.pane_name, self)

    async def load(self) -> None:
        await self.live.load()

    def start(self, when_ready: Callable[[], object] | None, *, counts_review: bool) -> None:
        """All that can wait until the first frame is drawn."""

        async def follow() -> None:
            await self.live.watch()
            await asyncio.to_thread(self.memories.register)
            self._keep_place()
            if when_ready:
                when_ready()
            if counts_review:
                self.spawn(self.review.follow)
            await self.live.poll_server()

        self.spawn(follow)

    async def close(self) -> None:
        self._keep_place()
        await super().close()

    async def stop(self) -> None:
        await self.live.stop()

    def problems(self) -> list[str]:
        root = self.memories.project.root
        if not os.path.isdir(root):
            return [f"{root} has moved or gone. Press {self.keymap.shown('projects')} for your projects."]
        found = [self.memories.snapshot.problem, *super().problems()]
        return [problem.replace(os.path.join(root, ""), "") for problem in found]

    # For panes.

    async def update(self, *topics: str) -> None:
        await self.live.update(*topics)

    async def jump_to(self, kind: str, entry_id: str) -> None:
        await self.show_pane(HOME_OF[kind])
        await self.pane.reveal(f"{kind}:{entry_id}")

    async def open_session(self, session: str, *, step: int = 0, at: float = 0) -> None:
        """Its timeline, at a step that a search found or at a time."""
        found, position = await asyncio.to_thread(self.memories.history.locate, session, step, at)
        await self.update("sessions")
        if self.pane_name != "timeline":
            self._before_timeline = self.pane_name
        await (await self._built("timeline")).enter(found, position)
        await self.show_pane("timeline")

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
            return inline("No hook has run here yet; `learnboard doctor` says why.", "muted")
        return inline("Start your agent; `learnboard doctor` checks the setup.", "muted")

    # For the reloader.

    def changed(self, topic: str, before: Snapshot) -> None:
        if topic == "config":
            self.keymap = Keymap(self.memories.project.settings.keys)
        if topic in ("config", "hook", "sessions"):
            advice = self.setup_advice().plain, self.memories.history.learning
            if self._advice != advice:
                self._advice = advice
                for name, pane in self.panes.items():
                    pane.stale |= name == "pitfalls" or (isinstance(pane, ListPane) and not pane.rows)
        if topic in SOURCES:
            self.review.doubt()
        if self.live.ready.is_set():
            self.attention.note_change(topic, before)
        if topic in ("ledger", "rules") and (denials := self.attention.take_denials()):
            self.window.alert(denials[-1], self.memories.project.main_root)
        for pitfall in self.attention.take_pitfalls() if topic == "pitfalls" else ():
            # In a dialog, that key would be typed.
            jump = f" Press {self.keymap.shown('pitfalls')} to see it." * (len(self.window.screen_stack) == 1)
            self.toast(pitfall.text + jump, title="A pitfall was noticed", severity="warning")

    def reloaded(self, name: str) -> None:
        if name == "review" and isinstance(pane := self.panes[name], ListPane):
            self.review.count = len(pane.rows)

    # Going from pane to pane.

    async def show_pane(self, name: str) -> None:
        await self._built(name)
        self.pane_name = name
        self.last_tab = name if name in TABS else self.last_tab
        self.window.reveal_front()
        # The header and the keys must not wait for a pane that is slow to read.
        self.refresh_bars()
        await self.live.show_pane()
        self._keep_place()

    async def toggle_pane(self, name: str) -> None:
        """The key that opened a pane outside the tabs also closes it."""
        previous = self.pane
        await self.show_pane(self.last_tab if name == self.pane_name else name)
        if self.pane_name == "file" and (key := previous.notebook_key()):
            await self.pane.reveal(key)

    async def back(self) -> bool:
        """Leave one layer. False if there was none."""
        if await self.pane.back():
            return True
        if inside := self.pane_name not in TABS:
            await self.show_pane(self._before_timeline if self.pane_name == "timeline" else self.last_tab)
        return inside

    async def do_next_tab(self) -> None:
        await self._step_tab(1)

    async def do_previous_tab(self) -> None:
        await self._step_tab(-1)

    async def show_denial(self, entry: tuple[str, str] | None) -> None:
        """`entry` explains it; by default the latest."""
        if entry := entry or await asyncio.to_thread(self.memories.latest_denial):
            await self.update("ledger", "rules")
            self.attention.see(*entry)
            await self.jump_to(*entry)
        else:
            self.flash("Nothing has been denied yet.")

    def see_denials(self) -> None:
        self.attention.see()
        self._keep_place()

    async def do_live(self) -> None:
        if (latest := self.memories.history.latest) and latest[0].running:
            await self.open_session(latest[0].id)
        else:
            self.flash("No session is running.")

    async def _step_tab(self, step: int) -> None:
        names = list(TABS)
        await self.show_pane(names[(names.index(self.last_tab) + step) % len(names)])

    async def _built(self, name: str) -> Pane:
        if name not in self.panes:
            pane = build_pane(name, self)
            await self.window.mount_pane(pane)
            self.panes[name] = pane
        return self.panes[name]

    def _keep_place(self) -> None:
        """At each move, since a terminal that is closed gives no time for it."""
        if (bookmark := Bookmark(self.last_tab, self.attention.seen_until)) != self._bookmark:
            self._bookmark = bookmark
            write_bookmark(self.memories.project, bookmark)
