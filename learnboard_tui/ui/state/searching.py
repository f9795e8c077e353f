"""Search as you type, over any rows. The index, and rapidfuzz, wait for the first search."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

from learnboard_tui.ui.widgets.drawing import Highlighter

if TYPE_CHECKING:
    from learnboard_tui.notebook.search import SearchIndex

Row = TypeVar("Row")


class Searcher(Generic[Row]):
    """A search over a list's rows, whose index is built when first needed."""

    def __init__(self, rows: Sequence[Row], text: Callable[[Row], str]) -> None:
        self.rows = rows
        self._text = text
        self._index: SearchIndex | None = None

    async def prepare(self) -> SearchIndex:
        if self._index is None:
            self._index = await asyncio.to_thread(self._build)
        return self._index

    async def search(self, query: str) -> Sequence[Row]:
        """The rows that match, the best first; every row if there is no query."""
        if not query.strip():
            return self.rows
        return [self.rows[position] for position in (await self.prepare()).search(query)]

    def _build(self) -> SearchIndex:
        from learnboard_tui.notebook.search import SearchIndex

        return SearchIndex([self._text(row) for row in self.rows])


def highlighter(query: str) -> Highlighter | None:
    if not query.strip():
        return None
    from learnboard_tui.notebook.search import highlight_spans

    return partial(highlight_spans, query)
