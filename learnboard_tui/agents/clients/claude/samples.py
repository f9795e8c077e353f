"""Payloads in Claude Code's shape, as `doctor.payloads` describes them."""

from __future__ import annotations

from learnboard_tui.agents.doctor.payloads import Payload, tool_call

_EVENTS = ("PreToolUse", "PostToolUse")


def edit(path: str, old: str, new: str) -> tuple[Payload, Payload]:
    return tool_call(
        _EVENTS, "Edit", {"file_path": path, "old_string": old, "new_string": new}, tool_response={}
    )


def failing_run(command: str, output: str) -> tuple[Payload, Payload]:
    events = ("PreToolUse", "PostToolUseFailure")
    return tool_call(events, "Bash", {"command": command}, error=f"Exit code 1\n{output}")


def denial_in(reply: Payload) -> str:
    inner = reply.get("hookSpecificOutput", {})
    return str(inner.get("permissionDecisionReason")) if inner.get("permissionDecision") == "deny" else ""
