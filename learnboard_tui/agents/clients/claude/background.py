"""The end of a command that Claude Code ran in the background."""

from __future__ import annotations

import os

from learnboard_tui.agents.clients import base
from learnboard_tui.agents.clients.base import Event, table_of, text_of
from learnboard_tui.basics import codec
from learnboard_tui.basics.jsonl import last_bytes

_TAG = "<task-notification>"
# Room for the reads that a subagent makes between a notice and its next edit or command.
_TAIL_BYTES = 1 << 20


def ended_run(call: Event, notice: str) -> Event | None:
    """The run that a task's notice is about, unless it was killed."""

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


def ended_runs(call: Event, session_transcript: str) -> list[Event]:
    """A subagent's notices reach no hook, only its transcript. The ledger judges each run once."""
    name = f"agent-{os.path.basename(call.agent)}.jsonl"
    tail = last_bytes(os.path.join(session_transcript.removesuffix(".jsonl"), "subagents", name), _TAIL_BYTES)
    mark = _TAG.encode()
    notices = [_notice_in(line) for line in tail.split(b"\n") if mark in line] if mark in tail else []
    return [run for notice in notices if notice.startswith(_TAG) and (run := ended_run(call, notice))]


def _notice_in(line: bytes) -> str:
    try:
        row = codec.decode(line)
    except ValueError:
        return ""
    if not isinstance(row, dict):
        return ""
    return text_of(table_of(row, "attachment"), "prompt") or text_of(table_of(row, "message"), "content")
