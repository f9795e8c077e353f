"""Having the project's sessions kept, for a user who never opens the board."""

from __future__ import annotations

from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.loop.keeper import start_keeper
from learnboard_tui.project import Project


def handle(project: Project, event: Event) -> Reply:
    start_keeper(project, event.client)
    return Reply()
