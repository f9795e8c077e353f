"""`learnboard-hook CLIENT`: what the agents call, with a payload on stdin.

It always exits 0 and never answers "allow". Whatever goes wrong lets the tool run, and is logged.
An agent waits for it on every edit and command, so each import here and below is counted.
"""

from __future__ import annotations

import os
import sys

from learnboard_tui import codec
from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import HookEvent, PayloadError, Reply
from learnboard_tui.ledger.storage import hook_faults
from learnboard_tui.project import Project

MAX_PAYLOAD_BYTES = 32 << 20
_MAX_OUTPUT_BYTES = 2 << 20


def main() -> None:
    try:
        client = sys.argv[1] if len(sys.argv) > 1 else ""
        answer = respond(client, _read_payload())
        sys.stdout.buffer.write(answer)
        sys.stdout.buffer.flush()
    finally:
        # Also skips the interpreter's teardown, a tenth of a call.
        os._exit(0)


def respond(client: str, payload: bytes) -> bytes:
    """What to print for one payload; usually nothing. Never raises."""
    project = None
    try:
        if client not in base.CLIENTS:
            raise PayloadError(f"There is no client called {client[:40]!r}; run `learnboard init` again.")
        adapter = __import__(f"learnboard_tui.agents.clients.{client}", fromlist=["parse"])
        event = adapter.parse(_decode(payload))
        if event is None:
            return b""
        project = _find_project(event)
        reply = _handle(project, client, event, adapter.NOTES_BEFORE_EDIT)
        hook_faults.mark_fired(project)
        answer = adapter.render(event, reply) if reply.deny or reply.context else None
        return codec.encode(answer) if answer else b""
    except Exception as error:
        hook_faults.log_fault(project, client, error)
        return b""


def _read_payload() -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        return b""
    payload = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(payload) > MAX_PAYLOAD_BYTES:
        # The client would report a broken pipe as the hook's failure.
        for _ in range(1024):
            if not sys.stdin.buffer.read(1 << 20):
                break
    return payload


def _decode(payload: bytes) -> dict[str, object]:
    if len(payload) > MAX_PAYLOAD_BYTES:
        raise PayloadError("The payload is over 32 MB, so the hook stepped aside.")
    try:
        decoded = codec.decode(payload)
    except ValueError:
        decoded = None
    if not isinstance(decoded, dict):
        raise PayloadError("The payload is not a JSON object." if payload else "The payload is empty.")
    return decoded


def _find_project(event: HookEvent) -> Project:
    """The project around `cwd`, unless the agent has gone into a submodule or out of its project."""
    event.cwd = event.cwd or os.getcwd()
    project = Project.find(event.cwd)
    if event.launch_dir and not os.path.isdir(project.shared_dir):
        launched = Project.find(event.launch_dir)
        if launched.shared_dir != project.shared_dir:
            return launched
    return project


def _handle(project: Project, client: str, event: HookEvent, notes_before_edit: bool) -> Reply:
    if event.kind in (base.BEFORE_EDIT, base.AFTER_EDIT):
        return _handle_edit(project, client, event, notes_before_edit)
    if event.kind in (base.BEFORE_RUN, base.AFTER_RUN):
        return Reply(context=_handle_run(project, client, event))
    from learnboard_tui.agents.handlers.session import context_for

    if event.kind == base.SESSION_START:
        from learnboard_tui.ledger.recorder import Recorder

        try:
            Recorder(project, event.session, client).start_session(event.source)
        except Exception as error:  # The other memories can still brief the agent.
            hook_faults.log_fault(project, client, error)
    return Reply(context=context_for(project, event))


def _handle_edit(project: Project, client: str, event: HookEvent, notes_before_edit: bool) -> Reply:
    from learnboard_tui.ledger.recorder import Recorder

    recorder = Recorder(project, event.session, client, agent=event.agent)
    if event.kind == base.AFTER_EDIT:
        return Reply(context=recorder.after_edit(event.edits))
    decision = recorder.before_edit(event.edits, hold_note=not notes_before_edit)
    return Reply(deny=decision.deny, context=decision.note)


def _handle_run(project: Project, client: str, event: HookEvent) -> str:
    from learnboard_tui.ledger.runs.command_line import may_be_check

    told = []
    if event.kind == base.AFTER_RUN and "learnboard" in event.command:
        from learnboard_tui.agents.handlers.session import context_for

        told.append(context_for(project, event))
    if not event.command or may_be_check(event.command, project.settings.checks):
        from learnboard_tui.ledger.recorder import Recorder

        recorder = Recorder(project, event.session, client, agent=event.agent)
        if event.kind == base.BEFORE_RUN:
            recorder.before_run(event.command, event.call_id, cwd=event.cwd)
        elif not event.background and (command := event.command or recorder.running(event.call_id)):
            told.append(recorder.after_run(command, event.exit_code, _output(event), event.call_id))
            if recorder.broke_through:
                from learnboard_tui.agents.handlers.session import draft_suggestions

                draft_suggestions(project)
    return "\n\n".join(filter(None, told))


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


if __name__ == "__main__":
    main()
