"""One search across lessons, suggestions, tools, facts, the ledger and past sessions."""

from __future__ import annotations

from collections.abc import Collection, Sized
from typing import TYPE_CHECKING, NamedTuple

from learnboard_tui.basics.text import one_line
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.loop.context.sources import UnavailableSources, opened
from learnboard_tui.notebook.model import Entry, Snapshot
from learnboard_tui.notebook.search import SearchIndex
from learnboard_tui.project import Project
from learnboard_tui.sessions.records import Match
from learnboard_tui.sessions.store import Sessions

if TYPE_CHECKING:
    from learnboard_tui.memory.facts import Facts

KINDS = ("lesson", "suggestion", "tool", "fact", "attempt", "session")

_MAX_ATTEMPTS = 5000
_MAX_LINE = 400
_SEARCHED_DIFF = 600
INDEXING_SECONDS = 1.5


class Hit(NamedTuple):
    """One result of a search across the memories."""

    kind: str
    """One of KINDS. An `attempt` is a row of the ledger."""
    id: str
    text: str
    """One printable line."""


class Finder:
    """A search across the memories.

    Reads and indexes everything once, which is slow; a search is then quick enough for each keystroke.

    It holds the active facts and the ledger's newest 5,000 attempts. Sessions are searched in their own
    index, which gets a moment to catch up, newest first.
    """

    def __init__(
        self,
        project: Project,
        snapshot: Snapshot | None = None,
        facts: Facts | None = None,
        *,
        refresh: bool = True,
    ) -> None:
        """Pass `refresh=False` if another thread keeps the index of sessions up to date."""
        gaps = UnavailableSources()
        book = gaps.notebook(project, snapshot)
        rows = [_entry_row(entry) for entry in (*book.lessons, *book.suggestions, *book.tools)]
        rows += gaps.read("facts", lambda: _fact_rows(project, facts)) or []
        rows += gaps.read("ledger", lambda: _attempt_rows(project)) or []
        self._sessions = Sessions(project)
        if refresh:
            gaps.read("sessions", lambda: self._sessions.refresh(seconds=INDEXING_SECONDS))
        self.missing = gaps.missing
        self._hits = [hit for hit, _ in rows]
        self._index = SearchIndex([words for _, words in rows])

    def __len__(self) -> int:
        return len(self._hits)

    def search(self, query: str, limit: int = 30, kinds: Collection[str] = KINDS) -> list[Hit]:
        """The best first. Words may come in any order, with typos, or half typed. No words find nothing."""
        found: list[Hit] = []
        for position in self._index.search(query) if query.strip() else ():
            if len(found) >= limit:
                break
            hit = self._hits[position]
            if hit.kind in kinds:
                found.append(hit._replace(text=one_line(hit.text, _MAX_LINE)))
        matches = sessions_beside(found, self._sessions, query, limit) if "session" in kinds else []
        sessions = [Hit("session", each.session.id, session_line(each)) for each in matches]
        return found[: limit - len(sessions)] + sessions


def sessions_beside(found: Sized, sessions: Sessions, query: str, limit: int) -> list[Match]:
    """The sessions that fit beside what was found. That comes first, but leaves them a third of the room."""
    room = max(limit - len(found), limit // 3)
    return UnavailableSources().read("sessions", lambda: sessions.search(query, room)) or []


def session_line(match: Match) -> str:
    return f"{match.session.day} {match.session.client}, {match.kind}: {match.remarked}"


def _entry_row(entry: Entry) -> tuple[Hit, str]:
    text = f"{entry.text} {entry.value('version')}" if entry.kind == "tool" else entry.text
    return Hit(entry.kind, entry.id, text), entry.search_text


def _fact_rows(project: Project, facts: Facts | None) -> list[tuple[Hit, str]]:
    with opened(project, facts) as store:
        return [(Hit("fact", fact.id, fact.text), " ".join([fact.text, *fact.tags])) for fact in store.list()]


def _attempt_rows(project: Project) -> list[tuple[Hit, str]]:
    with Ledger(project) as ledger:
        attempts = ledger.attempts(limit=_MAX_ATTEMPTS)
    rows = []
    for each in attempts:
        text = f"{each.status} in {each.where}" + (f": {each.signature}" if each.signature else "")
        rows.append((Hit("attempt", each.id, text), f"{text} {each.command} {each.diff[:_SEARCHED_DIFF]}"))
    return rows
