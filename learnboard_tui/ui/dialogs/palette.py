"""The palette: every action that applies, and one search across all memory."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from learnboard_tui.loop.search import Finder, Hit
from learnboard_tui.ui.dialogs.picker import Picker, PickerChoice
from learnboard_tui.ui.keymap import ACTIONS, BOARD, PANE
from learnboard_tui.ui.prose import inline

if TYPE_CHECKING:
    from learnboard_tui.ui.window import Window

_ACTIONS_ABOVE_HITS = 4


class Palette(Picker):
    """A picker over every action that applies and everything in memory."""

    def __init__(self, board: Window) -> None:
        self._board = board
        names = [*(name for name in board.pane.actions() if name in PANE), *BOARD]
        actions = [
            PickerChoice(Text(ACTIONS[name].purpose), partial(board.do, name), board.keymap.shown(name))
            for name in names
            if name != "palette"
        ]
        prompt = "Search the notebook, facts, the ledger, sessions and actions"
        super().__init__("Palette", actions, placeholder=prompt, note_width=10)
        memories = board.memories
        facts = memories.facts_if_available
        self._finder = asyncio.ensure_future(
            asyncio.to_thread(Finder, memories.project, memories.snapshot, facts, refresh=False)
        )

    async def matching(self, query: str) -> Sequence[PickerChoice]:
        actions = await super().matching(query)
        if not query.strip():
            return actions
        # An action comes first only if it matches as typed, so that a near miss never hides a lesson.
        words = query.casefold().split()
        exact = [each for each in actions if all(word in each.label.plain.casefold() for word in words)]
        hits = [self._jump(hit) for hit in (await self._finder).search(query)]
        first = exact[:_ACTIONS_ABOVE_HITS]
        return [*first, *hits, *(each for each in actions if each not in first)]

    def _jump(self, hit: Hit) -> PickerChoice:
        kind = "ledger" if hit.kind == "attempt" else hit.kind
        go = self._open_match if kind == "session" else partial(self._board.jump_to, kind)
        return PickerChoice(inline(hit.text), partial(go, hit.id), kind)

    async def _open_match(self, session: str) -> None:
        matches = await asyncio.to_thread(self._board.memories.history.sessions.search, self.box.value, 200)
        step = next((match.step for match in matches if match.session.id == session), 0)
        await self._board.open_session(session, step=step)
