"""The ledger's handler: tell it of sessions, edits and commands, and pass on what it says."""

from __future__ import annotations

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, Reply
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.recorder import Recorder


def handle(project: Project, event: Event) -> Reply:
    if event.kind in (base.BEFORE_RUN, base.AFTER_RUN):
        return _command(project, event)
    recorder = _recorder(project, event)
    if event.kind == base.BEFORE_EDIT:
        decision = recorder.before_edit(event.edits)
        return Reply(deny=decision.deny, context=decision.note)
    if event.kind == base.AFTER_EDIT:
        recorder.after_edit(event.edits)
    else:
        recorder.start_session(event.source)
    return Reply()


def _recorder(project: Project, event: Event) -> Recorder:
    from learnboard_tui.ledger.recorder import Recorder

    return Recorder(project, event.session, event.client, agent=event.agent)


def _command(project: Project, event: Event) -> Reply:
    """Tell the ledger of a command that edits files, changes packages or checks the code."""
    from learnboard_tui.ledger.runs.gate import may_be_check

    writes = event.writes
    is_judged = not event.command or may_be_check(event.command, project.settings.checks)
    if not is_judged and writes.starts_script:
        from learnboard_tui.ledger.runs.scripts import script_key

        is_judged = bool(script_key(event.command))
    edits = writes.may_edit(project.root) or (is_judged and writes.brings_code)
    if not (edits or is_judged or writes.sets_up):
        return Reply()
    recorder = _recorder(project, event)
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
    told = _record_run(recorder, event) if is_judged and not event.background else ""
    return Reply(context="\n\n".join(filter(None, (note, told))))


def _record_run(recorder: Recorder, event: Event) -> str:
    if not event.steps or not (step := event.steps[0]).text:
        return ""
    told = recorder.after_run(step.text, step.exit_code, event.whole_output, event.call_id, run=step.run)
    if recorder.broke_through:
        from learnboard_tui.agents.handlers.session import draft_suggestions

        draft_suggestions(recorder.project)
    return told
