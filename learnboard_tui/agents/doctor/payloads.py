"""Synthetic hook payloads in each client's shape: the event before a tool call, and the one after."""

from __future__ import annotations

from typing import Any

Payload = dict[str, Any]


def edit(client: str, path: str, old: str, new: str) -> tuple[Payload, Payload]:
    """Replacing the line `old` with the line `new`."""
    if client == "codex":
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
        return _call(client, "apply_patch", {"command": patch}, "Exit code: 0\n")
    given = {"file_path": path, "old_string": old, "new_string": new}
    return _call(client, "replace" if client == "gemini" else "Edit", given, {})


def failing_run(client: str, command: str, output: str) -> tuple[Payload, Payload]:
    given = {"command": command}
    if client == "gemini":
        return _call(client, "run_shell_command", given, {"llmContent": f"Output: {output}\nExit Code: 1"})
    before, after = _call(client, "Bash", given, output)
    if client == "claude":
        after = {**before, "hook_event_name": "PostToolUseFailure", "error": f"Exit code 1\n{output}"}
    return before, after


def denial_in(reply: Payload) -> str:
    """The reason, if the reply denies the call."""
    inner = reply.get("hookSpecificOutput", {})
    if inner.get("permissionDecision") == "deny":
        return str(inner.get("permissionDecisionReason"))
    return str(reply.get("reason")) if reply.get("decision") == "deny" else ""


def _call(client: str, tool: str, given: Payload, response: object) -> tuple[Payload, Payload]:
    before, after = ("BeforeTool", "AfterTool") if client == "gemini" else ("PreToolUse", "PostToolUse")
    call = {"session_id": "doctor", "tool_name": tool, "tool_input": given, "tool_use_id": "doctor"}
    return {**call, "hook_event_name": before}, {**call, "hook_event_name": after, "tool_response": response}
