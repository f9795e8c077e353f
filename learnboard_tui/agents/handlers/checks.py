"""Have the ledger judge a test, build or lint run."""

from __future__ import annotations

import os

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import HookEvent, Reply
from learnboard_tui.ledger.runs.command_line import may_be_check
from learnboard_tui.project import Project

_MAX_OUTPUT_BYTES = 2 << 20


def handle(project: Project, event: HookEvent) -> Reply:
    if event.command and not may_be_check(event.command, project.settings.checks):
        return Reply()
    from learnboard_tui.ledger.recorder import Recorder

    recorder = Recorder(project, event.session, event.client, agent=event.agent)
    if event.kind == base.BEFORE_RUN:
        recorder.before_run(event.command, event.call_id, cwd=event.cwd)
        return Reply()
    if event.background or not (command := event.command or recorder.running(event.call_id)):
        return Reply()
    told = recorder.after_run(command, event.exit_code, _output(event), event.call_id)
    if recorder.broke_through:
        from learnboard_tui.agents.handlers.session import draft_suggestions

        draft_suggestions(project)
    return Reply(context=told)


def _output(event: HookEvent) -> str:
    """The whole output if the client kept it, or else both its ends."""
    if not os.path.isfile(event.output_file):
        return event.output
    with open(event.output_file, "rb") as file:
        data = file.read(_MAX_OUTPUT_BYTES)
        if (size := os.fstat(file.fileno()).st_size) > len(data):
            start = max(len(data), size - _MAX_OUTPUT_BYTES)
            file.seek(start)
            data += (b"\n" if start > len(data) else b"") + file.read(_MAX_OUTPUT_BYTES)
    return data.decode("utf-8", "replace")
