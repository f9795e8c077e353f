"""Made-up hook payloads in each client's shape: the events before and after a tool call."""

from __future__ import annotations

from typing import Any

Payload = dict[str, Any]

_USUAL_EVENTS = ("PreToolUse", "PostToolUse")
_EVENTS = {"gemini": ("BeforeTool", "AfterTool"), "opencode": ("tool.before", "tool.after")}


def edit(client: str, path: str, old: str, new: str) -> tuple[Payload, Payload]:
    """A client's payloads for replacing the line `old` with the line `new`."""
    change = {"file_path": path, "old_string": old, "new_string": new}
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
    calls: dict[str, tuple[str, Payload, Payload]] = {
        "claude": ("Edit", change, {"tool_response": {}}),
        "codex": ("apply_patch", {"command": patch}, {"tool_response": "Exit code: 0\n"}),
        "gemini": ("replace", change, {"tool_response": {}}),
        "copilot": ("Edit", {"path": path, "old_str": old, "new_str": new}, _copilot_result("")),
        "opencode": ("edit", {"filePath": path, "oldString": old, "newString": new}, {}),
    }
    return _tool_call(client, *calls[client])


def failing_run(client: str, command: str, output: str) -> tuple[Payload, Payload]:
    calls: dict[str, tuple[str, Payload]] = {
        "claude": ("Bash", {"hook_event_name": "PostToolUseFailure", "error": f"Exit code 1\n{output}"}),
        "codex": ("Bash", {"tool_response": output}),
        "gemini": ("run_shell_command", {"tool_response": {"llmContent": f"Output: {output}\nExit Code: 1"}}),
        "copilot": ("Bash", _copilot_result(f"{output}\n<shellId: 0 completed with exit code 1>")),
        "opencode": ("bash", {"tool_response": {"output": output, "exit": 1}}),
    }
    tool, result = calls[client]
    return _tool_call(client, tool, {"command": command}, result)


def denial_in(reply: Payload, *, client: str) -> str:
    """The reason, if this client takes the reply for a denial."""
    if client == "opencode":
        return str(reply.get("deny", ""))
    if client == "gemini":
        return str(reply.get("reason")) if reply.get("decision") == "deny" else ""
    answer = reply if client == "copilot" else reply.get("hookSpecificOutput", {})
    return str(answer.get("permissionDecisionReason")) if answer.get("permissionDecision") == "deny" else ""


def _copilot_result(said: str) -> Payload:
    return {"tool_result": {"result_type": "success", "text_result_for_llm": said}}


def _tool_call(client: str, tool: str, given: Payload, result: Payload) -> tuple[Payload, Payload]:
    before, after = _EVENTS.get(client, _USUAL_EVENTS)
    call = {"session_id": "doctor", "tool_name": tool, "tool_input": given}
    return {**call, "hook_event_name": before}, {**call, "hook_event_name": after, **result}
