"""A table that draws only its visible rows, so that 100,000 cost the same as 30."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from typing import Generic, NamedTuple, TypeVar

from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from learnboard_tui.ui.widgets.drawing import Highlighter, highlighted, paint, paint_cells

Row = TypeVar("Row")

_GAP = 2
_GUTTER = 2
_BLANK = Text()


class Column(NamedTuple, Generic[Row]):
    """One column of a table: its title, its width and how a row fills it."""

    title: str
    cell: Callable[[Row], Text]
    width: int = 0
    """0 for the one column that takes what is left."""
    needs: int = 0
    """The column is dropped in a table narrower than this."""
    right: bool = False
    searched: bool = False


class RowTable(ScrollView, Generic[Row], can_focus=True, inherit_bindings=False):
    """A scrolling table with a cursor, which draws only the rows in view."""

    ALLOW_SELECT = False

    class Moved(Message, namespace="table"):
        """A message that the cursor is on another row, or that its row has changed."""

        def __init__(self, table: ScrollView) -> None:
            super().__init__()
            self.table = table

    class Clicked(Message, namespace="table"):
        """A click on a row."""

        def __init__(self, times: int) -> None:
            super().__init__()
            self.times = times

    class HeaderClicked(Message, namespace="table"):
        """A click on a column's title."""

        def __init__(self, title: str) -> None:
            super().__init__()
            self.title = title

    def __init__(
        self,
        columns: Sequence[Column[Row]],
        key: Callable[[Row], str],
        *,
        header: bool = True,
        id: str | None = None,
    ) -> None:
        super().__init__(id=id)
        self.columns = columns
        self.key = key
        self.rows: Sequence[Row] = ()
        self.cursor = 0
        self.marked: Container[str] = ()
        self.highlighter: Highlighter | None = None
        self.empty: Sequence[Text] = ()
        """Shown in place of no rows."""
        self.driven = False
        """A text box has the focus and moves this cursor, which should not look idle."""
        self._header_height = int(header)

    @property
    def selected(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    def show(self, rows: Sequence[Row], *, keep: bool = True) -> None:
        """With `keep`, the same entry stays selected, at the same height on the screen."""
        previous, top = self.selected, round(self.scroll_y)
        height = self.cursor - top
        self.rows = rows
        if not keep or previous is None:
            self.cursor = top = 0
        else:
            found = self._find(self.key(previous))
            self.cursor = max(0, min(self.cursor, len(rows) - 1)) if found is None else found
            # At the very top, rows that arrive above the cursor should be seen.
            if top or self.cursor >= self._page:
                top = self.cursor - height
        self.virtual_size = Size(0, len(rows) + self._header_height)
        self.scroll_to(y=max(top, 0), animate=False, force=True)
        self.refresh()
        self.post_message(self.Moved(self))

    def select(self, key: str) -> bool:
        found = self._find(key)
        if found is not None:
            self.go(found)
        return found is not None

    def go(self, index: int) -> None:
        self.cursor = max(0, min(index, len(self.rows) - 1))
        self._reveal()
        self.refresh()
        self.post_message(self.Moved(self))

    def move(self, action: str) -> None:
        steps = {"up": -1, "down": 1, "page_up": -self._page, "page_down": self._page}
        ends = {"top": 0, "bottom": len(self.rows)}
        self.go(ends[action] if action in ends else self.cursor + steps[action])

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        if not self.rows:
            return paint(self, self._empty_line(y, width), width)
        if y < self._header_height:
            return self._paint(Text(), lambda column: Text(column.title, "muted"), width)
        index = round(self.scroll_y) + y - self._header_height
        if index >= len(self.rows):
            return paint(self, Text(), width)
        return self._render_row(index, width)

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None:
            return
        if offset.y < self._header_height:
            edge = _GUTTER
            for column, size in self._layout_columns(self.scrollable_content_region.width):
                edge += size + _GAP
                if offset.x < edge:
                    self.post_message(self.HeaderClicked(column.title))
                    return
        elif (index := round(self.scroll_y) + offset.y - self._header_height) < len(self.rows):
            self.go(index)
            self.post_message(self.Clicked(event.chain))

    def on_resize(self) -> None:
        self._reveal()

    @property
    def _page(self) -> int:
        return max(1, self.size.height - self._header_height)

    def _find(self, key: str) -> int | None:
        if self.cursor < len(self.rows) and self.key(self.rows[self.cursor]) == key:
            return self.cursor
        return next((index for index, row in enumerate(self.rows) if self.key(row) == key), None)

    def _reveal(self) -> None:
        if self.size.height:
            top = min(self.cursor, max(round(self.scroll_y), self.cursor - self._page + 1))
            self.scroll_to(y=top, animate=False, force=True)

    def _layout_columns(self, width: int) -> list[tuple[Column[Row], int]]:
        shown = [column for column in self.columns if column.needs <= width]
        rest = width - _GUTTER - 1 - sum(column.width for column in shown) - _GAP * (len(shown) - 1)
        return [(column, column.width or max(rest, 1)) for column in shown]

    def _render_row(self, index: int, width: int) -> Strip:
        row = self.rows[index]

        def cell(column: Column[Row]) -> Text:
            return highlighted(column.cell(row), self.highlighter if column.searched else None)

        current, changed = index == self.cursor, self.key(row) in self.marked
        gutter = Text.assemble(("▌" if current else " ", "primary"), ("•" if changed else " ", "good"))
        cursor = "cursor" if self.has_focus or self.driven else "cursor.blurred"
        tone = cursor if current else "changed" if changed else ""
        return self._paint(gutter, cell, width, tone)

    def _paint(self, gutter: Text, cell: Callable[[Column[Row]], Text], width: int, tone: str = "") -> Strip:
        cells = [(gutter, _GUTTER, False)]
        for column, size in self._layout_columns(width):
            cells += [(cell(column), size, column.right), (_BLANK, _GAP, False)]
        return paint_cells(self, cells, width, tone)

    def _empty_line(self, y: int, width: int) -> Text:
        room = max(width - 4, 1)
        lines = [line for text in self.empty for line in text.wrap(self.app.console, room)]
        index = y - max(0, (self.size.height - len(lines)) // 2 - 1)
        if not 0 <= index < len(lines):
            return Text()
        return Text.assemble(" " * ((width - lines[index].cell_len) // 2), lines[index])


Table = RowTable  # Its name in 0.1.
