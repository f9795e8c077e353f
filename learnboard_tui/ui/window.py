"""The lower half of the app: what outlasts a switch of project, and knows of no pane."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, cast

from rich.text import Text
from rich.theme import Theme as RichTheme
from textual.app import App
from textual.notifications import SeverityLevel

from learnboard_tui.basics.text import one_line
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.ui.text import themes

if TYPE_CHECKING:
    from textual.timer import Timer
    from textual.worker import Worker, WorkType

    from learnboard_tui.project import Project
    from learnboard_tui.sessions.state import Ask
    from learnboard_tui.ui.dialogs.base import Dialog
    from learnboard_tui.ui.state.lookout import Lookout
    from learnboard_tui.ui.state.project_rows import ProjectRows

Work = Callable[[], Awaitable[object]]

WIDE = 120
_FLASH_SECONDS = 4
# After this many seconds, the next key also puts away the toasts that cover its result.
_TIME_TO_NOTICE = 1.5


class Window(App[None], inherit_bindings=False):
    """Themes, messages, dialogs and background work, with what is known of all the projects."""

    def __init__(self, home: Project, *, counts_review: bool) -> None:
        self.colourless = bool(os.environ.get("NO_COLOR"))
        if not self.colourless:
            # Textual takes even an empty value as a request; the convention does not.
            os.environ.pop("NO_COLOR", None)
        super().__init__(ansi_color=self.colourless or None)
        self.animation_level = "none"
        self.counts_review = counts_review
        self.home = home
        """Where the board was started: maybe a worktree, a named file, or no project at all."""
        self.opened_at = time.time()
        self.asks: list[Ask] = []
        """The agents that wait for an answer, in any project, the longest waiting first."""
        self.project_rows: ProjectRows | None = None
        """What Now has worked out. None until it is first shown."""
        self.flashed = Text()
        """The message that stands in the footer for a moment."""
        self._flash_timer: Timer | None = None
        self._dialog: Dialog | None = None
        self._toasted_at = 0.0
        self._alerted: dict[str, float] = {}
        for theme in themes.THEMES:
            self.register_theme(theme)
        self.console.push_theme(RichTheme())
        self.use_theme(home.settings.theme)

    async def do(self, action: str) -> None:
        raise NotImplementedError

    def refresh_bars(self) -> None:
        raise NotImplementedError

    @cached_property
    def lookout(self) -> Lookout:
        from learnboard_tui.ui.state.lookout import Lookout

        return Lookout(self.opened_at)

    @property
    def is_wide(self) -> bool:
        """Whether details stand beside their list."""
        return self.size.width >= WIDE

    @property
    def in_dialog(self) -> bool:
        return len(self.screen_stack) > 1

    def get_css_variables(self) -> dict[str, str]:
        """The theme's colours. They are slow to work out, so there are none until our themes are there."""
        return super().get_css_variables() if themes.DARK.name in self.available_themes else {}

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return themes.frame_variables(self.current_theme)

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

    def spawn(self, work: Work, *, replacing: str = "") -> Worker[None]:
        """Run work beside the keys. It cancels earlier work that was `replacing` the same name."""

        async def run() -> None:
            await self.guarded(work)

        return self.run_worker(cast("WorkType[None]", run), group=replacing, exclusive=bool(replacing))

    async def guarded(self, work: Work) -> None:
        """Run work, and show an error of the user's as a toast."""
        try:
            await work()
        except (LearnboardError, OSError) as error:
            self.toast(explain(error), severity="error")
        if self._dialog and self._dialog.closed:
            # It would keep its project in memory.
            self._dialog = None
        self.refresh_bars()

    async def open(self, dialog: Dialog) -> None:
        release_drawings()
        self._dialog = dialog
        await self.push_screen(dialog)
        dialog.opened()

    def unsaved_text(self) -> str:
        """What was typed in a form that was still open when the board ended."""
        return self._dialog.unsaved_text() if self._dialog else ""

    def flash(self, message: Text) -> None:
        if self._flash_timer:
            self._flash_timer.stop()
        self._flash_timer = self.set_timer(_FLASH_SECONDS, self._end_flash)
        self.flashed = message
        self.refresh_bars()

    def toast(self, message: str, *, title: str = "", severity: SeverityLevel = "information") -> None:
        self._toasted_at = time.monotonic()
        self.notify(
            one_line(message, 400), title=one_line(title, 80), severity=severity, timeout=7, markup=False
        )

    def alert(self, at: float, title: str, subject: str, root: str, setting: str) -> None:
        """Ring or notify for a denial or a question: once, however often it is met while it waits."""
        if at <= self._alerted.get(title, 0):
            return
        self._alerted[title] = at
        from learnboard_tui.basics.registry import name_of

        title = f"{title} in {name_of(root)}"
        codes = alert_codes(setting, title, subject, os.environ)
        if codes and self._driver:
            self._driver.write(codes)

    def put_away_messages(self) -> None:
        self._end_flash()
        if time.monotonic() - self._toasted_at > _TIME_TO_NOTICE:
            self.clear_notifications()

    def _end_flash(self) -> None:
        if self.flashed:
            self.flashed = Text()
            self.refresh_bars()


def release_drawings() -> None:
    """Clear a cache of Textual's, which keeps the drawn lines of 1,024 widgets after they are gone."""
    # The name is private, and another version may do without it.
    with contextlib.suppress(ImportError, AttributeError):
        from textual._styles_cache import StylesCache

        StylesCache.get_inner_outer.cache_clear()


def alert_codes(setting: str, title: str, body: str, environment: Mapping[str, str]) -> str:
    """What to write to the terminal under the setting `alert`."""
    bell = "\a" if setting in ("bell", "both") else ""
    if setting not in ("notify", "both"):
        return bell
    # A semicolon would end the field.
    title, body = (one_line(each, 200).replace(";", ",") for each in (f"learnboard: {title}", body))
    names = " ".join(environment.get(name, "") for name in ("TERM", "TERM_PROGRAM", "LC_TERMINAL"))
    if "kitty" in names or "KITTY_WINDOW_ID" in environment:
        code = f"\x1b]99;;{title}: {body}\x1b\\"
    elif "iTerm" in names:
        code = f"\x1b]9;{title}: {body}\x1b\\"
    else:
        code = f"\x1b]777;notify;{title};{body}\x1b\\"
    if "TMUX" in environment:
        code = "\x1bPtmux;" + code.replace("\x1b", "\x1b\x1b") + "\x1b\\"
    return bell + code
