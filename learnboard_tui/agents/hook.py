"""`learnboard-hook CLIENT`: what the agents call, with a payload on stdin.

It always exits 0 and never answers "allow". Whatever goes wrong lets the tool run, and is logged.
An agent waits for it on every edit and command, so each import here and below is counted.
"""

from __future__ import annotations

import gc
import os
import sys

from learnboard_tui import codec
from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import HookEvent, PayloadError, Reply
from learnboard_tui.deadline import exit_after
from learnboard_tui.ledger.storage import hook_faults
from learnboard_tui.project import Project

MAX_PAYLOAD_BYTES = 32 << 20
DEADLINE_SECONDS = 8.0
"""Under the timeout that is installed with each hook."""
_TOO_SLOW = f"The hook took over {DEADLINE_SECONDS:g} s, so the call was skipped."
# Modules in `handlers/`, each with `handle(project, event) -> Reply`.
# They are names, so that a call imports only those it needs.
HANDLERS = {
    base.SESSION_START: ("ledger_start", "session"),
    base.SUBAGENT_START: ("session",),
    base.PROMPT: ("session", "corrections"),
    base.STOP: ("session",),
    base.OWN_TOOL: ("session",),
    base.AFTER_READ: ("pitfalls",),
    base.BEFORE_EDIT: ("rules", "edits"),
    base.AFTER_EDIT: ("edits", "rules", "pitfalls", "file_notes"),
    base.BEFORE_RUN: ("rules", "checks", "pitfalls"),
    base.AFTER_RUN: ("own_commands", "checks", "rules", "pitfalls"),
}


def main() -> None:
    try:
        client = sys.argv[1] if len(sys.argv) > 1 else ""
        exit_after(DEADLINE_SECONDS, lambda: hook_faults.log_fault(None, client, TimeoutError(_TOO_SLOW)))
        gc.disable()  # The process is too short-lived for a collection to pay.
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
        if project.opted_out:
            return b""
        if event.kind in (base.SESSION_START, base.PROMPT) and project.is_marked:
            from learnboard_tui.registry import remember

            remember(project)
        event.client, event.notes_before_edit = client, adapter.NOTES_BEFORE_EDIT
        reply = _handle(project, event)
        hook_faults.mark_fired(project)
        answer = adapter.render(event, reply) if reply.deny or reply.context else None
        if not answer:
            return b""
        from learnboard_tui.sessions.told import record

        record(
            project,
            event.session,
            client,
            event.call_id,
            event.kind,
            reply.deny or reply.context,
            bool(reply.deny),
        )
        return codec.encode(answer)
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
        raise PayloadError("The payload is over 32 MB, so it was skipped.")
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


def _handle(project: Project, event: HookEvent) -> Reply:
    """The first denial wins. A fault in one handler does not stop the next."""
    notes = []
    for missed in event.missed:
        missed.client, missed.notes_before_edit = event.client, event.notes_before_edit
        notes.append(_handle(project, missed).context)
    for name in HANDLERS[event.kind]:
        try:
            handler = __import__(f"learnboard_tui.agents.handlers.{name}", fromlist=["handle"])
            reply: Reply = handler.handle(project, event)
        except Exception as error:
            hook_faults.log_fault(project, event.client, error)
            continue
        if reply.deny:
            return reply
        notes.append(reply.context)
    return Reply(context="\n\n".join(filter(None, notes)))


if __name__ == "__main__":
    main()
