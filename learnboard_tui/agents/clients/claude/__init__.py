"""Claude Code's hook payloads and replies."""

from __future__ import annotations

import os

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, PayloadError, Reply, table_of, text_of, texts_of
from learnboard_tui.ledger.edits import FileEdit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NOTES_BEFORE_EDIT = True

_OWN_TOOLS = "mcp__learnboard__"
_KINDS = {
    "SessionStart": base.SESSION_START,
    "SubagentStart": base.SUBAGENT_START,
    "UserPromptSubmit": base.PROMPT,
    "Stop": base.STOP,
    **dict.fromkeys(("PreToolUse", "PostToolUse", "PostToolUseFailure", "SubagentStop"), ""),
}
_UNUSED_EVENTS = (
    "CwdChanged Interrupt Notification PermissionRequest PostCompact PostToolBatch PreCompact SessionEnd"
)


def parse(payload: dict[str, Any]) -> Event | None:
    if _is_from_another_client(payload) or text_of(payload, "hook_event_name") in _UNUSED_EVENTS.split():
        return None
    event = base.read_event(payload, "Claude Code", _KINDS)
    event.launch_dir = os.environ.get("CLAUDE_PROJECT_DIR", "")
    if event.text.lstrip().startswith("<task-notification>"):
        from learnboard_tui.agents.clients.claude.background import ended_run

        return ended_run(event, event.text)
    if event.kind:
        return event
    if event.agent and event.name in ("PreToolUse", "SubagentStop"):
        from learnboard_tui.agents.clients.claude.background import ended_runs

        event.missed = ended = ended_runs(event, text_of(payload, "transcript_path"))
        if ended and event.name == "SubagentStop":
            ended[-1].missed = ended[:-1]
            return ended[-1]
    return _tool_event(event, payload)


def render(event: Event, reply: Reply) -> dict[str, Any] | None:
    if event.name == "SubagentStop":  # Whatever is said would make it go on.
        return None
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
    is_claudes = "tool_use_id" in payload or (payload.get("transcript_path") and "stop_reason" not in payload)
    return "timestamp" in payload and not is_claudes


def _tool_event(event: Event, payload: dict[str, Any]) -> Event | None:
    tool, given = text_of(payload, "tool_name"), table_of(payload, "tool_input")
    before = event.name == "PreToolUse"
    if tool in ("Bash", "PowerShell"):
        event.kind = base.BEFORE_RUN if before else base.AFTER_RUN
        event.command = text_of(given, "command")
        if tool == "PowerShell":
            from learnboard_tui.shell.dialects import PowerShellLine

            event.command = PowerShellLine(event.command)
        return event if event.command and (before or _read_result(event, payload)) else None
    if event.name == "PostToolUseFailure":
        event.kind, event.output = base.AFTER_READ, text_of(payload, "error")
        event.path = os.path.join(event.cwd, text_of(given, "file_path"))
        return event if tool == "Read" and text_of(given, "file_path") else None
    if tool in ("Edit", "Write", "MultiEdit", "NotebookEdit"):
        event.kind = base.BEFORE_EDIT if before else base.AFTER_EDIT
        event.edits = _edits(tool, given, event.cwd)
        response = table_of(payload, "tool_response")
        earlier = response.get("originalFile", response.get("original_file"))
        event.edits[0].earlier = earlier if isinstance(earlier, str) else None
        return event
    return None if before else base.own_tool(event, tool, _OWN_TOOLS, given)


def _edits(tool: str, given: dict[str, Any], cwd: str) -> list[FileEdit]:
    if tool == "NotebookEdit":
        from learnboard_tui.agents.clients.claude.cells import cell_edit

        return [cell_edit(os.path.join(cwd, *texts_of(given, tool, "notebook_path")), given)]
    path = os.path.join(cwd, *texts_of(given, tool, "file_path"))
    if tool == "Write":
        return [FileEdit.write(path, *texts_of(given, tool, "content"))]
    steps = given.get("edits") if tool == "MultiEdit" else [given]
    if not steps or not isinstance(steps, list) or not all(isinstance(step, dict) for step in steps):
        raise PayloadError(f"A call to {tool} lacks its path or its text.")
    return [
        FileEdit.replace(
            path, *texts_of(step, tool, "old_string", "new_string"), every=step.get("replace_all") is True
        )
        for step in steps
    ]


def _read_result(event: Event, payload: dict[str, Any]) -> bool:
    """Fill in how the command ended. False if it was interrupted or never started."""
    if event.name == "PostToolUseFailure":
        first, _, event.output = text_of(payload, "error").partition("\n")
        event.exit_code = base.number_in(first.partition("Exit code ")[2].strip())
        return event.exit_code is not None and not payload.get("is_interrupt")
    response = table_of(payload, "tool_response")
    event.output = "\n".join(filter(None, (text_of(response, "stdout"), text_of(response, "stderr"))))
    event.output_file = text_of(response, "persistedOutputPath")
    event.background = "backgroundTaskId" in response
    # Claude reports some non-zero exits, such as that of a closing grep, as a success.
    event.exit_code = None if "exitMeaning" in response else 0
    return bool(response) and not response.get("interrupted")
