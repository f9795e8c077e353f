"""A finished hook call as the steps that every memory learns from. A check is judged here, once."""

from __future__ import annotations

import time

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event
from learnboard_tui.project import Project
from learnboard_tui.sessions.steps import COMMAND, EDIT, READ, Step


def steps_of(project: Project, event: Event) -> list[Step]:
    """A finished call's steps: one for a command or a failed read, and one for each edited file."""

    def step(kind: str, path: str = "", error: str = "") -> Step:
        return Step(
            kind, time.time(), id=event.call_id, agent=event.agent, cwd=event.cwd, path=path, error=error
        )

    if event.kind == base.AFTER_READ:
        return [step(READ, event.path, event.output)]
    if event.kind == base.AFTER_EDIT:
        return [step(EDIT, edit.path) for edit in event.edits]
    command = step(COMMAND)
    command.text, command.exit_code, command.pending = event.command, event.exit_code, event.background
    if not event.background:
        command.output = event.output
        _judge(project, event, command)
    return [command]


def _judge(project: Project, event: Event, step: Step) -> None:
    from learnboard_tui.ledger.runs.gate import may_be_check

    extra_checks = project.settings.checks
    if step.text and not may_be_check(step.text, extra_checks):
        return
    from learnboard_tui.ledger.storage.session_files import SessionFiles

    # The end of a background run names no command, and a payload's `cwd` may be where a `cd` led.
    started, cwd = SessionFiles(project, event.session[:200], event.agent).running(event.call_id or step.text)
    step.text = step.text or started
    if not may_be_check(step.text, extra_checks):
        return
    from learnboard_tui.ledger.runs.judge import judge_for_record
    from learnboard_tui.shell.programs import moves_shell

    if not cwd:
        cwd = project.root if moves_shell(step.text) else event.cwd
    step.run = judge_for_record(
        step.text,
        step.exit_code,
        event.whole_output,
        extra_checks,
        cwd=cwd,
        root=project.root,
        # What a command edited while it ran in the background was not watched.
        edits_known=bool(event.command),
    )
