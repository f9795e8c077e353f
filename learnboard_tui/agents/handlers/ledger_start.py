"""Tell the ledger that a session starts."""

from __future__ import annotations

from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.ledger.recorder import Recorder
from learnboard_tui.project import Project


def handle(project: Project, event: Event) -> Reply:
    Recorder(project, event.session, event.client).start_session(event.source)
    return Reply()
