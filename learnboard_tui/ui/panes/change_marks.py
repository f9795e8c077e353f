"""The dots beside rows that have just changed."""

from __future__ import annotations

from functools import partial

from textual.widget import Widget

MARK_SECONDS = 4.0


class ChangeMarks:
    """The keys of the rows that changed in the last few seconds."""

    def __init__(self, table: Widget) -> None:
        self._table = table
        self.keys: dict[str, object] = {}
        self.seen: dict[str, object] | None = None
        """Each row's signature at the last look. None before the first, at which nothing is news."""

    def look(self, seen: dict[str, object]) -> None:
        before, self.seen = self.seen, seen
        changed = [] if before is None else [key for key, now in seen.items() if before.get(key) != now]
        if changed:
            batch = object()
            self.keys.update(dict.fromkeys(changed, batch))
            self._table.set_timer(MARK_SECONDS, partial(self._unmark, batch))

    def _unmark(self, batch: object) -> None:
        for key in [key for key, mark in self.keys.items() if mark is batch]:
            del self.keys[key]
        self._table.refresh()
