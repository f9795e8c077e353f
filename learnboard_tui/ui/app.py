"""The board: it routes keys to actions, and keeps the pane in view up to date."""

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
from learnboard_tui.ui.frame.routing import Router
from learnboard_tui.ui.frame.switcher import Switcher
from learnboard_tui.ui.keymap import command_key
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.widgets.line import Lines
from learnboard_tui.ui.window import WIDE, Window

if TYPE_CHECKING:
    from textual.driver import Driver

    from learnboard_tui.project import Project
    from learnboard_tui.ui.dialogs.base import Dialog
    from learnboard_tui.ui.workspace import Workspace

_OTHER_STYLES = os.path.join(shipped_dir("styles"), "panes.tcss")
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
        self._router = Router(self.switcher)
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
        await self.workspace.live.load()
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

    def on_lines_clicked(self, event: Lines.Clicked) -> None:
        self.workspace.request(event.action)

    def refresh_bars(self) -> None:
        self._bars.refresh()

    async def do(self, action: str) -> None:
        self._read_other_styles()
        self.put_away_messages()
        await self._router.do(action)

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
        await workspace.live.ready.wait()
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
