"""All that a verdict may rest on, and the events that it may ask to have logged."""

from __future__ import annotations

import os

from learnboard_tui.ledger.storage.events import change_at, new_event, shown_place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from learnboard_tui.ledger.storage.event_types import AttemptEvent, PlaceChange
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

    def is_safe(self, file: str, place: str, core: str, check: str = "") -> bool:
        """Whether this is code from before the attempts, or code that passed `check` or a wider one."""
        passed = self.history.checks_passed_by(file, place, core)
        return "" in passed or (bool(check) and any(vouches_for(each, check) for each in passed))

    def is_origin(self, file: str, place: str, core: str) -> bool:
        """Whether code that a session finds in a place is its starting point, and no failed fix."""
        if not self.history.has_failed(file, place, core):
            return True
        recent = self.history.latest_at(file, place)
        own = next((attempt for attempt in recent if attempt["session"] == self.session), None)
        return own is None or own["verdict"] != "fail" or change_at(own, file, place)["core"] != core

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


def vouches_for(wider: str, narrower: str) -> bool:
    """Whether a pass of one check speaks for another. The toolchains are loaded only if the two differ."""
    if wider == narrower:
        return True
    from learnboard_tui.ledger.runs.covers import covers

    return covers(wider, narrower)
