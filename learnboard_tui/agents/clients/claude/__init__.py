"""Claude Code's hook payloads and replies."""

from __future__ import annotations

import json
import os

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, PayloadError, Reply, table_of, text_of, texts_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.edits import FileEdit

NOTES_BEFORE_EDIT = True

_OWN_TOOLS = "mcp__learnboard__"
_KINDS = {
    **base.USUAL_KINDS,
    "PostToolUseFailure": "",
    "SubagentStop": "",
    "PermissionRequest": base.ASK,
    "Interrupt": base.HALT,
    "StopFailure": base.HALT,
}
_UNUSED_EVENTS = "CwdChanged Notification PostCompact PostToolBatch PreCompact"
_TAG = "<task-notification>"
# Room for the reads that a subagent makes between a notice and its next edit or command.
_TAIL_BYTES = 1 << 20


def parse(payload: base.Json) -> Event | None:
    if _is_from_another_client(payload) or text_of(payload, "hook_event_name") in _UNUSED_EVENTS.split():
        return None
    event = base.read_event(payload, "Claude Code", _KINDS)
    event.launch_dir = os.environ.get("CLAUDE_PROJECT_DIR", "")
    if event.text.lstrip().startswith(_TAG):
        return _ended_run(event, event.text)
    if event.kind == base.ASK:
        return base.asked(event, payload)
    if event.kind:
        return event
    if event.agent and event.name in ("PreToolUse", "SubagentStop"):
        event.missed = ended = _ended_runs(event, text_of(payload, "transcript_path"))
        if ended and event.name == "SubagentStop":
            ended[-1].missed = ended[:-1]
            return ended[-1]
    return _tool_event(event, payload)


def render(event: Event, reply: Reply) -> base.Json | None:
    if event.name == "SubagentStop":  # Whatever is said would make it go on.
        return None
    if event.kind == base.STOP:
        return {"decision": "block", "reason": reply.context}
    if reply.deny:
        answer = {"permissionDecision": "deny", "permissionDecisionReason": reply.deny}
    else:
        answer = {"additionalContext": reply.context}
    return {"hookSpecificOutput": {"hookEventName": event.name, **answer}}


def _is_from_another_client(payload: base.Json) -> bool:
    """Whether Cursor or Copilot sent it. They run the hooks in Claude's settings too."""
    if any(key in payload for key in ("cursor_version", "conversation_id", "sessionId", "tool_result")):
        return True
    is_claudes = "tool_use_id" in payload or (payload.get("transcript_path") and "stop_reason" not in payload)
    return "timestamp" in payload and not is_claudes


def _tool_event(event: Event, payload: base.Json) -> Event | None:
    tool, given = text_of(payload, "tool_name"), table_of(payload, "tool_input")
    before = event.name == "PreToolUse"
    # A monitor's output goes to the model in notices, so only its start can be seen.
    if tool in ("Bash", "PowerShell") or (tool == "Monitor" and before):
        event.kind = base.BEFORE_RUN if before else base.AFTER_RUN
        event.command = text_of(given, "command")
        if tool == "PowerShell":
            from learnboard_tui.shell.dialects import PowerShellLine

            event.command = PowerShellLine(event.command)
        return event if event.command and (before or _read_result(event, payload)) else None
    if event.name == "PostToolUseFailure":
        path = text_of(given, "file_path")
        return base.failed_read(event, path, text_of(payload, "error")) if tool == "Read" else None
    if tool in ("Edit", "Write", "MultiEdit", "NotebookEdit"):
        event.kind = base.BEFORE_EDIT if before else base.AFTER_EDIT
        event.edits = _edits(tool, given, event.cwd)
        response = table_of(payload, "tool_response")
        earlier = response.get("originalFile", response.get("original_file"))
        event.edits[0].earlier = earlier if isinstance(earlier, str) else None
        return event
    return None if before else base.own_tool(event, tool, _OWN_TOOLS, given)


def _edits(tool: str, given: base.Json, cwd: str) -> list[FileEdit]:
    from learnboard_tui.ledger.edits import FileEdit

    if tool == "NotebookEdit":
        return [_cell_edit(os.path.join(cwd, *texts_of(given, tool, "notebook_path")), given)]
    path = os.path.join(cwd, *texts_of(given, tool, "file_path"))
    if tool == "Write":
        return [FileEdit.write(path, *texts_of(given, tool, "content"))]
    steps = given.get("edits") if tool == "MultiEdit" else [given]
    if not steps or not isinstance(steps, list) or not all(isinstance(step, dict) for step in steps):
        raise PayloadError(f"A call to {tool} lacks its path or its text.")
    return [
        FileEdit.replace(
            path, *texts_of(step, tool, "old_string", "new_string"), every=step.get("replace_all") is True
        )
        for step in steps
    ]


