"""The session that a lesson or a suggestion came from."""

from __future__ import annotations

import os
import re
import time
from typing import TYPE_CHECKING, NamedTuple

from learnboard_tui.errors import LearnboardError
from learnboard_tui.loop import journal
from learnboard_tui.notebook.entry_identity import EntryRef, locate, mark_of
from learnboard_tui.notebook.library import Library
from learnboard_tui.sessions.hook_state import latest_session

if TYPE_CHECKING:
    from learnboard_tui.notebook.model import Entry, Snapshot
    from learnboard_tui.project import Project
    from learnboard_tui.sessions.store import Sessions

_ORIGIN = {"origin": str, "at": float, "id": str, "text": str}
_DRAFT = {"breakthrough": str, "id": str, "text": str}
_AT_WORK_SECONDS = 2 * 3600
_OPENING_WORDS = 10
_SESSIONS_SEARCHED = 50


class Origin(NamedTuple):
    """A moment in a session."""

    session: str
    time: float


def record_origin(project: Project, entry: Entry, origin: Origin | None = None) -> None:
    """Note the session that an entry came from, by default the latest. Never raises: the entry is saved."""
    now = time.time()
    origin = origin or Origin(latest_session(project, since=now - _AT_WORK_SECONDS), now)
    mark = mark_of(entry)
    row = {"origin": origin.session, "at": float(origin.time), "id": mark.id, "text": mark.text}
    try:
        if origin.session:
            journal.append(project, journal.ORIGINS, [row])
    except (LearnboardError, OSError):
        return


def origin_of(project: Project, snapshot: Snapshot, entry: Entry, sessions: Sessions) -> Origin | None:
    """Where an entry came from: as recorded, else the wall behind its draft, else the step that wrote it."""

    def about_it(rows: list[journal.Row]) -> list[journal.Row]:
        marks = [EntryRef(row["id"], row["text"]) for row in rows]
        found = locate(marks, snapshot.entries(entry.kind) if entry.source else [entry])
        return [
            row for row, mark in zip(rows, marks, strict=True) if mark in found and found[mark].id == entry.id
        ]

    if recorded := about_it(journal.read(project, journal.ORIGINS, _ORIGIN)):
        return Origin(recorded[-1]["origin"], recorded[-1]["at"])
    if drafts := {row["breakthrough"] for row in about_it(journal.read(project, journal.DECISIONS, _DRAFT))}:
        from learnboard_tui.ledger.reader import Ledger

        with Ledger(project) as ledger:
            for breakthrough in ledger.breakthroughs(limit=None):
                if breakthrough.id in drafts:
                    return Origin(breakthrough.session, breakthrough.time)
    path = Library(project).path_of(entry) if entry.notebook else snapshot.path
    return _first_written(entry, os.path.basename(path), sessions)


def _first_written(entry: Entry, notebook: str, sessions: Sessions) -> Origin | None:
    from learnboard_tui.sessions.steps import COMMAND, EDIT

    if not (opening := " ".join(_words(entry.text).split()[:_OPENING_WORDS])):
        return None
    matches = [*sessions.search(opening, _SESSIONS_SEARCHED), *sessions.search(notebook, _SESSIONS_SEARCHED)]
    for session in sorted({match.session for match in matches}, key=lambda each: each.started):
        for step in sessions.steps(session, (COMMAND, EDIT)):
            if step.kind == COMMAND:
                written = step.text if "learnboard" in step.text or notebook in step.text else ""
            else:
                added = [line for line in step.diff.split("\n") if line.startswith("+")]
                written = " ".join(added) if os.path.basename(step.path) == notebook else ""
            if opening in _words(written) and not step.error:
                return Origin(session.id, step.time)
    return None


def _words(text: str) -> str:
    """A text's words alone, since quoting differs between a command line, a table and the entry."""
    return " ".join(re.findall(r"[^\W_]+", text))
