"""The demo's captions, which come from its thread."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from learnboard_tui.ui.app import Board


def captions() -> Callable[[str], object]:
    """Call it on the board's own thread. The first caption also puts the cursor on the new proposals."""
    from textual._context import active_app

    board, loop = cast("Board", active_app.get()), asyncio.get_running_loop()
    is_first = True

    async def show(caption: str) -> None:
        nonlocal is_first
        workspace = board.workspace
        if is_first and workspace.pane_name == "suggestions" and len(board.screen_stack) == 1:
            await workspace.pane.reload()
            workspace.pane.move("top")
        is_first = False
        workspace.flash(caption)

    return lambda caption: loop.call_soon_threadsafe(
        board.call_later, board.workspace.spawn, partial(show, caption)
    )
