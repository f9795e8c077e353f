"""Who carries out an action: the board, the open project, or the pane in view."""

from __future__ import annotations

from typing import TYPE_CHECKING

from learnboard_tui.ui.keymap import ACTIONS, MOVES
from learnboard_tui.ui.panes.registry import PANES, TABS

if TYPE_CHECKING:
    from learnboard_tui.ui.frame.bars import Bars
    from learnboard_tui.ui.frame.switcher import Switcher
    from learnboard_tui.ui.frame.window import Window


class Router:
    """It has a `do_<action>` method for each action that belongs to no project and no pane."""

    def __init__(self, window: Window, switcher: Switcher, bars: Bars) -> None:
        self._window = window
        self._switcher = switcher
        self._bars = bars

    async def do(self, action: str) -> None:
        front, workspace = self._switcher.front, self._switcher.in_view
        if handler := getattr(self, f"do_{action}", None) or getattr(front, f"do_{action}", None):
            await handler()
        elif action in PANES and workspace:
            await workspace.toggle_pane(action)
        elif (action in PANES or action == "live") and (overview := self._switcher.overview):
            # On the overview, such a key leads into the selected project.
            await overview.list.do_open(action if action in TABS else "")
            if action not in TABS:
                await self.do(action)
        elif action in MOVES and action not in ("next_tab", "previous_tab"):
            front.pane.move(action)
        elif action in front.pane.actions():
            await front.pane.perform(action)
        else:
            self._window.flash(f"“{ACTIONS[action].purpose}” does not apply here.")

    async def do_quit(self) -> None:
        self._window.exit()

    async def do_undo(self) -> None:
        await self._switcher.front.changes.undo()

    async def do_focus(self) -> None:
        self._window.screen_stack[0].focus_next()

    async def do_back(self) -> None:
        """With nothing else to leave, it puts away the denials."""
        switcher = self._switcher
        self._window.clear_notifications()
        if switcher.in_view:
            if not await switcher.in_view.back():
                await switcher.see_denials()
        elif not await switcher.front.pane.back():
            await (switcher.switch_to(switcher.root) if switcher.root else switcher.see_denials())

    async def do_strip(self) -> None:
        self._bars.fold_strip()

    async def do_denial(self) -> None:
        await self._switcher.show_denial()

    async def do_projects(self) -> None:
        """The key that opened the overview also closes it."""
        if self._switcher.in_view:
            await self._switcher.show_overview()
        elif self._switcher.root:
            await self._switcher.switch_to(self._switcher.root)

    async def do_next_project(self) -> None:
        await self._switcher.step(1)

    async def do_previous_project(self) -> None:
        await self._switcher.step(-1)

    async def do_help(self) -> None:
        from learnboard_tui.ui.dialogs.menus import help_dialog

        await self._window.open(help_dialog(self._window))

    async def do_theme(self) -> None:
        from learnboard_tui.ui.dialogs.menus import theme_picker

        await self._window.open(theme_picker(self._window))

    async def do_palette(self) -> None:
        from learnboard_tui.ui.dialogs.palette import Palette

        await self._window.open(Palette(self._window, self._switcher.in_view))

    async def do_search_projects(self) -> None:
        from learnboard_tui.ui.dialogs.project_search import ProjectSearch

        self._switcher.require_real()
        await self._window.open(ProjectSearch(self._window, self._switcher.front))
