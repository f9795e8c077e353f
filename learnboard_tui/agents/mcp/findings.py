"""What the `search` tool finds beside facts: lessons, and passages of past sessions."""

from __future__ import annotations

import functools
import threading
import time

from learnboard_tui.loop.context.gone_files import GoneFiles
from learnboard_tui.loop.context.lesson_search import relevant_lessons
from learnboard_tui.loop.context.lines import LONGEST_ID, about_this_project, data_line, entry_text, labelled
from learnboard_tui.loop.context.sources import UnavailableSources
from learnboard_tui.loop.tracking.hook_state import latest_session
from learnboard_tui.project import Project
from learnboard_tui.sessions.store import Sessions

_MAX_LESSON = 1500
_ASKING_SECONDS = 2 * 3600
_MAX_SESSIONS = 3
_MAX_PASSAGE = 300
_PATIENCE_SECONDS = 1.0


class SessionFinder:
    """The project's past sessions. Their index catches up on a thread, for which a search waits briefly."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._sessions = Sessions(project)
        self._lock = threading.Lock()
        self._indexing: threading.Thread | None = None
        self._wait_until = 0.0

    @property
    def is_complete(self) -> bool:
        return not (self._indexing and self._indexing.is_alive())

    def catch_up(self) -> None:
        with self._lock:
            if self.is_complete:
                # If it fails, so will the search, which names the cause.
                refresh = functools.partial(UnavailableSources().read, "sessions", self._sessions.refresh)
                self._indexing = threading.Thread(target=refresh, daemon=True)
                self._indexing.start()
                self._wait_until = time.monotonic() + _PATIENCE_SECONDS

    def search(self, query: str, limit: int) -> list[dict[str, str]]:
        """The session that asks comes last, as it mostly holds just the question."""
        if self._indexing:
            self._indexing.join(max(self._wait_until - time.monotonic(), 0))
        asking = latest_session(self._project, since=time.time() - _ASKING_SECONDS)
        matches = self._sessions.search(query, limit + 1)
        matches.sort(key=lambda match: match.session.id == asking)
        return [
            {
                "id": data_line(match.session.id, 80),
                "date": match.session.day,
                "kind": match.kind,
                "passage": data_line(match.passage, _MAX_PASSAGE),
            }
            for match in matches[:limit]
        ]


class Findings:
    """The lessons and sessions that one query finds, masked. A memory that is broken is named, not raised."""

    def __init__(self, project: Project, query: str, limit: int, history: SessionFinder) -> None:
        gaps = UnavailableSources()
        self.lessons = gaps.read("notebook", lambda: _lessons(project, gaps, query, limit)) or []
        self.sessions = gaps.read("sessions", lambda: history.search(query, min(limit, _MAX_SESSIONS))) or []
        self.notices = [data_line(str(gap)) for gap in gaps.missing]
        self.notices += [] if history.is_complete else ["Older sessions are still being indexed."]

    def lines(self) -> list[str]:
        lessons = [
            labelled(each["id"], [each[key] for key in ("kind", "stale") if key in each], each["text"])
            for each in self.lessons
        ]
        sessions = [
            labelled(each["id"], [each["date"], each["kind"]], each["passage"]) for each in self.sessions
        ]
        return [
            *(["Lessons (cite one that you rely on with `use_lesson`):", *lessons] if lessons else []),
            *(["Past sessions (`learnboard session show ID` has the rest):", *sessions] if sessions else []),
        ]

    def to_json(self) -> dict[str, object]:
        return {"lessons": self.lessons, "sessions": self.sessions}


def _lessons(project: Project, gaps: UnavailableSources, query: str, limit: int) -> list[dict[str, str]]:
    found = []
    with GoneFiles(project) as gone:
        for entry in relevant_lessons(project, gaps.notebook(project, None, skim=True), query, limit):
            row = {"id": data_line(entry.id, LONGEST_ID), "text": entry_text(entry, _MAX_LESSON, _MAX_LESSON)}
            row |= {"kind": "guideline"} if entry.kind == "suggestion" else {}
            if remarks := gone.remarks(about_this_project(entry)):
                row["stale"] = remarks[0]
            found.append(row)
    return found
