"""Gemini CLI's hook payloads and replies."""

from __future__ import annotations

import os
import re

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, Reply, table_of, text_of, texts_of
from learnboard_tui.agents.clients.loose_lines import loose_spans
from learnboard_tui.ledger.edits import DoesNotApplyError, FileEdit, plain

NOTES_BEFORE_EDIT = False

_OWN_TOOLS = "mcp_learnboard_"
_KINDS = {
    "SessionStart": base.SESSION_START,
    "BeforeAgent": base.PROMPT,
    "AfterAgent": base.STOP,
    "Notification": base.ASK,
    "SessionEnd": base.SESSION_END,
    "BeforeTool": "",
    "AfterTool": "",
}
_PROMPTS_PER_BRIEFING = 15
_UNUSED_EVENTS = ("AfterModel", "BeforeModel", "BeforeToolSelection", "PreCompress")
_CLOSING_LINES = ("Process Group PGID: ", "Background PIDs: ", "Exit Code: ", "Signal: ")
_TOKEN = r"[():\[\]{}<>=]|[^\s():\[\]{}<>=]+"


def parse(payload: base.Json) -> Event | None:
    if text_of(payload, "hook_event_name") in _UNUSED_EVENTS:
        return None
    event = base.read_event(payload, "Gemini CLI", _KINDS)
    event.launch_dir, event.prompts_per_briefing = event.cwd, _PROMPTS_PER_BRIEFING
    if event.kind == base.ASK:
        base.asked(event, payload)
        event.arguments = details = table_of(payload, "details")
        event.tool = text_of(details, "toolName") or text_of(details, "title")
        # A question's notice lacks its words, so the call before it is used.
        is_request = payload.get("notification_type") == "ToolPermission"
        return event if is_request and details.get("type") != "ask_user" else None
    if event.name == "BeforeTool" and payload.get("tool_name") == "ask_user":
        return base.asked(event, payload)
    # The first prompt arrives with our own briefing before it.
    event.text = event.text.rpartition("</hook_context>")[2].lstrip()
    return event if event.kind else _tool_event(event, payload)


def render(event: Event, reply: Reply) -> base.Json | None:
    if reply.deny or event.kind == base.STOP:
        return {"decision": "deny", "reason": reply.deny or reply.context}
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": reply.context}}


def _tool_event(event: Event, payload: base.Json) -> Event | None:
    tool, given = text_of(payload, "tool_name"), table_of(payload, "tool_input")
    before, response = event.name == "BeforeTool", table_of(payload, "tool_response")
    if tool == "run_shell_command":
        event.kind = base.BEFORE_RUN if before else base.AFTER_RUN
        event.command = base.native_line(text_of(given, "command"))
        event.cwd = os.path.normpath(os.path.join(event.cwd, text_of(given, "dir_path")))
        # The end of a background command fires no event, so it is never judged.
        event.background = not before and given.get("is_background") is True
        is_known = before or event.background or _read_result(event, text_of(response, "llmContent"))
        return event if event.command and is_known else None
    if response.get("error"):
        name = text_of(given, "file_path") or text_of(given, "absolute_path")
        error = text_of(table_of(response, "error"), "message") or text_of(response, "llmContent")
        return base.failed_read(event, name, error) if tool == "read_file" else None
    if tool in ("replace", "write_file"):
        event.kind = base.BEFORE_EDIT if before else base.AFTER_EDIT
        event.edits = [edit := _edit(tool, given, event.cwd)]
        shown = table_of(response, "returnDisplay")
        if isinstance(shown.get("originalContent"), str) and not shown.get("isNewFile"):
            edit.earlier = shown["originalContent"]
        return event
    return None if before else base.own_tool(event, tool, _OWN_TOOLS, given)


def _edit(tool: str, given: base.Json, cwd: str) -> FileEdit:
    path = os.path.join(cwd, *texts_of(given, tool, "file_path"))
    if tool == "write_file":
        return FileEdit.write(path, *texts_of(given, tool, "content"))
    old, new = map(plain, texts_of(given, tool, "old_string", "new_string"))

    def apply(text: str | None) -> str | None:
        if not old or not text or text.count(old) == 1:
            return FileEdit.replace(path, old, new).apply(text)
        return _replaced(text, old, new, many=given.get("allow_multiple") is True)

    return FileEdit(path, apply)


def _read_result(event: Event, content: str) -> bool:
    """Fill in how the command ended. False if it was cancelled, killed or left running."""
    # The opening tag can have attributes, as it does for a line with `curl`.
    text = content.partition(">\n")[2] if content.startswith("<untrusted_context") else content
    text = text.removesuffix("\n</untrusted_context>")
    if not text.startswith("Output: "):
        return False
    lines = text.removeprefix("Output: ").split("\n")
    closing: dict[str, str] = {}
    while len(lines) > 1 and lines[-1].startswith(_CLOSING_LINES):
        label, _, value = lines.pop().partition(": ")
        closing.setdefault(label, value)
    event.exit_code = base.number_in(closing.get("Exit Code", "0"))
    event.output = "" if lines == ["(empty)"] else "\n".join(lines)
    return "Signal" not in closing


def _replaced(text: str, old: str, new: str, *, many: bool) -> str:
    """What `replace` makes of a file. Its last resorts, a near match and asking a model, are not foreseen."""
    if old in text:
        _require(text.count(old), many)
        return text.replace(old, new)
    by_lines = loose_spans(text, old.split("\n"))
    spans = by_lines or _spaced_spans(text, old)
    _require(len(spans), many)
    pieces, copied = [], 0
    for start, end in spans:
        block = _indented(new, _indent_of(text[start:end]))
        pieces += [text[copied:start], block]
        # Whole lines go with their line break, if nothing replaces them or the new text brings one.
        takes_break = by_lines and (not new or block.endswith("\n"))
        copied = end + 1 if takes_break else end
    return "".join(pieces) + text[copied:]


def _require(matches: int, many: bool) -> None:
    if not matches or (matches > 1 and not many):
        raise DoesNotApplyError("The text to replace is not in the file exactly once.")


def _spaced_spans(text: str, old: str) -> list[tuple[int, int]]:
    """Where the old text stands from a line's start, with any space between words and brackets."""
    tokens = r"\s*".join(map(re.escape, re.findall(_TOKEN, old)))
    return [found.span() for found in re.finditer(rf"(?m)^[ \t]*{tokens}", text)] if tokens else []


def _indented(block: str, indent: str) -> str:
    """The text with its first line moved to `indent`, and the others along with it."""
    own = _indent_of(block)
    bare = (line.removeprefix(own) if line.startswith(own) else line.lstrip() for line in block.split("\n"))
    return "\n".join(indent + line if line.strip() else "" for line in bare)


def _indent_of(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]
