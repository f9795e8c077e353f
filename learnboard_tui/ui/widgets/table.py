"""A table that draws only its visible rows, so that 100,000 cost the same as 30."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from learnboard_tui.ui.widgets.drawing import Highlighter, highlighted, moved, paint, paint_cells
from learnboard_tui.ui.widgets.reader import breaks

Row = TypeVar("Row")

_GAP = 2
_GUTTER = 2
# A space and the scroll bar. Rows are laid out alike with and without it, or their heights would change.
_MARGIN = 2
_TALL = 18
_LINES_WHEN_LOW = 2
_SAMPLED = 100
_BLANK = Text()


class Column(NamedTuple, Generic[Row]):
    """One column of a table: its title, its width and how a row fills it."""

    title: str
    cell: Callable[[Row], Text]
    width: int = 0
    """0 for those that share what is left."""
    needs: int = 0
    """The column is dropped in a table narrower than this."""
    right: bool = False
    searched: bool = False
    lines: int = 1
    """Over how many lines a cell may wrap. One with `no_wrap` breaks only at its own line ends."""
    tall: bool | None = None
    """True for a column that shows only in a tall table, False for one that stands in for it."""
    fit: bool = False
    """Whether it shrinks from `width` to its contents. If they are all blank, it is left out."""


def sample_of(rows: Sequence[Row]) -> Sequence[Row]:
    """Enough rows to judge a long list by: the first, and a spread of the rest."""
    return rows if len(rows) <= 2 * _SAMPLED else [*rows[:_SAMPLED], *rows[:: -len(rows) // _SAMPLED]]


def fit_columns(columns: Sequence[Column[Row]], rows: Sequence[Row]) -> list[Column[Row]]:
    fitted, sample = [], sample_of(rows)
    for column in columns:
        if not column.fit:
            fitted.append(column)
        elif used := max((column.cell(row).cell_len for row in sample), default=0):
            fitted.append(column._replace(width=min(max(used, len(column.title)), column.width)))
    return fitted


class _ScreenLine(NamedTuple):
    """One line of the screen: which row it belongs to, and what stands in each column."""

    row: int
    cells: list[Text]


class RowTable(ScrollView, Generic[Row], can_focus=True, inherit_bindings=False):
    """A scrolling table with a cursor, which draws only the rows in view.

    It scrolls by rows, not by lines, so that it never has to measure those out of view.
    """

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
        self._header_height = 1 if header else 0
        self._visible: list[_ScreenLine] = []
        self._drawn_columns: list[tuple[Column[Row], int]] = []

    @property
    def selected(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    def show(self, rows: Sequence[Row], *, keep: bool = True) -> None:
        """Show these rows. With `keep`, the same entry stays selected, at the same height on the screen."""
        previous, top = self.selected, round(self.scroll_y)
        height = self.cursor - top
        was_in_view = any(line.row == self.cursor for line in self._visible)
        self.rows = rows
        if not keep or previous is None:
            self.cursor = top = 0
        else:
            found = self._find(self.key(previous))
            self.cursor = max(0, min(self.cursor, len(rows) - 1)) if found is None else found
            # At the very top, rows that arrive above the cursor should be seen.
            earliest = self._top_to_see(self.cursor)
            if top or earliest:
                top = max(self.cursor - height, earliest if was_in_view and self.size.height else 0)
        self._scroll(max(top, 0))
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
        page = len({line.row for line in self._lines_in_view()}) if action.startswith("page") else 0
        self.go(moved(action, self.cursor, page=page, end=len(self.rows)))

    def render_lines(self, crop: Region) -> list[Strip]:
        self._visible, self._drawn_columns = self._lines_in_view(), self._layout_columns()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        if not self.rows:
            return paint(self, self._empty_line(y, width), width)
        if y < self._header_height:
            return self._paint(_BLANK, [Text(column.title, "muted") for column, _ in self._drawn_columns])
        if (y := y - self._header_height) >= len(self._visible):
            return paint(self, _BLANK, width)
        index, cells = self._visible[y]
        current, changed = index == self.cursor, self.key(self.rows[index]) in self.marked
        is_first = not y or self._visible[y - 1].row != index
        dot = "•" if changed and is_first else ""
        gutter = Text.assemble(("▌" if current else " ", "primary"), (dot, "good"))
        if current:
            return self._paint(gutter, cells, "cursor" if self.has_focus or self.driven else "cursor.blurred")
        return self._paint(gutter, cells, "changed" if changed else "")

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None:
            return
        if offset.y < self._header_height:
            edge = _GUTTER
            for column, size in self._layout_columns():
                edge += size + _GAP
                if offset.x < edge:
                    self.post_message(self.HeaderClicked(column.title))
                    return
        elif below := self._lines_in_view()[offset.y - self._header_height :]:
            self.go(below[0].row)
            self.post_message(self.Clicked(event.chain))

    def on_resize(self) -> None:
        self._reveal()

    def on_show(self) -> None:
        """Measure the rows again, since it had no size while it was hidden."""
        self._reveal()

    @property
    def _room(self) -> int:
        return max(1, self.size.height - self._header_height)

    def _find(self, key: str) -> int | None:
        if self.cursor < len(self.rows) and self.key(self.rows[self.cursor]) == key:
            return self.cursor
        return next((index for index, row in enumerate(self.rows) if self.key(row) == key), None)

    def _reveal(self) -> None:
        if self.size.height:
            self._scroll(min(self.cursor, max(round(self.scroll_y), self._top_to_see(self.cursor))))

    def _scroll(self, top: int) -> None:
        self.virtual_size = Size(0, self._top_to_see(len(self.rows) - 1) + self.size.height)
        self.scroll_to(y=top, animate=False, force=True)

    def _top_to_see(self, last: int) -> int:
        """The earliest row to start from that leaves the whole of this one in view."""
        if not (self.rows and self.size.height):
            return max(last, 0)
        layout = [(column, size) for column, size in self._layout_columns() if column.lines > 1]
        used = 0
        for index in range(last, -1, -1):
            used += max((len(self._cell(index, *each)) for each in layout), default=1)
            if used > self._room:
                return min(index + 1, last)
        return 0

    def _layout_columns(self) -> list[tuple[Column[Row], int]]:
        width, tall = self.size.width, self.size.height >= _TALL
        shown = [column for column in self.columns if column.needs <= width and column.tall in (None, tall)]
        rest = width - _GUTTER - _MARGIN - sum(column.width for column in shown) - _GAP * (len(shown) - 1)
        share, odd = divmod(rest, sum(not column.width for column in shown) or 1)
        shares = iter([share + odd, *[share] * len(shown)])
        return [(column, column.width or max(next(shares), 1)) for column in shown]

    def _lines_in_view(self) -> list[_ScreenLine]:
        layout, lines = self._layout_columns(), list[_ScreenLine]()
        for index in range(round(self.scroll_y), len(self.rows)):
            if len(lines) >= self._room:
                break
            cells = [self._cell(index, column, size) for column, size in layout]
            for number in range(max(map(len, cells), default=1)):
                lines.append(
                    _ScreenLine(index, [cell[number] if number < len(cell) else _BLANK for cell in cells])
                )
        return lines[: self._room]

    def _cell(self, index: int, column: Column[Row], size: int) -> list[Text]:
        """A cell's lines. The last holds all that is left, and is cut when it is painted."""
        whole = column.cell(self.rows[index])
        text = highlighted(whole, self.highlighter if column.searched else None)
        if column.lines == 1:
            return [text]
        if whole.no_wrap:
            return list(text.split("\n"))
        most = column.lines if self.size.height >= _TALL else _LINES_WHEN_LOW
        starts = breaks(text.plain, size)[:-1][:most]
        if len(starts) < 2:
            return [text]
        lines = [Text.assemble(text)[start:end] for start, end in pairwise([*starts, len(text)])]
        for line in lines:
            line.rstrip()
        return lines

    def _paint(self, gutter: Text, texts: list[Text], tone: str = "") -> Strip:
        cells = [(gutter, _GUTTER, False)]
        for text, (column, size) in zip(texts, self._drawn_columns, strict=True):
            cells += [(text, size, column.right), (_BLANK, _GAP, False)]
        return paint_cells(self, cells, self.scrollable_content_region.width, tone)

    def _empty_line(self, y: int, width: int) -> Text:
        room = max(width - 4, 1)
        lines = [line for text in self.empty for line in text.wrap(self.app.console, room)]
        index = y - max(0, (self.size.height - len(lines)) // 2 - 1)
        if not 0 <= index < len(lines):
            return Text()
        return Text.assemble(" " * ((width - lines[index].cell_len) // 2), lines[index])
