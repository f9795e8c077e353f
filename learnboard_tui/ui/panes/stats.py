"""The Stats tab."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Sequence
from functools import partial

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container, VerticalScroll

from learnboard_tui.loop.stats import Stats, collect_stats, write_stats
from learnboard_tui.notebook.stats import PERIODS
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.panes.base import Pane
from learnboard_tui.ui.panes.stats_text import CHARTS, PANELS, Box, boxes, unfilled
from learnboard_tui.ui.text.charts import load_plotext
from learnboard_tui.ui.widgets.drawing import moved, set_titles, view_switch
from learnboard_tui.ui.widgets.line import LineBar

_GRID_COLUMNS = 12
_ROW_HEIGHT = 9
_FEW_WEEKS = 3


class StatsPane(Pane):
    """The tab of counts and charts."""

    TOPICS = ("config", "notebook", "ledger", "loop", "facts", "rules", "pitfalls", "sessions")

    def __init__(self, board: Host) -> None:
        super().__init__(board)
        self._chosen_period = ""
        self._stats: Stats | None = None
        self._boxes: dict[str, Box] = {}
        self._notes = [Text("Reading…", "muted")]
        self._unfilled = LineBar(lambda width: self._notes, id="unfilled")
        self._frames = {name: LineBar(partial(self._draw, name)) for name in (*CHARTS, *PANELS)}
        for frame in self._frames.values():
            frame.add_class("frame")
            frame.display = False
        self._grid = Container(*self._frames.values(), id="charts")
        self._scroller = VerticalScroll(self._grid)

    @property
    def period(self) -> str:
        """The period to chart: the user's choice, else weeks, or days if there are only a few weeks."""
        if self._chosen_period or not (stats := self._stats):
            return self._chosen_period or "week"
        weeks = max(len(stats.activity["week"]), len(stats.velocity["week"].buckets))
        return "week" if weeks > _FEW_WEEKS else "day"

    def compose(self) -> ComposeResult:
        yield self._unfilled
        yield self._scroller

    async def reload(self) -> None:
        memories = self.memories
        facts = memories.facts_if_available
        self._stats = await asyncio.to_thread(
            collect_stats, memories.project, memories.snapshot, facts, refresh=False
        )
        await asyncio.to_thread(load_plotext)
        self._redraw()

    def actions(self) -> dict[str, str]:
        return {"view": "day, week, month", "write_stats": "write to the file", "copy": "copy"}

    def move(self, action: str) -> None:
        view = self._scroller
        target = moved(action, view.scroll_y, page=view.size.height, end=view.max_scroll_y, step=2)
        view.scroll_to(y=target, animate=False, immediate=True)

    async def do_view(self) -> None:
        self._chosen_period = PERIODS[(PERIODS.index(self.period) + 1) % len(PERIODS)]
        self._redraw()

    async def do_write_stats(self) -> None:
        write = partial(write_stats, self.memories.project)
        await self.board.changes.make(write, self.memories.notebook.undo, "notebook")

    async def do_copy(self) -> None:
        if self._stats:
            self.board.copy(json.dumps(self._stats.to_json(self.period), ensure_ascii=False, indent=2))

    def on_click(self, event: events.Click) -> None:
        if (period := event.style.meta.get("view")) in PERIODS:
            self._chosen_period = str(period)
            self._redraw()

    def on_resize(self) -> None:
        self._redraw()

    def _draw(self, name: str, width: int) -> Sequence[Text]:
        box, height = self._boxes.get(name), self._frames[name].size.height
        return box.draw(width, height) if box and width > 10 and height > 3 else []

    def _redraw(self) -> None:
        if (stats := self._stats) is None:
            return
        self._boxes = boxes(stats, self.period, self.memories.active_pitfalls)
        self._notes = unfilled(stats, self.period, self._boxes)
        self._unfilled.display = bool(self._notes)
        self._unfilled.refresh(layout=True)
        rows = self._rows()
        spans = {name: _GRID_COLUMNS // len(row) for row in rows for name in row}
        for name, frame in self._frames.items():
            frame.display = name in spans
            if name in spans:
                frame.styles.column_span = spans[name]
                self._title(name, has_switch=self.board.app.is_wide or spans[name] == _GRID_COLUMNS)
                frame.refresh()
        # The charts share the height that the rows of figures leave.
        heights = ("1fr" if row[0] in CHARTS else str(_ROW_HEIGHT + 1) for row in rows)
        self._grid.set_styles(f"grid-rows: {' '.join(heights)};")
        self._grid.styles.min_height = sum(
            _ROW_HEIGHT if row[0] in CHARTS else _ROW_HEIGHT + 1 for row in rows
        )

    def _title(self, name: str, *, has_switch: bool) -> None:
        title, summary, _ = self._boxes[name]
        if name in CHARTS:
            views = PERIODS if has_switch else [self.period]
            set_titles(self._frames[name], view_switch(views, self.period, f"{title} by "), summary)
        else:
            set_titles(self._frames[name], title, summary)

    def _rows(self) -> list[list[str]]:
        charts = [name for name in CHARTS if name in self._boxes]
        panels = [name for name in PANELS if name in self._boxes]
        if self.board.app.is_wide:
            return [*_pairs(charts), panels]
        # The three main charts and what learnboard added take the first screen.
        return _pairs([*charts[:3], *panels])


def _pairs(names: list[str]) -> list[list[str]]:
    return [names[start : start + 2] for start in range(0, len(names), 2)]
