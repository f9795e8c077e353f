"""Pass on a command line that may run `learnboard`. Most do not, and then nothing more is imported."""

from __future__ import annotations

from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.project import Project


def handle(project: Project, event: Event) -> Reply:
    if "learnboard" not in event.command:
        return Reply()
    from learnboard_tui.agents.handlers import session

    return session.handle(project, event)
