"""A list with search, filters, sorting and a detail area: the shape of most panes."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.panes.base import Pane
from learnboard_tui.ui.panes.registry import PANES, VIEW_OF, panes_of
from learnboard_tui.ui.panes.sort_filter import Arrangement, Sort
from learnboard_tui.ui.state.searching import Searcher, highlighter
from learnboard_tui.ui.text.prose import Paragraph, guidance, joined, plain
from learnboard_tui.ui.widgets.drawing import set_titles, view_switch
from learnboard_tui.ui.widgets.reader import ProseReader
from learnboard_tui.ui.widgets.table import Column, RowTable, fit_columns

if TYPE_CHECKING:
    from learnboard_tui.ui.widgets.text_box import LineBox

Row = TypeVar("Row")

MARK_SECONDS = 4.0
READING = [Text("Reading…", "muted")]


class ListPane(Pane, Generic[Row]):
    """A pane of rows that can be searched, filtered and sorted, with the selected row's details."""

    VIEWS: ClassVar[tuple[str, ...]] = ()
    SEARCH_PROMPT = "Type to search"
    ENTER_IN_SEARCH = "keep the matches"

    def __init__(self, board: Host) -> None:
        super().__init__(board)
        self.view = self.views()[0]
        self.arrangement = Arrangement(self)
        self.rows: Sequence[Row] = ()
        self.table: RowTable[Row] = RowTable((), self.key, id="rows")
        self.reader = ProseReader(id="text")
        self.sought = ""
        """What is typed in the search box."""
        self._listed: Searcher[Row] = Searcher((), self.search_text)
        self._seen: dict[str, object] | None = None
        """Each row's signature at the last look. None before the first, at which nothing is news."""
        self._marks = Counter[str]()
        """For each marked row, how many of its changes are recent."""
        self._error = ""
        self._shown_key: str | None = None
        self._turn = asyncio.Lock()
        self._list_frame = Vertical(*self.list_widgets(), id="list", classes="frame")
        self.detail_frame = Vertical(*self.detail_widgets(), id="detail", classes="frame")
        self.table.marked = self._marks
        self.table.empty = READING

    # What each list says about itself.

    def views(self) -> list[str]:
        return list(self.VIEWS)

    def fetch(self) -> Sequence[Row]:
        """The present view's rows. Runs on a thread."""
        raise NotImplementedError

    def key(self, row: Row) -> str:
        raise NotImplementedError

    def columns(self) -> list[Column[Row]]:
        raise NotImplementedError

    def search_text(self, row: Row) -> str:
        raise NotImplementedError

    def describe(self, row: Row) -> tuple[str, list[Paragraph]]:
        """The detail area's title and text."""
        raise NotImplementedError

    def nothing_yet(self) -> list[Text]:
        """What to do next, for a list with no rows."""
        raise NotImplementedError

    def nothing_matches(self) -> list[Text]:
        return guidance("Nothing matches.", "", self.board.advice("back", "shows everything again"))

    def facets(self) -> Mapping[str, Callable[[Row], str]]:
        return {}

    def sorts(self) -> Mapping[str, Sort[Row]]:
        """The orders on offer, by name. The first is the default."""
        return {}

    def signature(self, row: Row) -> object:
        """What to compare between reloads. A row is marked when it changes."""
        return row

    def signatures(self, rows: Sequence[Row]) -> dict[str, object]:
        return {self.key(row): self.signature(row) for row in rows}

    def list_title(self) -> str | Content:
        views = self.tab_views()
        others = self.board.attention.panes - {self.place}
        return view_switch(list(views), self.view, changed=[view for view in views if views[view] in others])

    def narrowed_to(self) -> str:
        """What the fetched rows are limited to, for the status."""
        return ""

    def copy_text(self, row: Row) -> str:
        return self.search_text(row)

    def has_brief_details(self) -> bool:
        """Whether the details are short, so that the list gets more of the width."""
        return False

    def is_filling(self) -> bool:
        """Whether the past is still being read into it. If so, a cursor at the top stays there."""
        return False

    def list_widgets(self) -> list[Widget]:
        return [self.table]

    def detail_widgets(self) -> list[Widget]:
        return [self.reader]

    def row_actions(self, row: Row) -> dict[str, str]:
        return {}

    def list_actions(self) -> dict[str, str]:
        return {}

    # What they all do.

    def compose(self) -> ComposeResult:
        yield self._list_frame
        yield self.detail_frame

    def tab_views(self) -> dict[str, str]:
        """Its own views among those of the other panes in its tab, each with the name of its pane."""
        own = dict.fromkeys(self.views(), self.place)
        views: dict[str, str] = {}
        for name in panes_of(VIEW_OF.get(self.place, self.place)):
            views |= own if name == self.place else {PANES[name].title: name}
        return views

    @property
    def selected(self) -> Row:
        if (row := self.table.selected) is None:
            raise LearnboardError("Nothing is selected.")
        return row

    @property
    def is_low(self) -> bool:
        """Whether the details have only a few lines, under the list."""
        return not (self.board.app.is_wide or self.has_class("-zoomed"))

    @property
    def gap(self) -> list[Paragraph]:
        """A blank line for the details, where they have room for one."""
        return [] if self.is_low else [Paragraph()]

    @cached_property
    def search_box(self) -> LineBox:
        """The search box, made at the first search: the launch is quicker without Textual's text boxes."""
        from learnboard_tui.ui.widgets.text_box import LineBox

        return LineBox(placeholder=self.SEARCH_PROMPT)

    @property
    def searching(self) -> bool:
        return self.has_class("-searching") and self.screen.focused is self.search_box

    def actions(self) -> dict[str, str]:
        row = self.table.selected
        narrowed = self.sought or self.arrangement.filters or self.has_class("-zoomed")
        own = ({} if row is None else self.row_actions(row)) | self.list_actions()
        offered = {
            "back": "back" if narrowed else "",
            **own,
            "search": "search" if self.rows else "",
            "view": "view" if len(self.tab_views()) > 1 else "",
            "filter": "filter" if self.rows and self.facets() else "",
            "sort": "sort" if self.rows and self.sorts() else "",
            **({} if row is None else {"copy": "copy", "open": "enlarge"}),
        }
        return {action: label for action, label in (offered | own).items() if label}

    def take_focus(self) -> None:
        self.screen.set_focus(self.reader if self.has_class("-zoomed") else self.table)

    def move(self, action: str) -> None:
        if self.searching:
            self.table.move(action)
        else:
            super().move(action)

    async def reload(self) -> None:
        async with self._turn:
            if self.view not in self.views():
                self._enter_view(self.views()[0])
            view, error = self.view, ""
            try:
                rows, seen = await asyncio.to_thread(self._fetch_with_signatures)
            except (LearnboardError, OSError) as fault:
                rows, seen, error = (), {}, explain(fault)
            if view == self.view:
                self.rows, self._error = rows, error
                self._mark_changes(seen)
                await self._list(keep=bool(self.table.cursor) or not self.is_filling())

    async def annotate(self) -> None:
        """Redraw the rows, and an empty list's advice, which may rest on the other memories."""
        if not self.table.rows and self._seen is not None:
            self.table.empty = self._why_empty()
        self.table.refresh()
        set_titles(self._list_frame, self.list_title(), self._status())

    async def relist(self, *, keep: bool = True) -> None:
        async with self._turn:
            await self._list(keep=keep)

    async def reveal(self, key: str) -> None:
        if not self.table.select(key):
            self.arrangement.filters.clear()
            self._close_search()
            await self.relist()
            self.table.select(key)

    async def start_over(self) -> None:
        """Fetch the rows as if the pane were new."""
        async with self._turn:
            self._enter_view(self.view)
        self.remove_class("-zoomed")
        self.stale = False
        await self.reload()

    async def switch_view(self, view: str) -> None:
        if (name := self.tab_views().get(view, self.place)) != self.place:
            await self.board.show_pane(name)
            if isinstance(pane := self.board.pane, ListPane):
                await pane.switch_view(pane.views()[0])
        elif view != self.view:
            async with self._turn:
                self._enter_view(view)
            await self.reload()

    async def back(self) -> bool:
        if self.has_class("-zoomed") or not (self.screen.focused is self.table or self.searching):
            self.remove_class("-zoomed")
            self.show_details()
        elif self.sought or self.searching:
            self._close_search()
            await self.relist()
        elif self.arrangement.filters:
            self.arrangement.filters.clear()
            await self.relist()
        else:
            return False
        self.take_focus()
        return True

    async def type_in_search(self, event: events.Key | events.Paste) -> None:
        await self.search_box.receive(event)
        if self.search_box.value != self.sought:
            self.sought = self.search_box.value
            async with self._turn:
                await self._show_matches(keep=False)

    async def finish_search(self) -> None:
        """Enter in the search box: the matches stay, and keys act on them."""
        if not self.sought.strip():
            self._close_search()
        self.take_focus()

    async def matching(self, query: str) -> Sequence[Row]:
        return await self._listed.search(query)

    async def do_search(self) -> None:
        if not self.search_box.is_mounted:
            await self._list_frame.mount(Horizontal(Static("/"), self.search_box, id="search"), before=0)
        self.remove_class("-zoomed").add_class("-searching")
        self.screen.set_focus(self.search_box)
        await self._listed.prepare()

    async def do_view(self) -> None:
        views = list(self.tab_views())
        await self.switch_view(views[(views.index(self.view) + 1) % len(views)])

    async def do_open(self) -> None:
        self.toggle_class("-zoomed")
        self.take_focus()
        self.show_details()

    async def do_copy(self) -> None:
        self.board.copy(self.copy_text(self.selected))

    async def do_filter(self) -> None:
        await self.board.open(self.arrangement.filter_picker())

    async def do_sort(self) -> None:
        await self.board.open(self.arrangement.sort_picker())

    def show_details(self) -> None:
        row = self.table.selected
        title, paragraphs = ("", []) if row is None else self.describe(row)
        key = None if row is None else self.key(row)
        self.reader.show(paragraphs, keep=key == self._shown_key)
        self._shown_key = key
        set_titles(self.detail_frame, title)
        set_titles(self._list_frame, self.list_title(), self._status())
        self.board.app.refresh_bars()

    def on_table_moved(self, event: RowTable.Moved) -> None:
        if event.table is self.table:
            self.show_details()

    def on_table_clicked(self, event: RowTable.Clicked) -> None:
        if event.times == 2:
            self.board.request("open")

    def on_table_header_clicked(self, event: RowTable.HeaderClicked) -> None:
        for name, sort in self.sorts().items():
            if sort.column and sort.column == event.title:
                self.app.call_later(self.arrangement.sort_by, name)

    def on_click(self, event: events.Click) -> None:
        if view := event.style.meta.get("view"):
            self.app.call_later(self.switch_view, view)

    def on_resize(self) -> None:
        self.show_details()

    def on_descendant_focus(self) -> None:
        self.table.driven = self.searching
        self.table.refresh()
        self.board.app.refresh_bars()

    def _fetch_with_signatures(self) -> tuple[Sequence[Row], dict[str, object]]:
        rows = self.fetch()
        return rows, self.signatures(rows)

    def _mark_changes(self, seen: dict[str, object]) -> None:
        """Put a dot beside each row that has changed, for a few seconds."""
        before, self._seen = self._seen, seen
        changed = [] if before is None else [key for key, now in seen.items() if before.get(key) != now]
        if changed:
            self._marks.update(changed)
            self.table.set_timer(MARK_SECONDS, partial(self._unmark, changed))

    def _unmark(self, keys: list[str]) -> None:
        self._marks -= Counter(keys)
        self.table.refresh()

    def _enter_view(self, view: str) -> None:
        self.view, self._seen, self.arrangement = view, None, Arrangement(self)
        self.rows = ()
        self._close_search()
        self.table.empty = READING
        self.table.show(())

    def _close_search(self) -> None:
        if self.sought:
            self.sought = self.search_box.value = ""
        if self.searching:
            self.take_focus()
        self.remove_class("-searching")

    async def _list(self, *, keep: bool) -> None:
        self._listed = Searcher(await asyncio.to_thread(self.arrangement.apply), self.search_text)
        self.table.columns = fit_columns(self.columns(), self.rows)
        self.set_class(self.has_brief_details(), "-brief")
        await self._show_matches(keep=keep)

    async def _show_matches(self, *, keep: bool) -> None:
        query = self.sought
        matches = await self.matching(query)
        self.table.highlighter = self.reader.highlighter = highlighter(query)
        self.table.empty = [] if matches else self._why_empty()
        self.set_class(not self.rows, "-empty")
        if not matches and self.has_class("-zoomed"):
            self.remove_class("-zoomed").take_focus()
        self.table.show(matches, keep=keep)

    def _why_empty(self) -> list[Text]:
        if self._error:
            return [plain(self._error, "bad")]
        if not self.rows:
            return self.nothing_yet()
        return self.nothing_matches()

    def _status(self) -> str:
        shown, total = len(self.table.rows), len(self.rows)
        place = f"{self.table.cursor + 1:,}/{shown:,}" if shown else ""
        if shown != total:
            place = f"{place or 0} of {total:,}"
        return joined([self.narrowed_to(), *self.arrangement.summary(), place]).plain
