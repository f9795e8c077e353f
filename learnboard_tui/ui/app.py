"""The board: it routes keys to actions, and keeps the pane in view up to date."""

from __future__ import annotations

import asyncio
import os
import sys
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar, cast

from rich.text import Text
from rich.theme import Theme as RichTheme
from textual import events
from textual.app import App, ComposeResult
from textual.notifications import SeverityLevel
from textual.screen import Screen

from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.folders import shipped_dir
from learnboard_tui.text import one_line
from learnboard_tui.ui import themes
from learnboard_tui.ui.bars import Bars
from learnboard_tui.ui.dialogs.base import Dialog
from learnboard_tui.ui.keymap import ACTIONS, MOVES, Keymap, command_key
from learnboard_tui.ui.panes.base import Pane
from learnboard_tui.ui.panes.listing import ListPane
from learnboard_tui.ui.panes.registry import HOME_OF, PANES, TABS, build_pane
from learnboard_tui.ui.project_state import ProjectState
from learnboard_tui.ui.prose import inline
from learnboard_tui.ui.reloader import Live
from learnboard_tui.ui.undo_stack import Changes
from learnboard_tui.ui.widgets.line import Lines, hint

if TYPE_CHECKING:
    from textual.driver import Driver
    from textual.worker import Worker, WorkType

    from learnboard_tui.project import Project

T = TypeVar("T")

_WIDE = 120
_TALL = 32
# After this many seconds, the next key also puts away the toasts that cover its result.
_TIME_TO_NOTICE = 1.5
_KEYS_WHILE_SEARCHING = ("up", "down", "pageup", "pagedown", "escape", "ctrl+p", "f1")