def _read_result(event: Event, payload: base.Json) -> bool:
    """Fill in how the command ended. False if it was interrupted or never started."""
    if event.name == "PostToolUseFailure":
        first, _, event.output = text_of(payload, "error").partition("\n")
        event.exit_code = base.number_in(first.partition("Exit code ")[2].strip())
        return event.exit_code is not None and not payload.get("is_interrupt")
    response = table_of(payload, "tool_response")
    event.output = "\n".join(filter(None, (text_of(response, "stdout"), text_of(response, "stderr"))))
    event.output_file = text_of(response, "persistedOutputPath")
    event.background = "backgroundTaskId" in response
    # Claude reports some non-zero exits, such as that of a closing grep, as a success.
    event.exit_code = None if "exitMeaning" in response else 0
    return bool(response) and not response.get("interrupted")


def _cell_edit(path: str, given: base.Json) -> FileEdit:
    """What `NotebookEdit` makes of a Jupyter notebook."""
    from learnboard_tui.ledger.edits import DoesNotApplyError, FileEdit

    def apply(text: str | None) -> str:
        try:
            notebook = json.loads(text or "")
            _change_cell(notebook["cells"], given)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise DoesNotApplyError("The notebook has no such cell.") from None
        return json.dumps(notebook, indent=1, ensure_ascii=False)

    return FileEdit(path, apply)


def _change_cell(cells: list[base.Json], given: base.Json) -> None:
    mode, name, source = (text_of(given, key) for key in ("edit_mode", "cell_id", "new_source"))
    kind = text_of(given, "cell_type")
    if mode == "insert":
        # The real cell also gets a random id, so an insertion never equals an earlier one.
        cell: base.Json = {"cell_type": kind or "code", "source": source, "metadata": {}}
        cells.insert(_position(cells, name) + 1 if name else 0, cell)
    elif mode == "delete":
        del cells[_position(cells, name)]
    else:
        cell = cells[_position(cells, name)]
        cell["source"] = source
        if cell["cell_type"] == "code":
            cell.update(execution_count=None, outputs=[])
        cell["cell_type"] = kind or cell["cell_type"]


def _position(cells: list[base.Json], name: str) -> int:
    """The index of the cell with this id. One without an id is called `cell-N`."""
    ids = [cell.get("id") for cell in cells]
    return ids.index(name) if name in ids else int(name.removeprefix("cell-"))


def _ended_run(call: Event, notice: str) -> Event | None:
    """The background run that a task's notice is about, unless it was killed."""

    def tag(name: str) -> str:
        return notice.partition(f"<{name}>")[2].partition(f"</{name}>")[0].strip()

    event = Event(
        base.AFTER_RUN,
        call.session,
        call.cwd,
        agent=call.agent,
        launch_dir=call.launch_dir,
        name=call.name,
        call_id=tag("tool-use-id"),
        output_file=tag("output-file"),
        exit_code=base.number_in(tag("summary").rpartition('"')[2].partition("exit code ")[2].strip(" ).")),
    )
    return event if event.call_id and tag("status") in ("completed", "failed") else None


def _ended_runs(call: Event, session_transcript: str) -> list[Event]:
    """A subagent's background runs, whose notices reach only its transcript. The ledger judges each once."""
    from learnboard_tui.basics.jsonl import last_bytes

    name = f"agent-{os.path.basename(call.agent)}.jsonl"
    tail = last_bytes(os.path.join(session_transcript.removesuffix(".jsonl"), "subagents", name), _TAIL_BYTES)
    mark = _TAG.encode()
    notices = [_notice_in(line) for line in tail.split(b"\n") if mark in line] if mark in tail else []
    return [run for notice in notices if notice.startswith(_TAG) and (run := _ended_run(call, notice))]


def _notice_in(line: bytes) -> str:
    row = base.table_in(line)
    return text_of(table_of(row, "attachment"), "prompt") or text_of(table_of(row, "message"), "content")
