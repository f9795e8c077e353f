"""The board: it lays out the screen, and turns keys into actions."""

from __future__ import annotations

import asyncio
import gc
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, cast

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen

from learnboard_tui.basics.folders import shipped_dir
from learnboard_tui.ui.frame.bars import Bars
from learnboard_tui.ui.frame.switcher import Switcher
from learnboard_tui.ui.keymap import ACTIONS, BOARD, MOVES, command_key
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.panes.registry import PANES, PLACES, TABS, VIEW_OF
from learnboard_tui.ui.widgets.line import LineBar
from learnboard_tui.ui.window import WIDE, Window

if TYPE_CHECKING:
    from textual.driver import Driver

    from learnboard_tui.project import Project
    from learnboard_tui.ui.dialogs.base import Dialog
    from learnboard_tui.ui.panes.now import NowPane
    from learnboard_tui.ui.workspace import Workspace

_OTHER_STYLES = os.path.join(shipped_dir("styles"), "panes.tcss")
_IN_A_PROJECT = set(PANES) - {"projects"}
_TAB_STEPS = {"next_tab": 1, "previous_tab": -1}
_CLOCK_SECONDS = 20
_TALL = 32
_KEYS_WHILE_SEARCHING = ("up", "down", "pageup", "pagedown", "escape", "ctrl+p", "ctrl+f", "f1")

Play = Callable[[Callable[[str], object]], object]
"""Starts the demo's script, and is given a function that shows a caption from any thread."""


