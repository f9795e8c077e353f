"""What the hook tells the agent outside edits and checks."""

from __future__ import annotations

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event
from learnboard_tui.project import Project


def context_for(project: Project, event: Event) -> str:
    """Text for the model, or "". At STOP, text makes the agent go on.

    Called for SESSION_START, SUBAGENT_START, PROMPT, STOP and OWN_TOOL, and for the AFTER_RUN of a
    shell command in which `learnboard` appears. The hook logs whatever this raises.
    """
    if event.kind in (base.SESSION_START, base.SUBAGENT_START):
        from learnboard_tui.ledger.briefing import briefing

        return briefing(project)
    return ""
