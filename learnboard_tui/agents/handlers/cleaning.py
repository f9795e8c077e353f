"""Prepare for a `git clean`, and afterwards have the agent tell the user what it took."""

from __future__ import annotations

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.loop.tracking.cleaning import secure, take_news
from learnboard_tui.project import Project


def handle(project: Project, event: Event) -> Reply:
    secure(project)
    if event.kind not in (base.AFTER_RUN, base.SESSION_START):
        return Reply()
    news = take_news(project, after_clean="git clean" in event.command)
    return Reply(context=" ".join(["learnboard: tell the user this.", *news]) if news else "")
