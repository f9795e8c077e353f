"""Payloads as our plugin sends them; see `doctor.payloads`."""

from __future__ import annotations

from learnboard_tui.agents.doctor.payloads import Payload, tool_call

_EVENTS = ("tool.before", "tool.after")


def edit(path: str, old: str, new: str) -> tuple[Payload, Payload]:
    return tool_call(_EVENTS, "edit", {"filePath": path, "oldString": old, "newString": new})


def failing_run(command: str, output: str) -> tuple[Payload, Payload]:
    return tool_call(_EVENTS, "bash", {"command": command}, tool_response={"output": output, "exit": 1})


def denial_in(reply: Payload) -> str:
    return str(reply.get("deny", ""))
