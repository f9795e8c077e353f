"""Learn pitfalls from each step, and tell of those that apply. On the hook's common path."""

from __future__ import annotations

import time

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.pitfalls.learner import Learner
from learnboard_tui.project import Project
from learnboard_tui.sessions import steps


def handle(project: Project, event: Event) -> Reply:
    learner = Learner(project, event.session)
    if event.kind == base.BEFORE_RUN:
        return Reply(context=learner.foresee(event.command, event.cwd) if event.notes_before_edit else "")
    step = steps.Step(steps.COMMAND, time.time(), id=event.call_id, agent=event.agent, cwd=event.cwd)
    if event.kind == base.AFTER_READ:
        step.kind, step.path, step.error = steps.READ, event.path, event.output
        learner.take(step)
    elif event.kind == base.AFTER_EDIT:
        for edit in event.edits:
            step.kind, step.path = steps.EDIT, edit.path
            learner.take(step)
    elif event.command:
        from learnboard_tui.learn.steps import take_step

        step.text, step.output, step.exit_code = event.command, event.output, event.exit_code
        step.pending = event.background
        note = take_step(project, event.session, step, run=event.run)
        # Such a client drops what is said before a call.
        late = "" if event.notes_before_edit else learner.foresee(event.command, event.cwd)
        return Reply(context="\n".join(filter(None, (late, note))))
    return Reply()
