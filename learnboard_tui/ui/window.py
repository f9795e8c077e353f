"""What the parts around the panes may ask of the board."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol

from learnboard_tui.ui.host import Host

if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable

    from textual.screen import Screen
    from textual.theme import Theme
    from textual.timer import Timer

    from learnboard_tui.ui.panes.base import Pane


class Window(Host, Protocol):
    """The board as its bars, menus and reloader see it: a host, with its panes, themes and timers."""

    panes: dict[str, Pane]
    pane_name: str
    colourless: bool

    @property
    def pane(self) -> Pane: ...
    @property
    def current_theme(self) -> Theme: ...
    @property
    def available_themes(self) -> dict[str, Theme]: ...
    @property
    def screen_stack(self) -> list[Screen[Any]]: ...
    @property
    def is_running(self) -> bool: ...
    async def do(self, action: str) -> None: ...
    async def guarded(self, work: Callable[[], Awaitable[object]]) -> None: ...
    def use_theme(self, name: str) -> None: ...
    def set_timer(self, delay: float, callback: Callable[[], None]) -> Timer: ...
    def set_interval(self, interval: float, callback: Callable[[], None]) -> Timer: ...
    def call_after_refresh(self, callback: Callable[..., Any], *args: Any) -> bool: ...
