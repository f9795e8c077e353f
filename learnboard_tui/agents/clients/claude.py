"""Claude Code's hook payloads and replies."""

from __future__ import annotations

import os

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import HookEvent, PayloadError, Reply, table_of, text_of
from learnboard_tui.ledger.edits import FileEdit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NOTES_BEFORE_EDIT = True

_OWN_TOOLS = "mcp__learnboard__"
_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
_SESSION_EVENTS = {
    "SessionStart": base.SESSION_START,
    "SubagentStart": base.SUBAGENT_START,
    "UserPromptSubmit": base.PROMPT,
    "Stop": base.STOP,
}
_UNUSED_EVENTS = (
    "CwdChanged Interrupt Notification PermissionRequest PostCompact PostToolBatch PreCompact SessionEnd "
    "SubagentStop"
)


def parse(payload: dict[str, Any]) -> HookEvent | None:
    name = text_of(payload, "hook_event_name")
    if _is_from_another_client(payload) or name in _UNUSED_EVENTS.split():
        return None
    if name not in _TOOL_EVENTS and name not in _SESSION_EVENTS:
        raise PayloadError(f"Claude Code has no hook event that we know as {name[:40]!r}.")
    event = HookEvent(
        _SESSION_EVENTS.get(name, ""),
        text_of(payload, "session_id"),
        text_of(payload, "cwd"),
        agent=text_of(payload, "agent_id"),
        launch_dir=os.environ.get("CLAUDE_PROJECT_DIR", ""),
        name=name,
        source=text_of(payload, "source"),
        text=text_of(payload, "prompt"),
        continued=payload.get("stop_hook_active") is True,
        call_id=text_of(payload, "tool_use_id"),
    )
    if name in _TOOL_EVENTS:
        return _tool_event(event, payload)
    if event.text.lstrip().startswith("<task-notification>"):
        return _background_end(event)
    return event


def render(event: HookEvent, reply: Reply) -> dict[str, Any] | None:
    if event.kind == base.STOP:
        return {"decision": "block", "reason": reply.context}
    if reply.deny:
        answer = {"permissionDecision": "deny", "permissionDecisionReason": reply.deny}
    else:
        answer = {"additionalContext": reply.context}
    return {"hookSpecificOutput": {"hookEventName": event.name, **answer}}


def _is_from_another_client(payload: dict[str, Any]) -> bool:
    """Cursor and Copilot run the hooks in Claude's settings too."""
    if any(key in payload for key in ("cursor_version", "conversation_id", "sessionId", "tool_result")):
        return True
    return "timestamp" in payload and not ("tool_use_id" in payload or payload.get("transcript_path"))


def _tool_event(event: HookEvent, payload: dict[str, Any]) -> HookEvent | None:
    tool, given = text_of(payload, "tool_name"), table_of(payload, "tool_input")
    before = event.name == "PreToolUse"
    if tool in ("Bash", "PowerShell"):
        event.kind = base.BEFORE_RUN if before else base.AFTER_RUN
        event.command = text_of(given, "command")
        return event if event.command and (before or _read_result(event, payload)) else None
    if event.name == "PostToolUseFailure":
        event.kind, event.output = base.AFTER_READ, text_of(payload, "error")
        event.path = os.path.join(event.cwd, text_of(given, "file_path"))
        return event if tool == "Read" and text_of(given, "file_path") else None
    if tool in ("Edit", "Write", "MultiEdit"):
        event.kind = base.BEFORE_EDIT if before else base.AFTER_EDIT
        event.edits = _edits(tool, given, event.cwd)
        earlier = table_of(payload, "tool_response").get("originalFile")
        event.edits[0].earlier = earlier if isinstance(earlier, str) else None
        return event
    if tool.startswith(_OWN_TOOLS) and not before:
        event.kind, event.tool, event.arguments = base.OWN_TOOL, tool.removeprefix(_OWN_TOOLS), given
        return event
    return None


def _edits(tool: str, given: dict[str, Any], cwd: str) -> list[FileEdit]:
    try:
        path = os.path.join(cwd, _required(given, "file_path"))
        if tool == "Write":
            return [FileEdit.write(path, _required(given, "content"))]
        edits = [
            FileEdit.replace(
                path,
                _required(step, "old_string"),
                _required(step, "new_string"),
                every=step.get("replace_all") is True,
            )
            for step in (given["edits"] if tool == "MultiEdit" else [given])
        ]
    except (KeyError, TypeError):
        edits = []
    if not edits:
        raise PayloadError(f"A call to {tool} lacks its path or its text.")
    return edits


def _required(given: dict[str, Any], key: str) -> str:
    value = given[key]
    if not isinstance(value, str):
        raise TypeError(key)
    return value


def _read_result(event: HookEvent, payload: dict[str, Any]) -> bool:
    """Fill in how the command ended. False if it was interrupted or never started."""
    if event.name == "PostToolUseFailure":
        first, _, event.output = text_of(payload, "error").partition("\n")
        event.exit_code = _number_after(first, "Exit code ")
        return event.exit_code is not None and not payload.get("is_interrupt")
    response = table_of(payload, "tool_response")
    event.output = "\n".join(filter(None, (text_of(response, "stdout"), text_of(response, "stderr"))))
    event.output_file = text_of(response, "persistedOutputPath")
    event.background = "backgroundTaskId" in response
    # Claude reports some non-zero exits, such as that of a closing grep, as a success.
    event.exit_code = None if "exitMeaning" in response else 0
    return bool(response) and not response.get("interrupted")


def _background_end(event: HookEvent) -> HookEvent | None:
    def tag(name: str) -> str:
        return event.text.partition(f"<{name}>")[2].partition(f"</{name}>")[0].strip()

    event.kind, event.call_id, event.output_file = base.AFTER_RUN, tag("tool-use-id"), tag("output-file")
    event.exit_code = _number_after(tag("summary").rpartition('"')[2], "exit code ")
    return event if event.call_id and tag("status") in ("completed", "failed") else None


def _number_after(text: str, label: str) -> int | None:
    digits = text.partition(label)[2].strip(" ).\r")
    return int(digits) if digits.removeprefix("-").isdecimal() and len(digits) < 12 else None
