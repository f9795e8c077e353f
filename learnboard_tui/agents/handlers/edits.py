"""Ask the ledger before an edit, and tell it afterwards."""

from __future__ import annotations

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.ledger.recorder import Recorder
from learnboard_tui.project import Project


def handle(project: Project, event: Event) -> Reply:
    recorder = Recorder(project, event.session, event.client, agent=event.agent)
    if event.kind == base.AFTER_EDIT:
        return Reply(context=recorder.after_edit(event.edits))
    decision = recorder.before_edit(event.edits, hold_note=not event.notes_before_edit)
    return Reply(deny=decision.deny, context=decision.note)
