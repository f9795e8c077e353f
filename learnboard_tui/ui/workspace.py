"""One project on the board: its panes, and going from one to another."""

from __future__ import annotations

import asyncio
import os
from functools import partial

from learnboard_tui.ui.host import Host, Switch
from learnboard_tui.ui.keymap import Keymap
from learnboard_tui.ui.live.reloader import Reloader
from learnboard_tui.ui.live.review_counter import SOURCES, ReviewCounter
from learnboard_tui.ui.panes.base import Pane
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.panes.registry import HOME_OF, PLACES, TABS, VIEW_OF, build_pane
from learnboard_tui.ui.state.attention import Attention, Bookmark, read_bookmark, write_bookmark
from learnboard_tui.ui.state.project_state import ProjectState
from learnboard_tui.ui.state.undo_stack import UndoSteps
from learnboard_tui.ui.window import Window

_NOTEBOOK_TABS = ("lessons", "tools", "suggestions")
_UNAVAILABLE = {
    "facts": "Facts are unavailable",
    "ledger": "The ledger is unavailable",
    "rules": "The rules are unavailable",
    "pitfalls": "Pitfalls are unavailable",
    "sessions": "Sessions are unavailable",
    "hook": "The hook's log is unavailable",
}


class Workspace(Host):
    """A project's panes, with the reloader that keeps them up to date. Only one is open at a time."""

    def __init__(
        self, app: Window, memories: ProjectState, steps: UndoSteps, switch_to: Switch, tab: str | None
    ) -> None:
        """It opens on `tab`, or if that is empty on the one last used. None is for outside any project."""
        project = memories.project
        super().__init__(app, memories, steps, switch_to)
        self.root = "" if tab is None else project.main_root
        self._bookmark = read_bookmark(project)
        last_tab, seen_until = self._bookmark or ("", app.opened_at)
        # Whoever names a file wants to see that file.
        is_named = project.settings.file and project.settings.sources["file"] == "flag"
        usable = _NOTEBOOK_TABS if is_named else PLACES
        usual_tab = last_tab if last_tab in usable else "lessons"
        self.last_tab = tab if tab and tab in PLACES else usual_tab
        self.pane_name = "projects" if tab is None else tab or self.last_tab
        self.panes: dict[str, Pane] = {}
        self.attention = Attention(memories, seen_until)
        self.review = ReviewCounter(memories, self._review_counted)
        self.reloader = Reloader(self, self.panes, self._changed)
        self._came_from: dict[str, str] = {}
        """Where going back leads, from the panes outside the tabs."""
        self._advice: object = None

    @property
    def pane(self) -> Pane:
        return self.panes[self.pane_name]

    @property
    def open_tab(self) -> str:
        return "sessions" if self.pane_name == "timeline" else VIEW_OF.get(self.pane_name, self.pane_name)

    @property
    def position(self) -> tuple[str, str]:
        """The last tab, and the key of its selected row."""
        pane = self.panes.get(self.last_tab)
        if isinstance(pane, ListPane) and pane.table.rows:
            return self.last_tab, pane.key(pane.selected)
        return self.last_tab, ""

    def build(self) -> None:
        """Make the first pane."""
        self.panes[self.pane_name] = build_pane(self.pane_name, self)

    async def start_on_now_if_empty(self) -> None:
        """Before the first frame: an empty notebook is nothing to open on."""
        snapshot = self.memories.snapshot
        is_empty = not (
            snapshot.lessons or snapshot.suggestions or snapshot.requests or snapshot.observations
        )
        if self.memories.has_read("notebook") and is_empty and not snapshot.problem:
            self.pane_name = "projects"
            self.panes.clear()
            self.build()
            await self.reloader.load()

    def start(self) -> None:
        """Begin all that can wait until the first frame is drawn."""

        async def follow() -> None:
            await self.reloader.watch()
            await asyncio.to_thread(self.memories.register)
            self._keep_place()
            if self.app.counts_review:
                self.spawn(self.review.follow)
            self.spawn(partial(self.detached, self.memories.remask))
            await self.reloader.poll_server()

        self._follow_pane()
        if self.root:
            self.spawn(follow)

    async def close(self) -> None:
        """Take the panes off the screen, and end their work."""
        self._keep_place()
        self.closed = True
        for worker in list(self._workers):
            worker.cancel()
        for pane in self.panes.values():
            if pane.is_attached and self.app.is_running:
                await pane.remove()

    def problems(self) -> list[str]:
        """What cannot be used, and why."""
        memories, project = self.memories, self.memories.project
        if not self.root:
            return [*project.settings.problems, *self.pane.problems(), *self.keymap.problems]
        if not os.path.isdir(project.root):
            key = self.keymap.shown("projects")
            return [f"{project.root} has moved or gone. Press {key} for your projects."]
        found = [
            memories.snapshot.problem,
            memories.lost_hooks,
            *(f"{_UNAVAILABLE.get(topic, topic)}: {why}" for topic, why in [*memories.unavailable.items()]),
            *project.settings.problems,
            *memories.rule_problems,
            *dict.fromkeys([*memories.history.problems, *self.pane.problems()]),
            *self.keymap.problems,
        ]
        return [problem.replace(os.path.join(project.root, ""), "") for problem in found]

    async def update(self, *topics: str) -> None:
        await self.reloader.update(*topics)

    async def jump_to(self, kind: str, entry_id: str) -> None:
        await self.show_pane(HOME_OF[kind])
        await self.pane.reveal(f"{kind}:{entry_id}")

    async def open_session(self, session: str, *, step: int = 0, at: float = 0) -> None:
        found, position = await asyncio.to_thread(self.memories.history.locate, session, step, at)
        await self.update("sessions")
        if self.pane_name != "timeline":
            self._came_from["timeline"] = self.pane_name
        await (await self._built("timeline")).enter(found, position)
        await self.show_pane("timeline")

    def _changed(self, topic: str) -> None:
        if topic == "config":
            self.keymap = Keymap(self.memories.project.settings.keys)
        if topic in ("config", "hook", "sessions", "backlog"):
            advice = self.setup_advice().plain, self.memories.history.learning, self.memories.backlog
            if self._advice != advice:
                self._advice = advice
                for name, pane in self.panes.items():
                    pane.stale |= name == "pitfalls" or (isinstance(pane, ListPane) and not pane.rows)
        if topic in SOURCES:
            self.review.doubt()
        self.attention.note_change(topic, is_news=self.reloader.ready.is_set())
        if topic in ("ledger", "rules") and (denials := self.attention.take_denials()):
            self.alert(denials[-1].time, denials[-1].title, denials[-1].subject, self.root)
        for pitfall in self.attention.take_pitfalls() if topic == "pitfalls" else ():
            # In a dialog, that key would be typed.
            jump = "" if self.app.in_dialog else f" Press {self.keymap.shown('pitfalls')} to see it."
            self.toast(pitfall.text + jump, title="A pitfall was noticed", severity="warning")

    def asks_changed(self) -> None:
        if now := self.panes.get("projects"):
            now.stale = True
        self.spawn(self.update)
        if self.reloader.ready.is_set():
            self.spawn(partial(self.update, "sessions"))

    def _review_counted(self, is_news: bool) -> None:
        if is_news:
            self.attention.panes.add("suggestions")
        if isinstance(pane := self.panes.get("lessons"), ListPane) and not pane.rows:
            self.spawn(pane.annotate)
        self.app.refresh_bars()

    # Going from pane to pane.

    async def show_pane(self, name: str) -> None:
        await self._built(name)
        self.pane_name = name
        self.last_tab = name if name in PLACES else self.last_tab
        self.bring_to_front()
        # The header and the keys must not wait for a pane that is slow to read.
        self.app.refresh_bars()
        await self.reloader.show_pane()
        self._follow_pane()
        self._keep_place()

    async def leave_pane(self) -> None:
        """Return to the project's pane that led to this one."""
        await self.show_pane(self._came_from.get(self.pane_name, self.last_tab))

    async def toggle_pane(self, name: str) -> None:
        """Show that pane. If it is outside the tabs and already in view, close it."""
        previous = self.pane
        if name != self.pane_name:
            self._came_from[name] = self.pane_name if self.pane_name in TABS else self.last_tab
            await self.show_pane(name)
        elif name not in PLACES:
            await self.leave_pane()
        if self.pane_name == "file" and (key := previous.notebook_key()):
            await self.pane.reveal(key)

    async def back(self) -> bool:
        """Leave one layer. False if there was none."""
        if await self.pane.back():
            return True
        if self.pane_name in (*TABS, *PLACES):
            return False
        await self.leave_pane()
        return True

    async def show_denial(self, entry: tuple[str, str] | None) -> None:
        """Show the `entry` that explains a denial; by default that of the latest."""
        if entry := entry or await asyncio.to_thread(self.memories.latest_denial):
            await self.update("ledger", "rules")
            self.attention.see(*entry)
            await self.jump_to(*entry)
        else:
            self.flash("Nothing has been denied yet.")

    def see_denials(self) -> None:
        self.attention.see()
        self._keep_place()

    async def mount(self, pane: Pane) -> None:
        """Put a pane between the bars, hidden."""
        pane.display = False
        await self.app.screen_stack[0].mount(pane, before="#strip")

    def bring_to_front(self) -> None:
        for pane in self.app.screen_stack[0].query_children(Pane):
            pane.display = pane is self.pane
        self.pane.take_focus()

    async def _built(self, name: str) -> Pane:
        if name not in self.panes:
            pane = build_pane(name, self)
            await self.mount(pane)
            self.panes[name] = pane
        return self.panes[name]

    def _follow_pane(self) -> None:
        if not self.closed:
            self.spawn(self.pane.follow, replacing="follow")

    def _keep_place(self) -> None:
        """Write the bookmark. It is done at each move, since a terminal that is closed gives no time."""
        bookmark = Bookmark(self.last_tab, self.attention.seen_until)
        if self.root and bookmark != self._bookmark:
            self._bookmark = bookmark
            write_bookmark(self.memories.project, bookmark)
