"""The app, as its bars, menus and keys see it. For type checkers only."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from textual.theme import Theme
from textual.timer import Timer

from learnboard_tui.ui.frame.switcher import Switcher
from learnboard_tui.ui.keymap import Keymap
from learnboard_tui.ui.panes.base import Pane
from learnboard_tui.ui.roles import Frame
from learnboard_tui.ui.state.project_state import ProjectState
from learnboard_tui.ui.workspace import Workspace


class Controls(Frame, Protocol):
    """The frame, with the workspace that is open in it."""

    colourless: bool

    @property
    def switcher(self) -> Switcher: ...
    @property
    def workspace(self) -> Workspace: ...
    @property
    def memories(self) -> ProjectState: ...
    @property
    def keymap(self) -> Keymap: ...
    @property
    def pane(self) -> Pane: ...
    @property
    def pane_name(self) -> str: ...
    @property
    def available_themes(self) -> dict[str, Theme]: ...
    async def do(self, action: str) -> None: ...
    def set_timer(self, delay: float, callback: Callable[[], None]) -> Timer: ...
    def clear_notifications(self) -> None: ...
    def exit(self) -> None: ...
