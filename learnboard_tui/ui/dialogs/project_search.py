"""One search across every project, which leads to the hit in its own."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from functools import partial

from rich.text import Text
from textual import events

from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.overview.search import AllProjects, ProjectHit
from learnboard_tui.ui.dialogs.palette import shown_kind
from learnboard_tui.ui.dialogs.picker import Picker, PickerChoice
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.state.searching import highlighter
from learnboard_tui.ui.text.prose import inline, plain
from learnboard_tui.ui.widgets.drawing import fitted

_MOST_HITS = 30


class ProjectSearch(Picker):
    """Typing goes on while the projects are read, and the hits come when that is done."""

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
                shown_kind(hit.kind),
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
            await project.jump_to(shown_kind(hit.kind), hit.id)
