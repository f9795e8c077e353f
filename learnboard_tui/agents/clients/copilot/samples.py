"""Payloads in Copilot CLI's shape, as `doctor.payloads` describes them."""

from __future__ import annotations

from learnboard_tui.agents.doctor.payloads import Payload, tool_call

_EVENTS = ("PreToolUse", "PostToolUse")


def edit(path: str, old: str, new: str) -> tuple[Payload, Payload]:
    given = {"path": path, "old_str": old, "new_str": new}
    return tool_call(_EVENTS, "Edit", given, tool_result={"result_type": "success"})


def failing_run(command: str, output: str) -> tuple[Payload, Payload]:
    said = f"{output}\n<shellId: 0 completed with exit code 1>"
    result = {"result_type": "success", "text_result_for_llm": said}
    return tool_call(_EVENTS, "Bash", {"command": command}, tool_result=result)


def denial_in(reply: Payload) -> str:
    return str(reply.get("permissionDecisionReason")) if reply.get("permissionDecision") == "deny" else ""