class Board(Window, inherit_bindings=False):
    """The full-screen app: one pane in view, the bars around it, and the keys."""

    CSS_PATH = os.path.join(shipped_dir("styles"), "board.tcss")
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    HORIZONTAL_BREAKPOINTS = [(WIDE, "-wide")]
    VERTICAL_BREAKPOINTS = [(_TALL, "-tall")]

    def __init__(
        self,
        project: Project,
        *,
        use_model: bool = True,
        play: Play | None = None,
        outside: bool = False,
        now_if_empty: bool = False,
        counts_review: bool = True,
    ) -> None:
        super().__init__(project, counts_review=counts_review)
        self.switcher = Switcher(self, use_model=use_model, outside=outside)
        self._bars = Bars(self.switcher)
        self._play, self._now_if_empty = play, now_if_empty

    @property
    def workspace(self) -> Workspace:
        return self.switcher.workspace

    def get_driver_class(self) -> type[Driver]:
        if sys.platform == "win32" or os.environ.get("TEXTUAL_DRIVER"):
            return super().get_driver_class()
        from learnboard_tui.ui.system.terminal import TerminalDriver

        return TerminalDriver

    def get_default_screen(self) -> Screen[None]:
        """The main screen. It has its size's classes from the start, so that it is laid out once."""
        width, height = self.size
        wide = "-wide" if width >= WIDE else ""
        tall = "-tall" if height >= _TALL else ""
        return Screen(id="_default", classes=f"{wide} {tall}")

    async def on_load(self) -> None:
        if self.workspace.pane_name not in ("lessons", "projects"):
            self._read_other_styles()
        self.workspace.build()
        await self.workspace.reloader.load()
        if self._now_if_empty:
            await self.workspace.start_on_now_if_empty()

    def compose(self) -> ComposeResult:
        yield from self._bars.above
        yield self.workspace.pane
        yield from self._bars.below

    def on_mount(self) -> None:
        self.workspace.pane.take_focus()
        self.call_after_refresh(self._start)

    async def on_unmount(self) -> None:
        await self.switcher.stop()

    async def on_event(self, event: events.Event) -> None:
        """Keys are handled here, one after another, so each meets the state that the last one left."""
        if isinstance(event, events.Key | events.Paste):
            await self.guarded(partial(self._receive, event))
        else:
            await super().on_event(event)

    def on_line_bar_clicked(self, event: LineBar.Clicked) -> None:
        self.workspace.request(event.action)

    def refresh_bars(self) -> None:
        self._bars.refresh()

    async def do(self, action: str) -> None:
        """Carry out an action: through the pane in view, or through a `do_<action>` method here."""
        self._read_other_styles()
        self.put_away_messages()
        workspace = self.workspace
        if action in BOARD and workspace.pane.takes_over(action):
            await workspace.pane.perform(action)
        elif not workspace.root and action in _IN_A_PROJECT:
            await cast("NowPane", workspace.pane).open_project(action if action in PLACES else "")
            if action not in PLACES:
                await self.do(action)
        elif handler := getattr(self, f"do_{action}", None):
            await handler()
        elif action in PANES:
            await workspace.toggle_pane(action)
        elif action in _TAB_STEPS:
            tabs = list(TABS)
            here = workspace.open_tab if workspace.open_tab in TABS else workspace.last_tab
            here = VIEW_OF.get(here, here)
            await self.do(tabs[(tabs.index(here) + _TAB_STEPS[action]) % len(tabs)])
        elif action in MOVES:
            workspace.pane.move(action)
        elif action in workspace.pane.actions():
            await workspace.pane.perform(action)
        else:
            workspace.flash(f"“{ACTIONS[action].purpose}” does not apply here.")

    async def do_quit(self) -> None:
        self.exit()

    async def do_undo(self) -> None:
        await self.workspace.changes.undo()

    async def do_focus(self) -> None:
        self.screen_stack[0].focus_next()

    async def do_back(self) -> None:
        """Leave one layer. With none to leave, put away the denials."""
        self.clear_notifications()
        if not await self.workspace.back():
            await self.switcher.see_denials()

    async def do_live(self) -> None:
        workspace = self.workspace
        if (latest := workspace.memories.history.latest) and latest[0].running:
            await workspace.open_session(latest[0].id)
        else:
            workspace.flash("No session is running.")

    async def do_ledger(self) -> None:
        """Open the Ledger tab: on past sessions' edits, until a fix is recorded."""
        workspace = self.workspace
        memories = workspace.memories
        has_past = any(session.edits for session in memories.history.by_id.values())
        is_sound = not (memories.last_fault or "ledger" in memories.unavailable)
        is_bare = has_past and is_sound and not await asyncio.to_thread(memories.ledger.attempts, limit=1)
        await workspace.show_pane("past_edits" if is_bare else "ledger")

    async def do_review(self) -> None:
        await self.workspace.jump_to("waiting", self.workspace.pane.notebook_key())

    async def do_reflect(self) -> None:
        from learnboard_tui.ui.dialogs.clients import offer_reflection

        await offer_reflection(self.workspace)

    async def do_strip(self) -> None:
        self.screen_stack[0].query_one("#strip").toggle_class("-folded")

    async def do_denial(self) -> None:
        await self.switcher.show_denial()

    async def do_projects(self) -> None:
        await self.workspace.show_pane("projects")
        if self.asks:
            self.workspace.pane.move("top")

    async def do_next_project(self) -> None:
        await self.switcher.step(1)

    async def do_previous_project(self) -> None:
        await self.switcher.step(-1)

    async def do_help(self) -> None:
        from learnboard_tui.ui.dialogs.menus import help_dialog

        await self.open(help_dialog(self.workspace))

    async def do_theme(self) -> None:
        from learnboard_tui.ui.dialogs.menus import theme_picker

        await self.open(theme_picker(self.workspace))

    async def do_palette(self) -> None:
        from learnboard_tui.ui.dialogs.palette import Palette

        await self.open(Palette(self.workspace))

    async def do_search_projects(self) -> None:
        from learnboard_tui.ui.dialogs.palette import ProjectSearch

        self.switcher.require_real()
        await self.open(ProjectSearch(self.workspace))

    def _read_other_styles(self) -> None:
        if not self.stylesheet.has_source(_OTHER_STYLES):
            self.stylesheet.read(_OTHER_STYLES)
            self.stylesheet.parse()

    def _start(self) -> None:
        self._read_other_styles()
        if not gc.isenabled():
            # What start-up made lives on, so later collections need not walk it.
            gc.freeze()
            gc.enable()
        self.set_interval(_CLOCK_SECONDS, self._bars.tick)
        self.switcher.start()
        if self._play:
            self.spawn(partial(self._play_demo, self._play))

    async def _play_demo(self, play: Play) -> None:
        """Show the demo's captions. The first also puts the cursor on the new proposals."""
        workspace, captions = self.workspace, asyncio.Queue[str]()
        await workspace.reloader.ready.wait()
        loop = asyncio.get_running_loop()
        play(lambda caption: loop.call_soon_threadsafe(captions.put_nowait, caption))
        caption = await captions.get()
        if workspace.pane_name == "suggestions" and not self.in_dialog:
            await workspace.pane.reload()
            workspace.pane.move("top")
        while True:
            workspace.flash(caption)
            caption = await captions.get()

    async def _receive(self, event: events.Key | events.Paste) -> None:
        pane = self.workspace.pane
        key = command_key(event) if isinstance(event, events.Key) else ""
        if self.in_dialog:
            await cast("Dialog", self.screen).receive(event)
        elif not (isinstance(pane, ListPane) and pane.searching) or key in _KEYS_WHILE_SEARCHING:
            await self._press(key)
        elif key == "ctrl+c":
            await self._press("escape")
        elif key in ("enter", "tab"):
            await pane.finish_search()
        else:
            await pane.type_in_search(event)

    async def _press(self, key: str) -> None:
        if action := self.workspace.keymap.action(key):
            await self.do(action)
        elif key == "ctrl+z":
            self.action_suspend_process()
