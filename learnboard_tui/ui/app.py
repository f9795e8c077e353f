"""The board: it routes keys to actions, and keeps the pane in view up to date."""

from __future__ import annotations

import gc
import os
import sys
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, cast

from rich.theme import Theme as RichTheme
from textual import events
from textual.app import App, ComposeResult
from textual.notifications import SeverityLevel
from textual.screen import Screen

from learnboard_tui.basics.folders import shipped_dir
from learnboard_tui.basics.text import one_line
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.ui.frame.bars import Bars
from learnboard_tui.ui.frame.routing import Router
from learnboard_tui.ui.frame.switcher import Switcher
from learnboard_tui.ui.keymap import Keymap, command_key
from learnboard_tui.ui.panes.base import Pane
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.system.leftovers import release_drawings
from learnboard_tui.ui.text import themes
from learnboard_tui.ui.widgets.line import Lines

if TYPE_CHECKING:
    from textual.driver import Driver
    from textual.widget import Widget
    from textual.worker import Worker, WorkType

    from learnboard_tui.project import Project
    from learnboard_tui.ui.dialogs.base import Dialog
    from learnboard_tui.ui.state.project_state import ProjectState
    from learnboard_tui.ui.workspace import Workspace

_OTHER_STYLES = os.path.join(shipped_dir("styles"), "panes.tcss")
_CLOCK_SECONDS = 20
_WIDE = 120
_TALL = 32
# After this many seconds, the next key also puts away the toasts that cover its result.
_TIME_TO_NOTICE = 1.5
_KEYS_WHILE_SEARCHING = ("up", "down", "pageup", "pagedown", "escape", "ctrl+p", "ctrl+f", "f1")


