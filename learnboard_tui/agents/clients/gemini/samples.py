"""Payloads in Gemini CLI's shape, as `doctor.payloads` describes them."""

from __future__ import annotations

from learnboard_tui.agents.doctor.payloads import Payload, tool_call

_EVENTS = ("BeforeTool", "AfterTool")


def edit(path: str, old: str, new: str) -> tuple[Payload, Payload]:
    return tool_call(
        _EVENTS, "replace", {"file_path": path, "old_string": old, "new_string": new}, tool_response={}
    )


def failing_run(command: str, output: str) -> tuple[Payload, Payload]:
    response = {"llmContent": f"Output: {output}\nExit Code: 1"}
    return tool_call(_EVENTS, "run_shell_command", {"command": command}, tool_response=response)


def denial_in(reply: Payload) -> str:
    return str(reply.get("reason")) if reply.get("decision") == "deny" else ""
