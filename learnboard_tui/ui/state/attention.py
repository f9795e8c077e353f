"""What has happened in a project that the user has not looked at yet, and where they left off."""

from __future__ import annotations

import contextlib
import os
import time
from typing import TYPE_CHECKING, NamedTuple

from learnboard_tui.basics import codec
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.basics.text import one_line

if TYPE_CHECKING:
    from learnboard_tui.pitfalls.records import Pitfall
    from learnboard_tui.project import Project
    from learnboard_tui.ui.state.project_state import ProjectState

_FORMAT = 1
_LEDGER_TITLES = {"deny": "A repeated fix was denied", "warn": "A repeated fix was let through"}


class Bookmark(NamedTuple):
    """What the board remembers of one project between launches."""

    tab: str
    seen_until: float
    """Denials up to this time need no more attention."""


def read_bookmark(project: Project) -> Bookmark | None:
    try:
        with open(bookmark_file(project), "rb") as file:
            kept = codec.decode(file.read())
        return Bookmark(str(kept["tab"]), float(kept["seen_until"])) if kept["v"] == _FORMAT else None
    except (OSError, ValueError, TypeError, KeyError):
        return None


def write_bookmark(project: Project, bookmark: Bookmark) -> None:
    """Keep the bookmark, if that is possible. The board works as well without it."""
    if kept := read_bookmark(project):
        # Another board may have shown later denials.
        bookmark = bookmark._replace(seen_until=max(kept.seen_until, bookmark.seen_until))
    with contextlib.suppress(OSError):
        data = codec.encode({"v": _FORMAT, **bookmark._asdict()})
        write_atomic(bookmark_file(project), data, private=True, durable=False)


def bookmark_file(project: Project) -> str:
    return os.path.join(project.cache_dir, "board", f"{codec.digest(project.main_root)}.json")


class Denial(NamedTuple):
    """A time that the hook refused the agent, or would have outside warn mode."""

    time: float
    title: str
    subject: str
    kind: str
    """With `id`, the entry that explains it."""
    id: str


class Attention:
    """The denials that wait to be seen, and the tabs whose rows changed out of sight."""

    def __init__(self, memories: ProjectState, seen_until: float) -> None:
        self._memories = memories
        self._opened = time.time()
        self._known: set[Denial] = set()
        self._known_pitfalls: set[str] = set()
        self.seen_until = seen_until
        self.denials: list[Denial] = []
        """Oldest first."""
        self.panes: set[str] = set()
        """Those whose rows have changed since they were last in view."""
        self._rows: dict[str, object] = {}

    def note_change(self, topic: str, *, is_news: bool) -> None:
        """Mark the panes whose rows differ now. A file can change and leave every row as it was."""
        for pane, rows in self._rows_from(topic).items():
            if is_news and rows != self._rows.get(pane, rows):
                self.panes.add(pane)
            self._rows[pane] = rows

    def take_denials(self) -> list[Denial]:
        """Queue the new denials, and return those that happened while this project was open."""
        recent = {each for each in self._on_record() if each.time > self.seen_until}
        new, self._known = sorted(recent - self._known), self._known | recent
        self.denials = sorted([*self.denials, *new])
        return [each for each in new if each.time > self._opened]

    def take_pitfalls(self) -> list[Pitfall]:
        """The pitfalls that have been noticed since the last call."""
        new = [each for each in self._memories.active_pitfalls if each.id not in self._known_pitfalls]
        self._known_pitfalls.update(each.id for each in new)
        return [each for each in new if each.last_seen > self._opened]

    def see(self, kind: str = "", entry_id: str = "") -> None:
        """Mark as seen the denials that this entry explains; by default all."""
        self.denials = [each for each in self.denials if kind and (each.kind, each.id) != (kind, entry_id)]
        waiting_since = self.denials[0].time if self.denials else time.time()
        # A clock that was ahead must not hide what comes next.
        seen = [each.time for each in self._known if each.time < min(waiting_since, time.time())]
        self.seen_until = max([self.seen_until, *seen])
        self._known = {each for each in self._known if each.time > self.seen_until}

    def _rows_from(self, topic: str) -> dict[str, object]:
        """For each pane that lists this memory, a value that changes with its rows."""
        memories = self._memories
        if topic == "notebook":
            return {
                tab: [entry.source for entry in getattr(memories.snapshot, tab)]
                for tab in ("lessons", "tools", "suggestions")
            }
        if topic == "ledger":
            return {topic: list(memories.events)}
        if topic == "rules":
            return {topic: ([rule.to_json() for rule in memories.rules_in_force], len(memories.firings))}
        if topic == "pitfalls":
            return {topic: {each.id for each in memories.active_pitfalls}}
        if topic == "sessions":
            known = memories.history.by_id.values()
            return {topic: {each.id for each in known if not each.parent and each.started > self._opened}}
        return {topic: memories.facts_version} if topic == "facts" else {}

    def _on_record(self) -> list[Denial]:
        return [
            *(
                Denial(each.time, _LEDGER_TITLES[each.kind], _place(each.summary), "ledger", each.id)
                for each in self._memories.denials
            ),
            *(
                Denial(each.time, "A rule denied this", one_line(each.subject, 200), "rule", each.rule)
                for each in self._memories.firings
                if each.outcome == "denied"
            ),
        ]


def _place(summary: str) -> str:
    return summary.removeprefix("denied ").removeprefix("would deny ")
