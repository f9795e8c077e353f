"""Search as you type, over any rows. The index, and rapidfuzz, wait for the first search."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar, overload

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
        """The best first; every row if there is no query."""
        return _Picked(self.rows, (await self.prepare()).search(query)) if query.strip() else self.rows

    def _build(self) -> SearchIndex:
        from learnboard_tui.notebook.search import SearchIndex

        return SearchIndex([self._text(row) for row in self.rows])


def highlighter(query: str) -> Highlighter | None:
    if not query.strip():
        return None
    from learnboard_tui.notebook.search import highlight_spans

    return partial(highlight_spans, query)


class _Picked(Sequence[Row]):
    """Rows by their positions, so that a keystroke does not copy thousands of matches."""

    def __init__(self, rows: Sequence[Row], positions: Sequence[int]) -> None:
        self._rows = rows
        self._positions = positions

    def __len__(self) -> int:
        return len(self._positions)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | Sequence[Row]:
        if isinstance(index, slice):
            return _Picked(self._rows, self._positions[index])
        return self._rows[self._positions[index]]