class Board(App[None], inherit_bindings=False):
    """The full-screen app: one pane in view, the bars around it, and the keys."""

    CSS_PATH = os.path.join(shipped_dir("styles"), "board.tcss")
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    HORIZONTAL_BREAKPOINTS = [(_WIDE, "-wide")]
    VERTICAL_BREAKPOINTS = [(_TALL, "-tall")]

    def __init__(
        self, project: Project, *, use_model: bool = True, when_ready: Callable[[], object] | None = None
    ) -> None:
        self.colourless = bool(os.environ.get("NO_COLOR"))
        if not self.colourless:
            # Textual takes even an empty value as a request; the convention does not.
            os.environ.pop("NO_COLOR", None)
        super().__init__(ansi_color=self.colourless or None)
        self.animation_level = "none"
        self.memories = ProjectState(project, use_model=use_model)
        self.keymap = Keymap(project.settings.keys)
        self.changes = Changes(self)
        self.live = Live(self, when_ready)
        self.bars = Bars(self)
        self.panes: dict[str, Pane] = {}
        self.pane_name = self._last_tab = self._before_timeline = "lessons"
        self._last_dialog: Dialog | None = None
        self._toasted_at = 0.0
        for theme in themes.THEMES:
            self.register_theme(theme)
        self.console.push_theme(RichTheme())
        self.use_theme(project.settings.theme)

    @property
    def pane(self) -> Pane:
        return self.panes[self.pane_name]

    @property
    def is_wide(self) -> bool:
        """Whether details stand beside their list."""
        return self.size.width >= _WIDE

    def get_driver_class(self) -> type[Driver]:
        if sys.platform == "win32" or os.environ.get("TEXTUAL_DRIVER"):
            return super().get_driver_class()
        from learnboard_tui.ui.terminal import TerminalDriver

        return TerminalDriver

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return themes.frame_variables(self.current_theme)

    def get_default_screen(self) -> Screen[None]:
        """With its size's classes from the start, or the first frame would be laid out twice."""
        width, height = self.size
        classes = ["-wide"] * (width >= _WIDE) + ["-tall"] * (height >= _TALL)
        return Screen(id="_default", classes=" ".join(classes))

    async def on_load(self) -> None:
        self.panes["lessons"] = build_pane("lessons", self)
        await self.live.load()

    def compose(self) -> ComposeResult:
        yield from self.bars.above
        yield self.pane
        yield from self.bars.below

    def on_mount(self) -> None:
        self.pane.take_focus()
        self.call_after_refresh(self.spawn, self.live.watch)

    async def on_unmount(self) -> None:
        await self.live.stop()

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
        self.bars.end_flash()
        if time.monotonic() - self._toasted_at > _TIME_TO_NOTICE:
            self.clear_notifications()
        if action in PANES:
            await self._toggle_pane(action)
        elif handler := getattr(self, f"do_{action}", None):
            await handler()
        elif action in MOVES:
            self.pane.move(action)
        elif action in self.pane.actions():
            await self.pane.perform(action)
        else:
            self.flash(f"“{ACTIONS[action].purpose}” does not apply here.")

    def unsaved_text(self) -> str:
        """What was typed in a form that was still open when the board ended."""
        return self._last_dialog.unsaved_text() if self._last_dialog else ""

    # For panes and dialogs.

    async def open(self, dialog: Dialog) -> None:
        self._last_dialog = dialog
        await self.push_screen(dialog)
        dialog.opened()

    async def update(self, *topics: str) -> None:
        await self.live.update(*topics)

    def detached(self, call: Callable[[], T]) -> Awaitable[T]:
        return self.live.detached(call)

    def refresh_bars(self) -> None:
        self.bars.refresh()

    async def show_pane(self, name: str) -> None:
        await self._built(name)
        self.pane_name = name
        self._last_tab = name if name in TABS else self._last_tab
        for other, pane in self.panes.items():
            pane.display = other == name
        self.pane.take_focus()
        await self.live.show_pane()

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

    def use_theme(self, name: str) -> None:
        if self.colourless or name not in self.available_themes:
            name = (themes.TERMINAL if self.colourless else themes.DARK).name
        self.console.pop_theme()
        tones = themes.tones(self.available_themes[name], colourless=self.colourless)
        self.console.push_theme(RichTheme(tones))
        if self.is_running or self.available_themes[name].ansi:
            self.theme = name
        else:
            # Assigning it would have the stylesheet parsed twice at the start.
            self.set_reactive(App.theme, name)
            self.stylesheet.set_variables(self.get_css_variables())

    def flash(self, message: str, *, undoable: bool = False) -> None:
        self.bars.flash(message, undoable=undoable)

    def toast(self, message: str, *, title: str = "", severity: SeverityLevel = "information") -> None:
        self._toasted_at = time.monotonic()
        self.notify(
            one_line(message, 400), title=one_line(title, 80), severity=severity, timeout=7, markup=False
        )

    def advice(self, action: str, effect: str) -> Text:
        return hint(self.keymap.shown(action), effect)

    def setup_advice(self) -> Text:
        """What to do next, where nothing has come from an agent yet."""
        if self.memories.last_fired is not None:
            return Text("Your agent is connected.", "muted")
        if any(map(os.path.exists, self.memories.project.config_files)):
            return inline("Start your agent; `learnboard doctor` checks the setup.", "muted")
        return inline("`learnboard init` connects your agent.", "muted")

    def copy(self, text: str) -> None:
        from learnboard_tui.ui.clipboard import copy_natively

        self.copy_to_clipboard(text)
        if not self.is_headless:
            self.run_worker(partial(copy_natively, text), thread=True)
        self.flash(f"Copied: {one_line(text, 60)}")

    # The board's own actions.

    async def do_quit(self) -> None:
        self.exit()

    async def do_undo(self) -> None:
        await self.changes.undo()

    async def do_focus(self) -> None:
        self.screen.focus_next()

    async def do_back(self) -> None:
        if not await self.pane.back() and self.pane_name not in TABS:
            await self.show_pane(self._before_timeline if self.pane_name == "timeline" else self._last_tab)
        self.clear_notifications()

    async def do_next_tab(self) -> None:
        await self._step_tab(1)

    async def do_previous_tab(self) -> None:
        await self._step_tab(-1)

    async def do_strip(self) -> None:
        self.bars.fold_strip()

    async def do_denial(self) -> None:
        if (denial := await asyncio.to_thread(self.memories.latest_denial)) is None:
            self.flash("Nothing has been denied yet.")
        else:
            self.clear_notifications()
            await self.jump_to(*denial)

    async def do_live(self) -> None:
        if (latest := self.memories.history.latest) and latest[0].running:
            await self.open_session(latest[0].id)
        else:
            self.flash("No session is running.")

    async def do_help(self) -> None:
        from learnboard_tui.ui.dialogs.menus import help_dialog

        await self.open(help_dialog(self))

    async def do_theme(self) -> None:
        from learnboard_tui.ui.dialogs.menus import theme_picker

        await self.open(theme_picker(self))

    async def do_palette(self) -> None:
        from learnboard_tui.ui.dialogs.palette import Palette

        await self.open(Palette(self))

    async def _built(self, name: str) -> Pane:
        if name not in self.panes:
            pane = build_pane(name, self)
            pane.display = False
            await self.screen_stack[0].mount(pane, after=self.pane)
            self.panes[name] = pane
        return self.panes[name]

    async def _receive(self, event: events.Key | events.Paste) -> None:
        pane = self.pane
        key = command_key(event) if isinstance(event, events.Key) else ""
        if isinstance(self.screen, Dialog):
            await self.screen.receive(event)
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

    async def _toggle_pane(self, name: str) -> None:
        """The key that opened a pane outside the tabs also closes it."""
        previous = self.pane
        await self.show_pane(self._last_tab if name == self.pane_name else name)
        if self.pane_name == "file" and (key := previous.notebook_key()):
            await self.pane.reveal(key)

    async def _step_tab(self, step: int) -> None:
        names = list(TABS)
        await self.show_pane(names[(names.index(self._last_tab) + step) % len(names)])
