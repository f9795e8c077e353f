"""The pitfalls' handler: learn from each step, and tell of those that apply. On the hook's common path."""

from __future__ import annotations

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.pitfalls.folder import Folder
from learnboard_tui.project import Project


def handle(project: Project, event: Event) -> Reply:
    if event.kind == base.BEFORE_RUN and not Folder(project).watched(event.command):
        return Reply()
    from learnboard_tui.pitfalls.learner import Learner

    learner = Learner(project, event.session)
    if event.kind == base.BEFORE_RUN:
        return Reply(context=learner.foresee(event.command, event.cwd) if event.notes_before_edit else "")
    if event.kind == base.AFTER_RUN and not event.command:
        return Reply()
    from learnboard_tui.sessions.hook_state import HookState

    with HookState(project, event.session) as state:
        learner.trail = dict(state.trail)
        notes = [learner.take(step) for step in event.steps]
        if learner.trail != state.trail:
            state.trail = learner.trail
            state.save()
    # Not held from before the call, since the call may have shown that the mistake is gone.
    if event.command and not event.notes_before_edit:
        notes.insert(0, learner.foresee(event.command, event.cwd))
    return Reply(context="\n".join(filter(None, notes)))
