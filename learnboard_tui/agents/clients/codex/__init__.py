"""Codex CLI's hook payloads and replies."""

from __future__ import annotations

import os

from learnboard_tui.agents.clients import base, claude
from learnboard_tui.agents.clients.base import Event, table_of, text_of
from learnboard_tui.basics.jsonl import last_bytes

NOTES_BEFORE_EDIT = True

_OWN_TOOLS = "mcp__learnboard__"
_KINDS = {**base.USUAL_KINDS, "PermissionRequest": base.ASK, "Interrupt": base.HALT}
_UNUSED_EVENTS = ("PostCompact", "PreCompact", "SubagentStop")
# A call's record is among the transcript's last lines, but holds the command's whole output.
_TRANSCRIPT_TAILS = (64 << 10, 8 << 20)

# Codex takes Claude Code's replies, and drops the whole of one that has any other key.
render = claude.render


def parse(payload: base.Json) -> Event | None:
    if text_of(payload, "hook_event_name") in _UNUSED_EVENTS or payload.get("tool_target_is_remote") is True:
        return None
    event = base.read_event(payload, "Codex", _KINDS)
    event.launch_dir, event.sandboxed = text_of(payload, "workspace_cwd"), True
    if event.kind == base.ASK and _is_reviewed_by_a_model(text_of(payload, "transcript_path")):
        return None
    if event.kind == base.ASK or text_of(payload, "tool_name") == "request_user_input":
        return base.asked(event, payload)
    return event if event.kind else _tool_event(event, payload)


def _tool_event(event: Event, payload: base.Json) -> Event | None:
    tool, given = text_of(payload, "tool_name"), table_of(payload, "tool_input")
    before, response = event.name == "PreToolUse", text_of(payload, "tool_response")
    if tool == "apply_patch":
        from learnboard_tui.agents.clients.codex_patch import read_patch

        event.kind = base.BEFORE_EDIT if before else base.AFTER_EDIT
        event.edits = read_patch(text_of(given, "command"), event.cwd)
        failed = response.startswith("Exit code: ") and not response.startswith("Exit code: 0")
        return event if event.edits and not failed else None
    if tool == "Bash":
        event.kind = base.BEFORE_RUN if before else base.AFTER_RUN
        event.command, event.output = base.native_line(text_of(given, "command")), response
        record = {} if before else _recorded_call(text_of(payload, "transcript_path"), event.call_id)
        if type(record.get("exit_code")) is int:
            event.exit_code = record["exit_code"]
            # The payload has only what a slow command printed since the model last looked.
            event.output = text_of(record, "aggregated_output") or response
        return event if event.command else None
    return None if before else base.own_tool(event, tool, _OWN_TOOLS, given)


def _is_reviewed_by_a_model(transcript: str) -> bool:
    """Whether a model answers requests for permission, so that the user is shown none."""
    _, found, rest = last_bytes(transcript, _TRANSCRIPT_TAILS[-1]).rpartition(b'"approvals_reviewer":"')
    return bool(found) and not rest.startswith(b'user"')


def _recorded_call(transcript: str, call_id: str) -> base.Json:
    """The call's record, which alone has its exit code. The format is Codex's own, so it may be missing."""
    if not call_id or not os.path.isfile(transcript):
        return {}
    mark = call_id.encode("utf-8", "replace")
    for size in _TRANSCRIPT_TAILS:
        try:
            with open(transcript, "rb") as file:
                file.seek(start := max(0, file.seek(0, os.SEEK_END) - size))
                lines = file.read(size).split(b"\n")
        except OSError:
            break
        for line in reversed(lines):
            if mark in line and b"item_completed" in line and (item := _item(line)).get("id") == call_id:
                return item
        if not start:
            break
    return {}


def _item(line: bytes) -> base.Json:
    return table_of(table_of(base.table_in(line), "payload"), "item")
