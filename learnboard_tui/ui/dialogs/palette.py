"""The palette: every action that applies, and one search across all memory."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from functools import partial

from rich.text import Text

from learnboard_tui.loop.search import Finder, Hit
from learnboard_tui.ui.dialogs.picker import Picker, PickerChoice
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.keymap import BOARD, PANE, purpose_of
from learnboard_tui.ui.text.prose import inline
from learnboard_tui.ui.workspace import Workspace

_ACTIONS_ABOVE_HITS = 4


class Palette(Picker):
    """A picker over every action that applies, and everything in the memory of the project in view."""

    def __init__(self, board: Workspace) -> None:
        project = self._project = board if board.root else None
        labels = board.pane.actions()
        names = [*(name for name in labels if name in PANE), *BOARD]
        actions = [
            PickerChoice(
                Text(purpose_of(name, labels.get(name, ""))),
                partial(board.app.do, name),
                board.keymap.shown(name),
            )
            for name in names
            if name != "palette"
        ]
        prompt = (
            "Search the notebook, facts, the ledger, sessions and actions" if project else "Find an action"
        )
        super().__init__("Palette", actions, placeholder=prompt, note_width=10)
        self.add_class("-broad")
        label, note = self.table.columns
        self.table.columns = [label._replace(lines=2), note]
        if project:
            memories = project.memories
            facts = memories.facts_if_available
            self._finder = asyncio.ensure_future(
                asyncio.to_thread(Finder, memories.project, memories.snapshot, facts, refresh=False)
            )

    async def matching(self, query: str) -> Sequence[PickerChoice]:
        actions = await super().matching(query)
        if not query.strip() or self._project is None:
            return actions
        # An action comes first only if it matches as typed, so that a near miss never hides a lesson.
        words = query.casefold().split()
        exact = [each for each in actions if all(word in each.label.plain.casefold() for word in words)]
        hits = [_choice(self._project, hit, query) for hit in (await self._finder).search(query)]
        first = exact[:_ACTIONS_ABOVE_HITS]
        return [*first, *hits, *(each for each in actions if each not in first)]


def _choice(project: Host, hit: Hit, query: str) -> PickerChoice:
    return PickerChoice(
        inline(hit.text), partial(_open, project, hit.kind, hit.id, query), shown_kind(hit.kind)
    )


def shown_kind(kind: str) -> str:
    return "ledger" if kind == "attempt" else kind


async def _open(project: Host, kind: str, entry_id: str, query: str) -> None:
    if kind != "session":
        await project.jump_to(shown_kind(kind), entry_id)
        return
    matches = await asyncio.to_thread(project.memories.history.sessions.search, query, 200)
    step = next((match.step for match in matches if match.session.id == entry_id), 0)
    await project.open_session(entry_id, step=step)
