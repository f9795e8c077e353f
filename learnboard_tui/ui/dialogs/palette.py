"""The two searches across all memory: the palette for this project, and one for every project."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from functools import partial

from rich.text import Text
from textual import events

from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.loop.search import Finder, Hit
from learnboard_tui.overview.search import AllProjects, ProjectHit
from learnboard_tui.ui.dialogs.picker import Picker, PickerChoice
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.keymap import BOARD, PANE, purpose_of
from learnboard_tui.ui.state.searching import highlighter
from learnboard_tui.ui.text.prose import inline, plain
from learnboard_tui.ui.widgets.drawing import fitted
from learnboard_tui.ui.workspace import Workspace

_ACTIONS_ABOVE_HITS = 4
_MOST_HITS = 30


class Palette(Picker):
    """A picker over every action that applies, and everything in the memory of the project in view."""

    def __init__(self, board: Workspace) -> None:
        self._board = board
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
        prompt = "Search the notebook, facts, the ledger, sessions and actions"
        super().__init__(
            "Palette", actions, placeholder=prompt if board.root else "Find an action", note_width=10
        )
        self.add_class("-broad")
        label, note = self.table.columns
        self.table.columns = [label._replace(lines=2), note]
        if board.root:
            memories = board.memories
            facts = memories.facts_if_available
            self._finder = asyncio.ensure_future(
                asyncio.to_thread(Finder, memories.project, memories.snapshot, facts, refresh=False)
            )

    async def matching(self, query: str) -> Sequence[PickerChoice]:
        actions = await super().matching(query)
        if not query.strip() or not self._board.root:
            return actions
        # An action comes first only if it matches as typed, so that a near miss never hides a lesson.
        words = query.casefold().split()
        exact = [each for each in actions if all(word in each.label.plain.casefold() for word in words)]
        hits = [
            PickerChoice(inline(hit.text), partial(self._open, hit, query), _shown_kind(hit.kind))
            for hit in (await self._finder).search(query)
        ]
        first = exact[:_ACTIONS_ABOVE_HITS]
        return [*first, *hits, *(each for each in actions if each not in first)]

    async def _open(self, hit: Hit, query: str) -> None:
        if hit.kind != "session":
            await self._board.jump_to(_shown_kind(hit.kind), hit.id)
            return
        matches = await asyncio.to_thread(self._board.memories.history.sessions.search, query, 200)
        step = next((match.step for match in matches if match.session.id == hit.id), 0)
        await self._board.open_session(hit.id, step=step)


def _shown_kind(kind: str) -> str:
    return "ledger" if kind == "attempt" else kind


class ProjectSearch(Picker):
    """A search of every project. Typing goes on while they are read."""

    def __init__(self, board: Host) -> None:
        prompt = "Search the notebooks, facts, ledgers and sessions of every project"
        super().__init__("All projects", [], placeholder=prompt, note_width=10)
        self.add_class("-broad")
        self.table.styles.height = _MOST_HITS
        self.table.empty = [Text("Reading the projects…", "muted")]
        self._board = board
        self._projects: AllProjects | None = None

    def opened(self) -> None:
        super().opened()
        self._reading = self._board.spawn(self._read)

    async def matching(self, query: str) -> Sequence[PickerChoice]:
        if self._projects is None:
            return []
        note = "Nothing matches." if query.strip() else "Type to search."
        gaps = [plain(str(gap), "warn") for gap in self._projects.missing[:3]]
        self.table.empty = [Text(note, "muted"), *gaps]
        hits = await asyncio.to_thread(self._projects.search, query, _MOST_HITS)
        width = min(max((plain(hit.project).cell_len for hit in hits), default=0), self.app.size.width // 6)
        return [
            PickerChoice(
                Text.assemble(fitted(plain(hit.project, "primary"), width), "  ", inline(hit.text)),
                partial(self._open, hit),
                _shown_kind(hit.kind),
            )
            for hit in hits
        ]

    async def press(self, key: str, event: events.Key) -> None:
        if key == "enter":
            await self._reading.wait()
        await super().press(key, event)

    async def _read(self) -> None:
        try:
            self._projects = await self._board.detached(partial(AllProjects, self._board.memories.project))
        except (LearnboardError, OSError) as error:
            self.table.empty = [plain(explain(error), "bad")]
        query = None
        while query != self.box.value and not self.closed:
            query = self.box.value
            hits = await self.matching(query)
            if query == self.box.value and not self.closed:
                self.table.highlighter = highlighter(query)
                self.table.show(hits, keep=False)

    async def _open(self, hit: ProjectHit) -> None:
        project = await self._board.switch_to(hit.root, "")
        if hit.kind == "session":
            await project.open_session(hit.id, step=hit.step)
        else:
            await project.jump_to(_shown_kind(hit.kind), hit.id)
