"""The payloads that our plugin for OpenCode sends, and the replies that it takes.

Installed copies of `plugin.js` outlive this version, so both must keep their shape.
"""

from __future__ import annotations

import os

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, Reply, table_of, text_of, texts_of
from learnboard_tui.agents.clients.loose_lines import loose_spans
from learnboard_tui.ledger.edits import DoesNotApplyError, FileEdit, plain

NOTES_BEFORE_EDIT = True
"""The plugin holds them, and adds them to the tool's result."""

_OWN_TOOLS = "learnboard_"
_KINDS = {
    "session.start": base.SESSION_START,
    "subagent.start": base.SUBAGENT_START,
    "chat.message": base.PROMPT,
    "session.idle": base.STOP,
    "session.ask": base.ASK,
    "session.answered": base.ANSWERED,
    "session.end": base.SESSION_END,
    **dict.fromkeys(("tool.before", "tool.after", "tool.error"), ""),
}


def parse(payload: base.Json) -> Event | None:
    event = base.read_event(payload, "OpenCode", _KINDS)
    event.launch_dir = event.cwd
    if event.kind == base.ASK:
        return base.asked(event, payload)
    # `opencode run` puts quotes around the prompt, which would make it pass for a quotation.
    if event.text[:1] == event.text[-1:] == '"' and '"' not in event.text[1:-1].replace('\\"', ""):
        event.text = event.text[1:-1].replace('\\"', '"')
    # An idle session cannot be made to go on, so nothing may count on that.
    event.continued = event.kind == base.STOP
    return event if event.kind else _tool_event(event, payload)


def render(event: Event, reply: Reply) -> base.Json | None:
    return {"deny": reply.deny} if reply.deny else {"context": reply.context}


def _tool_event(event: Event, payload: base.Json) -> Event | None:
    tool, given = text_of(payload, "tool_name"), table_of(payload, "tool_input")
    before = event.name == "tool.before"
    if event.name == "tool.error":
        path = text_of(given, "filePath")
        return base.failed_read(event, path, text_of(payload, "error")) if tool == "read" else None
    if tool == "bash":
        event.kind = base.BEFORE_RUN if before else base.AFTER_RUN
        event.command = text_of(given, "command")
        event.cwd = os.path.normpath(os.path.join(event.cwd, text_of(given, "workdir")))
        if not before:
            _read_result(event, table_of(payload, "tool_response"))
        return event if event.command else None
    if tool in ("edit", "write", "apply_patch"):
        event.kind = base.BEFORE_EDIT if before else base.AFTER_EDIT
        event.edits = _edits(tool, given, event.cwd)
        return event if event.edits else None
    return None if before else base.own_tool(event, tool, _OWN_TOOLS, given)


def _read_result(event: Event, result: base.Json) -> None:
    event.output = "" if result.get("output") == "(no output)" else text_of(result, "output")
    event.output_file = text_of(result, "outputPath")
    event.exit_code = result["exit"] if type(result.get("exit")) is int else None
    # One that timed out or was stopped has no result to judge.
    event.background = event.exit_code is None


def _edits(tool: str, given: base.Json, cwd: str) -> list[FileEdit]:
    if tool == "apply_patch":
        from learnboard_tui.agents.clients.codex_patch import read_patch

        return read_patch(text_of(given, "patchText"), cwd)
    path = os.path.join(cwd, *texts_of(given, tool, "filePath"))
    if tool == "write":
        return [FileEdit.write(path, *texts_of(given, tool, "content"))]
    old, new = map(plain, texts_of(given, tool, "oldString", "newString"))
    every = given.get("replaceAll") is True

    def apply(text: str | None) -> str | None:
        found = _loosely(text, old) if text and old not in text else old
        if text and not every and text.count(found) > 1:
            raise DoesNotApplyError("The text to replace is in the file more than once.")
        return FileEdit.replace(path, found, new, every=every).apply(text)

    return [FileEdit(path, apply)]


def _loosely(text: str, old: str) -> str:
    """The lines that OpenCode takes for `old`. Its still looser ways to match are not foreseen."""
    spans = loose_spans(text, old.removesuffix("\n").split("\n"))
    return text[slice(*spans[0])] if spans else old
