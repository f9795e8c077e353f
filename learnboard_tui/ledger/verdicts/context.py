"""All that a verdict may rest on, and the events that it may ask to have logged."""

from __future__ import annotations

import os

from learnboard_tui.ledger.storage.events import new_event, shown_place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from learnboard_tui.ledger.storage.event_types import AttemptEvent, PlaceChange, PlaceState
    from learnboard_tui.ledger.storage.events import NewEvent
    from learnboard_tui.ledger.storage.history import LedgerHistory
    from learnboard_tui.ledger.storage.session_files import SessionFiles
    from learnboard_tui.project import Project

    Remark = tuple[NewEvent, str]
    """The event to log, and what to tell the agent."""


class VerdictContext:
    """One moment of one session: the project, the past, and the session's edits that await a check."""

    def __init__(
        self,
        project: Project,
        history: LedgerHistory,
        files: SessionFiles,
        session: str,
        client: str,
        now: float,
    ) -> None:
        self.project = project
        self.settings = project.settings
        self.history = history
        self.files = files
        self.session = session
        self.now = now
        self.branch = project.branch
        self._client = client

    def event(self, kind: str, /, **fields: object) -> NewEvent:
        """An event of this session, dated now."""
        return new_event(
            kind, self.now, session=self.session, client=self._client, branch=self.branch, **fields
        )

    def hit_event(
        self, kind: str, attempt: AttemptEvent, changes: Sequence[PlaceChange], why: str
    ) -> NewEvent:
        """A denial, a would-be denial or a note about these places of an attempt."""
        file = changes[0]["file"]
        places = [shown_place(change["place"]) for change in changes if change["file"] == file]
        return self.event(
            kind, id=os.urandom(6).hex(), attempt=attempt["id"], file=file, places=places, why=why
        )

    def safe_event(self, fixes: Iterable[PlaceChange], check: str) -> NewEvent:
        """This code may come back, as far as `check` goes."""
        states: list[PlaceState] = [
            {"file": fix["file"], "place": fix["place"], "core": fix["core"], "check": check} for fix in fixes
        ]
        return self.event("safe", states=states)
