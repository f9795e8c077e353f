"""A lesson that starts from something else on the board: a step, or a pitfall."""

from __future__ import annotations

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from learnboard_tui.errors import LearnboardError
from learnboard_tui.loop.origins import Origin, record_origin
from learnboard_tui.ui.dialogs.form import Form, Values

if TYPE_CHECKING:
    from learnboard_tui.ui.host import Host


async def offer_lesson(board: Host, text: str, origin: Origin, pitfall: str = "") -> None:
    """Open the form for a new lesson, with that text to start from."""
    memories = board.memories
    if memories.snapshot.problem:
        raise LearnboardError(memories.snapshot.problem)
    first, *others = await asyncio.to_thread(memories.notebook.form, "lesson")

    async def save(values: Values) -> None:
        add = partial(memories.notebook.add, "lesson", values)
        if entry := (await board.changes.promote(pitfall, add, memories.notebook.undo, "notebook")).entry:
            await asyncio.to_thread(record_origin, memories.project, entry, origin)

    await board.open(Form("New lesson", [first._replace(value=text), *others], save))
