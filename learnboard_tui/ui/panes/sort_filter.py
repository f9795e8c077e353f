"""Which of a list's rows are shown, and in what order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar

from rich.text import Text

from learnboard_tui.ui.text.prose import plain

if TYPE_CHECKING:
    from learnboard_tui.ui.dialogs.picker import Picker

Row = TypeVar("Row")

_DATES = ("day", "week", "month")
"""The filters whose values keep the order of the rows."""


class Sort(NamedTuple, Generic[Row]):
    """One order in which a list can be shown."""

    key: Callable[[Row], Any] | None = None
    """None keeps the order in which the rows were fetched."""
    descending: bool = False
    column: str = ""
    """Clicking this column's title chooses it."""


class _List(Protocol[Row]):
    @property
    def rows(self) -> Sequence[Row]: ...
    def facets(self) -> Mapping[str, Callable[[Row], str]]: ...
    def sorts(self) -> Mapping[str, Sort[Row]]: ...
    async def relist(self, *, keep: bool = True) -> None: ...


class Arrangement(Generic[Row]):
    """The filters and the order that the user has chosen for a list."""

    def __init__(self, pane: _List[Row]) -> None:
        self._pane = pane
        self.filters: dict[str, str] = {}
        self._sort = ""
        self._reversed = False

    def apply(self) -> list[Row]:
        """The pane's rows, filtered and sorted. Runs on a thread."""
        facets, rows = self._pane.facets(), list(self._pane.rows)
        for name, value in list(self.filters.items()):
            rows = [row for row in rows if name not in facets or facets[name](row) == value]
        sort = self._pane.sorts().get(self._sort_name, Sort[Row]())
        if sort.key:
            rows.sort(key=sort.key)
        return rows[::-1] if sort.descending != self._reversed else rows

    def summary(self) -> list[str]:
        parts = list(self.filters.values())
        if self._sort:
            parts.append(f"by {self._sort}, reversed" if self._reversed else f"by {self._sort}")
        return parts

    def filter_picker(self) -> Picker:
        from learnboard_tui.ui.dialogs.picker import Picker, PickerChoice

        choices = [PickerChoice(Text("Show all"), partial(self._filter_by, "", ""))] if self.filters else []
        for name, facet in self._pane.facets().items():
            counts = Counter(filter(None, map(facet, self._pane.rows)))
            for value, count in counts.items() if name in _DATES else counts.most_common():
                tick = ("  ✓", "good") if self.filters.get(name) == value else ""
                label = Text.assemble((f"{name}  ", "muted"), plain(value), tick)
                choices.append(PickerChoice(label, partial(self._filter_by, name, value), f"{count:,}"))
        return Picker("Filter", choices)

    def sort_picker(self) -> Picker:
        from learnboard_tui.ui.dialogs.picker import Picker, PickerChoice

        names = list(self._pane.sorts())
        choices = [
            PickerChoice(
                Text(name), partial(self.sort_by, name), "reverse it" if name == self._sort_name else ""
            )
            for name in names
        ]
        return Picker("Sort by", choices, start=names.index(self._sort_name))

    async def sort_by(self, name: str) -> None:
        self._reversed = name == self._sort_name and not self._reversed
        self._sort = name
        await self._pane.relist(keep=False)

    @property
    def _sort_name(self) -> str:
        return self._sort or next(iter(self._pane.sorts()), "")

    async def _filter_by(self, name: str, value: str) -> None:
        """Turn a filter on, or off if it is on. With no name, clear them all."""
        if not name:
            self.filters.clear()
        elif self.filters.pop(name, None) != value:
            self.filters[name] = value
        await self._pane.relist()
