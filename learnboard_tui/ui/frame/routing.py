"""Who carries out an action: the board, or the pane in view."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING, cast

from learnboard_tui.ui.frame.switcher import Switcher
from learnboard_tui.ui.keymap import ACTIONS, BOARD, MOVES
from learnboard_tui.ui.panes.registry import PANES, PLACES, TABS, VIEW_OF

if TYPE_CHECKING:
    from learnboard_tui.ui.panes.now import NowPane

_IN_A_PROJECT = set(PANES) - {"projects"}
_TAB_STEPS = {"next_tab": 1, "previous_tab": -1}


class Router:
    """Carries out actions. It has a `do_<action>` method for each that belongs to no pane."""

    def __init__(self, switcher: Switcher) -> None:
        self._app = switcher.app
        self._switcher = switcher

    async def do(self, action: str) -> None:
        workspace = self._switcher.workspace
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
        self._app.exit()

    async def do_undo(self) -> None:
        await self._switcher.workspace.changes.undo()

    async def do_focus(self) -> None:
        self._app.screen_stack[0].focus_next()

    async def do_back(self) -> None:
        """Leave one layer. With none to leave, put away the denials."""
        self._app.clear_notifications()
        if not await self._switcher.workspace.back():
            await self._switcher.see_denials()

    async def do_live(self) -> None:
        workspace = self._switcher.workspace
        if (latest := workspace.memories.history.latest) and latest[0].running:
            await workspace.open_session(latest[0].id)
        else:
            workspace.flash("No session is running.")

    async def do_ledger(self) -> None:
        """Until a fix is recorded, the tab opens on past sessions' edits."""
        workspace = self._switcher.workspace
        memories = workspace.memories
        has_past = any(session.edits for session in memories.history.by_id.values())
        is_bare = has_past and not (memories.last_fault or "ledger" in memories.unavailable)
        is_bare = is_bare and not await asyncio.to_thread(memories.ledger.attempts, limit=1)
        await workspace.show_pane("past_edits" if is_bare else "ledger")

    async def do_review(self) -> None:
        await self._switcher.workspace.jump_to("waiting", self._switcher.workspace.pane.notebook_key())

    async def do_reflect(self) -> None:
        from learnboard_tui.ui.dialogs.clients import offer_reflection

        await offer_reflection(self._switcher.workspace)

    async def do_strip(self) -> None:
        self._app.screen_stack[0].query_one("#strip").toggle_class("-folded")

    async def do_denial(self) -> None:
        await self._switcher.show_denial()

    async def do_projects(self) -> None:
        await self._switcher.workspace.show_pane("projects")
        if self._app.asks:
            self._switcher.workspace.pane.move("top")

    async def do_next_project(self) -> None:
        await self._switcher.step(1)

    async def do_previous_project(self) -> None:
        await self._switcher.step(-1)

    async def do_help(self) -> None:
        from learnboard_tui.ui.dialogs.menus import help_dialog

        await self._app.open(help_dialog(self._switcher.workspace))

    async def do_theme(self) -> None:
        from learnboard_tui.ui.dialogs.menus import theme_picker

        await self._app.open(theme_picker(self._switcher.workspace))

    async def do_palette(self) -> None:
        from learnboard_tui.ui.dialogs.palette import Palette

        await self._app.open(Palette(self._switcher.workspace))

    async def do_search_projects(self) -> None:
        from learnboard_tui.ui.dialogs.palette import ProjectSearch

        self._switcher.require_real()
        await self._app.open(ProjectSearch(self._switcher.workspace))
