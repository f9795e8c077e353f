"""GitHub Copilot CLI's hook payloads and replies.

Its events are installed under their PascalCase names, with which a payload names its event.
"""

from __future__ import annotations

import os

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, Reply, table_of, text_of, texts_of
from learnboard_tui.basics import codec
from learnboard_tui.basics.clients import transcripts_folder
from learnboard_tui.basics.folders import user_dir
from learnboard_tui.ledger.edits import DoesNotApplyError, FileEdit, plain

NOTES_BEFORE_EDIT = True

_OWN_TOOLS = "learnboard-"
_KINDS = {**base.USUAL_KINDS, "PostToolUseFailure": "", "PreCompact": "", "Notification": base.ASK}
_UNUSED_EVENTS = ("ErrorOccurred", "PermissionRequest", "SubagentStop")
_ENDED = " completed with exit code "


def parse(payload: base.Json) -> Event | None:
    if "agentName" in payload:  # The one payload that does not name its event.
        payload = {"hook_event_name": "SubagentStart", **payload}
    if text_of(payload, "hook_event_name") in _UNUSED_EVENTS:
        return None
    event = base.read_event(payload, "Copilot CLI", _KINDS)
    event.session = text_of(payload, "parent_agent_id") or event.session
    event.launch_dir = event.cwd
    event.source = "startup" if event.source == "new" else event.source
    if event.agent and event.kind in (base.PROMPT, base.STOP, base.SESSION_END):
        return None
    if event.kind == base.ASK:
        # Its `PermissionRequest` also fires for calls that are allowed unasked, so the notice is used.
        event.session = event.session or text_of(payload, "sessionId")
        _dialog(event, text_of(payload, "message"))
        # A subagent's id has no folder, and nothing would tell of its answer.
        is_known = os.path.isdir(os.path.dirname(event.transcript))
        return event if is_known and payload.get("notification_type") == "permission_prompt" else None
    if event.name == "PreCompact":
        _note_compaction(event)
        return None
    found = event if event.kind else _tool_event(event, payload)
    if found and event.name in ("PostToolUse", "UserPromptSubmit", "SessionStart"):
        event.missed = _missed_compaction(event)
    return found


def render(event: Event, reply: Reply) -> base.Json | None:
    if event.kind == base.STOP:
        return {"decision": "block", "reason": reply.context}
    if reply.deny:
        return {"permissionDecision": "deny", "permissionDecisionReason": reply.deny}
    return {"additionalContext": reply.context}


def _dialog(event: Event, question: str) -> Event:
    event.kind, event.text = base.ASK, question
    event.transcript = os.path.join(transcripts_folder("copilot"), event.session, "events.jsonl")
    return event


def _tool_event(event: Event, payload: base.Json) -> Event | None:
    tool, given = text_of(payload, "tool_name"), table_of(payload, "tool_input")
    before, result = event.name == "PreToolUse", table_of(payload, "tool_result")
    if event.name == "PostToolUseFailure":
        path = text_of(given, "path")
        return base.failed_read(event, path, text_of(payload, "error")) if tool == "Read" else None
    if before and tool in ("AskUserQuestion", "ask_user"):
        return _dialog(event, text_of(given, "question") or text_of(given, "message"))
    if not before and result.get("result_type") != "success":
        return None
    said = text_of(result, "text_result_for_llm")
    if tool in ("Bash", "powershell"):
        event.kind = base.BEFORE_RUN if before else base.AFTER_RUN
        event.command = base.native_line(text_of(given, "command"))
        if not before and not _read_result(event, said):
            shell = said.rpartition("shellId: ")[2].partition(">")[0].partition(" ")[0]
            event.background, event.task_id = True, f"shell {shell}"
        return event if event.command else None
    if tool in ("read_bash", "read_powershell") and not before:
        event.kind, event.call_id = base.AFTER_RUN, f"shell {text_of(given, 'shellId')}"
        return event if _read_result(event, said) else None
    if tool in ("Edit", "Write"):
        event.kind = base.BEFORE_EDIT if before else base.AFTER_EDIT
        event.edits = _edits(tool, given, text_of(payload, "tool_input"), event.cwd)
        return event if event.edits else None
    return None if before else base.own_tool(event, tool, _OWN_TOOLS, given)


def _edits(tool: str, given: base.Json, patch: str, cwd: str) -> list[FileEdit]:
    if patch := patch or text_of(given, "input"):
        from learnboard_tui.agents.clients.codex_patch import read_patch

        return read_patch(patch, cwd)
    path = os.path.join(cwd, *texts_of(given, tool, "path"))
    if tool == "Write":
        old, new = "", *texts_of(given, tool, "file_text")
    else:
        old, new = plain(*texts_of(given, tool, "old_str")), text_of(given, "new_str")

    def apply(text: str | None) -> str | None:
        if text and text.count(old) > 1:
            raise DoesNotApplyError("The file exists, or has the text to replace more than once.")
        return FileEdit.replace(path, old, new).apply(text)

    return [FileEdit(path, apply)]


def _read_result(event: Event, said: str) -> bool:
    """Fill in how the command ended. False if it has not."""
    output, _, closing = said.rstrip().rpartition("\n")
    if not closing.startswith("<shellId: ") or _ENDED not in closing:
        return False
    event.output, event.exit_code = output, base.number_in(closing.rpartition(_ENDED)[2].removesuffix(">"))
    if output.startswith("Output too large to read at once"):
        event.output_file = output.partition("\n")[0].partition("Saved to: ")[2].strip()
    return True


def _note_compaction(event: Event) -> None:
    """Leave a mark for the next call to brief again, as no event follows a compaction."""
    mark = _compaction_mark(event)
    os.makedirs(os.path.dirname(mark), exist_ok=True)
    open(mark, "wb").close()


def _missed_compaction(event: Event) -> list[Event]:
    try:
        os.unlink(_compaction_mark(event))
    except OSError:
        return []
    kind = base.SUBAGENT_START if event.agent else base.SESSION_START
    start = Event(kind, event.session, event.cwd, agent=event.agent, source="compact")
    return [] if event.kind == base.SESSION_START else [start]


def _compaction_mark(event: Event) -> str:
    return os.path.join(user_dir("cache"), "compacted", codec.digest(event.session, event.agent))
