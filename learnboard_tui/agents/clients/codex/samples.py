"""Payloads in Codex's shape, as `doctor.payloads` describes them."""

from __future__ import annotations

from learnboard_tui.agents.clients.claude import samples as claude
from learnboard_tui.agents.doctor.payloads import Payload, tool_call

denial_in = claude.denial_in
_EVENTS = ("PreToolUse", "PostToolUse")


def edit(path: str, old: str, new: str) -> tuple[Payload, Payload]:
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
    return tool_call(_EVENTS, "apply_patch", {"command": patch}, tool_response="Exit code: 0\n")


def failing_run(command: str, output: str) -> tuple[Payload, Payload]:
    return tool_call(_EVENTS, "Bash", {"command": command}, tool_response=output)
