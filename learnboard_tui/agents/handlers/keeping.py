"""Having the project's sessions kept, for a user who never opens the board, and naming an unfinished one."""

from __future__ import annotations

from learnboard_tui.agents.clients.base import SESSION_START, Event, Reply
from learnboard_tui.loop.keeper import start_keeper
from learnboard_tui.project import Project
from learnboard_tui.sessions.unfinished import pointer

_CLIENTS_LIMIT = 10_000


def handle(project: Project, event: Event) -> Reply:
    is_fresh = event.kind == SESSION_START and event.source not in ("resume", "compact")
    line = pointer(project, event.session) if is_fresh else ""
    start_keeper(project, event.client)
    # A briefing that fills what a client takes would be cut for one more line.
    return Reply(context=line if project.settings.brief_budget + len(line) < _CLIENTS_LIMIT else "")
