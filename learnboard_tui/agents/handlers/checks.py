"""Tell the ledger of a shell command that edits files, changes packages, or checks the code."""

from __future__ import annotations

import os

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.ledger.runs.gate import may_be_check
from learnboard_tui.project import Project
from learnboard_tui.shell.writes import Writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.recorder import Recorder

_MAX_OUTPUT_BYTES = 2 << 20


def handle(project: Project, event: Event) -> Reply:
    writes = Writes(event.command, os.path.realpath(event.cwd))
    is_judged = not event.command or may_be_check(event.command, project.settings.checks)
    if not is_judged and writes.starts_script:
        from learnboard_tui.ledger.runs.scripts import script_key

        is_judged = bool(script_key(event.command))
    edits = writes.may_edit(project.root) or (is_judged and writes.brings_code)
    if not (edits or is_judged or writes.sets_up):
        return Reply()
    from learnboard_tui.ledger.recorder import Recorder

    recorder = Recorder(project, event.session, event.client, agent=event.agent)
    denial = note = ""
    if edits:
        from learnboard_tui.ledger.shell_edits import ShellEdits

        shell = ShellEdits(recorder, event.call_id or event.command)
        if event.kind == base.BEFORE_RUN:
            denial = shell.before(writes).deny
        else:
            note = shell.after()
    if event.kind == base.BEFORE_RUN:
        if is_judged and not denial:
            recorder.before_run(event.command, event.call_id, cwd=event.cwd)
        return Reply(deny=denial)
    if writes.sets_up:
        recorder.note_setup(event.command)
    if is_judged and event.task_id:
        recorder.before_run(event.command, event.task_id, cwd=event.cwd)
    told = _judge(recorder, event) if is_judged and not event.background else ""
    return Reply(context="\n\n".join(filter(None, (note, told))))


def _judge(recorder: Recorder, event: Event) -> str:
    if not (command := event.command or recorder.running(event.call_id)):
        return ""
    # What a command edited while it ran in the background was not watched.
    told = recorder.after_run(
        command, event.exit_code, _output(event), event.call_id, edits_known=bool(event.command)
    )
    event.run = recorder.last_run
    if recorder.broke_through:
        from learnboard_tui.agents.handlers.session import draft_suggestions

        draft_suggestions(recorder.project)
    return told


def _output(event: Event) -> str:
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
