"""Learn pitfalls from each step, and tell of those that apply."""

from __future__ import annotations

from learnboard_tui.agents.clients.base import HookEvent, Reply
from learnboard_tui.project import Project


def handle(project: Project, event: HookEvent) -> Reply:
    return Reply()
