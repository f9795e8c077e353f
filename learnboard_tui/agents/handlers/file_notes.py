"""Tell the lessons and facts about a file that the agent edits."""

from __future__ import annotations

from learnboard_tui.agents.clients.base import HookEvent, Reply
from learnboard_tui.project import Project


def handle(project: Project, event: HookEvent) -> Reply:
    return Reply()