class Board(App[None], inherit_bindings=False):
    """The full-screen app: one pane in view, the bars around it, and the keys."""

    CSS_PATH = os.path.join(shipped_dir("styles"), "board.tcss")
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    HORIZONTAL_BREAKPOINTS = [(_WIDE, "-wide")]
    VERTICAL_BREAKPOINTS = [(_TALL, "-tall")]

    def __init__(
        self,
        project: Project,
        *,
        use_model: bool = True,
        when_ready: Callable[[], object] | None = None,
        outside: bool = False,
        now_if_empty: bool = False,
        counts_review: bool = True,
    ) -> None:
        self.colourless = bool(os.environ.get("NO_COLOR"))
        if not self.colourless:
            # Textual takes even an empty value as a request; the convention does not.
            os.environ.pop("NO_COLOR", None)
        super().__init__(ansi_color=self.colourless or None)
        self.animation_level = "none"
        self.counts_review = counts_review
        self.switcher = Switcher(self, project, use_model=use_model, outside=outside)
        self.bars = Bars(self)
        self._router = Router(self)
        self._when_ready, self._now_if_empty = when_ready, now_if_empty
        self._last_dialog: Dialog | None = None
        self._toasted_at = 0.0
        self._alerted: dict[str, float] = {}
        for theme in themes.THEMES:
            self.register_theme(theme)
        self.console.push_theme(RichTheme())
        self.use_theme(project.settings.theme)

    @property
    def workspace(self) -> Workspace:
        return self.switcher.workspace

    @property
    def memories(self) -> ProjectState:
        return self.workspace.memories

    @property
    def keymap(self) -> Keymap:
        return self.workspace.keymap

    @property
    def pane(self) -> Pane:
        return self.workspace.pane

    @property
    def pane_name(self) -> str:
        return self.workspace.pane_name

    @property
    def is_wide(self) -> bool:
        """Whether details stand beside their list."""
        return self.size.width >= _WIDE

    def get_driver_class(self) -> type[Driver]:
        if sys.platform == "win32" or os.environ.get("TEXTUAL_DRIVER"):
            return super().get_driver_class()
        from learnboard_tui.ui.system.terminal import TerminalDriver

        return TerminalDriver

    def get_css_variables(self) -> dict[str, str]:
        """The theme's colours. They are slow to work out, so there are none until our themes are there."""
        return super().get_css_variables() if themes.DARK.name in self.available_themes else {}

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return themes.frame_variables(self.current_theme)

    def get_default_screen(self) -> Screen[None]:
        """The main screen. It has its size's classes from the start, so that it is laid out once."""
        width, height = self.size
        wide = "-wide" if width >= _WIDE else ""
        tall = "-tall" if height >= _TALL else ""
        return Screen(id="_default", classes=f"{wide} {tall}")

    async def on_load(self) -> None:
        if self.pane_name not in ("lessons", "projects"):
            self._read_other_styles()
        self.workspace.build()
        await self.workspace.live.load()
        if self._now_if_empty:
            await self.workspace.start_on_now_if_empty()

    def compose(self) -> ComposeResult:
        yield from self.bars.above
        yield self.pane
        yield from self.bars.below

    def on_mount(self) -> None:
        self.pane.take_focus()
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
        self.request(event.action)

    def request(self, action: str) -> None:
        """Run an action in its turn among the keys."""
        self.call_later(self.guarded, partial(self.do, action))

    def spawn(self, work: Callable[[], Awaitable[object]], *, replacing: str = "") -> Worker[None]:
        """Run work beside the keys. It cancels earlier work that was `replacing` the same name."""

        async def run() -> None:
            await self.guarded(work)

        return self.run_worker(cast("WorkType[None]", run), group=replacing, exclusive=bool(replacing))

    async def guarded(self, work: Callable[[], Awaitable[object]]) -> None:
        try:
            await work()
        except (LearnboardError, OSError) as error:
            self.toast(explain(error), severity="error")
        self.bars.refresh()

    async def do(self, action: str) -> None:
        self._read_other_styles()
        self.bars.end_flash()
        if time.monotonic() - self._toasted_at > _TIME_TO_NOTICE:
            self.clear_notifications()
        await self._router.do(action)

    def unsaved_text(self) -> str:
        """What was typed in a form that was still open when the board ended."""
        return self._last_dialog.unsaved_text() if self._last_dialog else ""

    # For panes and dialogs.

    async def open(self, dialog: Dialog) -> None:
        release_drawings()
        self._last_dialog = dialog
        await self.push_screen(dialog)
        dialog.opened()

    async def mount_pane(self, pane: Widget) -> None:
        pane.display = False
        await self.screen_stack[0].mount(pane, before=self.bars.below[0])

    def reveal_pane(self) -> None:
        if self._last_dialog and self._last_dialog.closed:
            # It would keep its project in memory.
            self._last_dialog = None
        for pane in self.screen_stack[0].query_children(Pane):
            pane.display = pane is self.pane
        self.pane.take_focus()

    def use_theme(self, name: str) -> None:
        if self.colourless or name not in self.available_themes:
            name = (themes.TERMINAL if self.colourless else themes.DARK).name
        self.console.pop_theme()
        tones = themes.tones(self.available_themes[name], colourless=self.colourless)
        self.console.push_theme(RichTheme(tones))
        if self.is_running or self.available_themes[name].ansi:
            self.stylesheet.set_variables(self.get_css_variables())
            self.theme = name
        else:
            # Assigning it would have the stylesheet parsed twice at the start.
            self.set_reactive(App.theme, name)
            self.stylesheet.set_variables(self.get_css_variables())

    def toast(self, message: str, *, title: str = "", severity: SeverityLevel = "information") -> None:
        self._toasted_at = time.monotonic()
        self.notify(
            one_line(message, 400), title=one_line(title, 80), severity=severity, timeout=7, markup=False
        )

    def alert(self, at: float, title: str, subject: str, root: str) -> None:
        """Ring or notify for a denial or a question: once, however often it is met while it waits."""
        if at <= self._alerted.get(title, 0):
            return
        self._alerted[title] = at
        from learnboard_tui.basics.registry import name_of
        from learnboard_tui.ui.system.alerts import alert_codes

        title = f"{title} in {name_of(root)}"
        codes = alert_codes(self.memories.project.settings.alert, title, subject, os.environ)
        if codes and self._driver:
            self._driver.write(codes)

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
        self.set_interval(_CLOCK_SECONDS, self.bars.tick)
        self.switcher.start(self._when_ready)

    async def _receive(self, event: events.Key | events.Paste) -> None:
        pane = self.pane
        key = command_key(event) if isinstance(event, events.Key) else ""
        if len(self.screen_stack) > 1:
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
        if action := self.keymap.action(key):
            await self.do(action)
        elif key == "ctrl+z":
            self.action_suspend_process()
