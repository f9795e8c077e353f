"""Gemini CLI's hook payloads and replies."""

from __future__ import annotations

import os

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import HookEvent, PayloadError, Reply, table_of, text_of
from learnboard_tui.ledger.edits import DoesNotApplyError, FileEdit, plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NOTES_BEFORE_EDIT = False

_OWN_TOOLS = "mcp_learnboard_"
_SESSION_EVENTS = {"SessionStart": base.SESSION_START, "BeforeAgent": base.PROMPT, "AfterAgent": base.STOP}
_UNUSED_EVENTS = (
    "AfterModel",
    "BeforeModel",
    "BeforeToolSelection",
    "Notification",
    "PreCompress",
    "SessionEnd",
)
_CLOSING_LINES = ("Process Group PGID: ", "Background PIDs: ", "Exit Code: ", "Signal: ")


def parse(payload: dict[str, Any]) -> HookEvent | None:
    name = text_of(payload, "hook_event_name")
    if name in _UNUSED_EVENTS:
        return None
    if name not in ("BeforeTool", "AfterTool", *_SESSION_EVENTS):
        raise PayloadError(f"Gemini CLI has no hook event that we know as {name[:40]!r}.")
    event = HookEvent(
        _SESSION_EVENTS.get(name, ""),
        text_of(payload, "session_id"),
        text_of(payload, "cwd"),
        launch_dir=text_of(payload, "cwd"),
        name=name,
        source=text_of(payload, "source"),
        # The first prompt arrives with our own briefing before it.
        text=text_of(payload, "prompt").rpartition("</hook_context>")[2].lstrip(),
        continued=payload.get("stop_hook_active") is True,
    )
    return event if event.kind else _tool_event(event, payload)


def render(event: HookEvent, reply: Reply) -> dict[str, Any] | None:
    if reply.deny or event.kind == base.STOP:
        return {"decision": "deny", "reason": reply.deny or reply.context}
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": reply.context}}


def _tool_event(event: HookEvent, payload: dict[str, Any]) -> HookEvent | None:
    tool, given = text_of(payload, "tool_name"), table_of(payload, "tool_input")
    before, response = event.name == "BeforeTool", table_of(payload, "tool_response")
    if tool == "run_shell_command":
        event.kind = base.BEFORE_RUN if before else base.AFTER_RUN
        event.command = text_of(given, "command")
        event.cwd = os.path.normpath(os.path.join(event.cwd, text_of(given, "dir_path")))
        # The end of a background command fires no event, so it is never judged.
        if not event.command or (given.get("is_background") is True and not before):
            return None
        return event if before or _read_result(event, text_of(response, "llmContent")) else None
    if response.get("error"):
        name = text_of(given, "file_path") or text_of(given, "absolute_path")
        event.kind, event.path = base.AFTER_READ, os.path.join(event.cwd, name)
        event.output = text_of(table_of(response, "error"), "message") or text_of(response, "llmContent")
        return event if tool == "read_file" and name else None
    if tool in ("replace", "write_file"):
        event.kind = base.BEFORE_EDIT if before else base.AFTER_EDIT
        event.edits = [edit := _edit(tool, given, event.cwd)]
        shown = table_of(response, "returnDisplay")
        if isinstance(shown.get("originalContent"), str) and not shown.get("isNewFile"):
            edit.earlier = shown["originalContent"]
        return event
    if tool.startswith(_OWN_TOOLS) and not before:
        event.kind, event.tool, event.arguments = base.OWN_TOOL, tool.removeprefix(_OWN_TOOLS), given
        return event
    return None


def _edit(tool: str, given: dict[str, Any], cwd: str) -> FileEdit:
    keys = ("file_path", "content") if tool == "write_file" else ("file_path", "old_string", "new_string")
    if not all(isinstance(given.get(key), str) for key in keys):
        raise PayloadError(f"A call to {tool} lacks its path or its text.")
    path = os.path.join(cwd, given["file_path"])
    if tool == "write_file":
        return FileEdit.write(path, given["content"])
    old = plain(given["old_string"])
    replace = FileEdit.replace(path, old, given["new_string"], every=True)

    def apply(text: str | None) -> str | None:
        if old and text and text.count(old) > 1 and given.get("allow_multiple") is not True:
            raise DoesNotApplyError("The text to replace is in the file more than once.")
        return replace.apply(text)

    return FileEdit(path, apply)


def _read_result(event: HookEvent, content: str) -> bool:
    """Fill in how the command ended. False if it was cancelled, killed or left running."""
    text = content.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    if not text.startswith("Output: "):
        return False
    lines = text.removeprefix("Output: ").split("\n")
    closing: dict[str, str] = {}
    while len(lines) > 1 and lines[-1].startswith(_CLOSING_LINES):
        label, _, value = lines.pop().partition(": ")
        closing.setdefault(label, value)
    code = closing.get("Exit Code", "0")
    event.exit_code = int(code) if code.removeprefix("-").isdecimal() and len(code) < 12 else None
    event.output = "" if lines == ["(empty)"] else "\n".join(lines)
    return "Signal" not in closing
