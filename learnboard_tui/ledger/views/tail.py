"""Following the log as it grows, with a line for people about each event."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from learnboard_tui.basics import codec
from learnboard_tui.basics.text import counted, one_line
from learnboard_tui.ledger.records import why_retired
from learnboard_tui.ledger.storage import events
from learnboard_tui.ledger.storage.log import Log, bookmark, whole_lines
from learnboard_tui.project import Project

if TYPE_CHECKING:
    from learnboard_tui.ledger.storage.event_types import LogEvent

_WINDOW_BYTES = 512 << 10
_VERDICTS = {"pass": ("good", "passed"), "fail": ("bad", "failed"), "progress": ("good", "made progress")}


class TailLine(NamedTuple):
    """One event, for people."""

    time: float
    kind: str
    """session, edit, check, attempt, retire, deny, warn, note, wall or breakthrough."""
    tone: str
    """good, bad, alert or plain."""
    summary: str
    """One printable line."""
    id: str
    """The id of the hit, attempt or breakthrough; else empty."""
    attempt: str
    """The attempt to jump to; for a denial, the one that caused it."""


class Batch(NamedTuple):
    """What one poll found."""

    entries: list[TailLine]
    restarted: bool
    """The entries are history and replace those shown: the first poll, or a new or truncated log."""


class Tail:
    """Reads the log's new bytes, for one thread at a time. It touches neither the index nor the project."""

    def __init__(self, project: Project, backlog: int = 50) -> None:
        self._log = Log(project.shared_dir)
        self._backlog = backlog
        self._offset = 0
        self._bookmark: str | None = None

    def poll(self) -> Batch:
        """What was logged since the last poll, oldest first. Of a flood, only the end is read."""
        file = self._log.open()
        if file is None:
            restarted = self._bookmark is None or self._offset > 0
            self._offset, self._bookmark = 0, ""
            return Batch([], restarted)
        with file:
            restarted = self._bookmark is None or (
                self._offset > 0 and self._bookmark != bookmark(file, self._offset)
            )
            start = 0 if restarted else self._offset
            self._offset = max(start, os.fstat(file.fileno()).st_size - _WINDOW_BYTES)
            file.seek(self._offset)
            lines = list(whole_lines(file))
            if lines:
                self._offset = lines[-1][1]
            self._bookmark = bookmark(file, self._offset)
        entries: list[TailLine] = []
        for line, _ in reversed(lines):
            if restarted and len(entries) >= self._backlog:
                break
            if entry := _entry(line):
                entries.append(entry)
        return Batch(entries[::-1], restarted)


def _entry(line: bytes) -> TailLine | None:
    try:
        event = events.checked(codec.decode(line))
    except (ValueError, events.NewerFormatError):
        return None
    tone, summary = _describe(event)
    if not summary:
        return None
    if event.get("imported"):
        tone, summary = "plain", f"imported: {summary}"
    own = str(event.get("id", ""))
    attempt = own if event["type"] == "attempt" else str(event.get("attempt") or event.get("worked", ""))
    return TailLine(event["ts"], event["type"], tone, one_line(summary, 300), own, attempt)


def _describe(event: LogEvent) -> tuple[str, str]:
    if event["type"] == "safe" or event["type"] == "totals":
        return "plain", ""
    if event["type"] == "session" and event["setup"]:
        return "plain", f"set up: {event['setup']}"
    if event["type"] == "session":
        return "plain", f"{event['client']} session: {event['source'] or 'startup'}"
    if event["type"] == "edit":
        return "plain", f"edited {', '.join(event['files'])}"
    if event["type"] == "check":
        if event["verdict"] == "pass":
            return "good", f"passed: {event['command']}"
        return "bad", f"failed: {one_line(event['command'], 60)}: {event['signature']}"
    if event["type"] == "attempt":
        where = events.name_places(events.fixed_places(event["changes"]))
        tone, word = _VERDICTS.get(event["verdict"], ("plain", "is pending"))
        return tone, f"fix {word} in {where}"
    if event["type"] == "retire":
        why = why_retired(events.reason_of(event), event["command"])
        return "plain", f"retired {counted(len(event['attempts']), 'failed fix', 'failed fixes')}: {why}"
    if event["type"] == "wall":
        return "alert", f"wall: {event['tries']} different fixes, one failure: {event['signature']}"
    if event["type"] == "breakthrough":
        return "good", f"through the wall: {event['signature']}"
    where = events.name_places([(event["file"], place) for place in event["places"]]) or event["file"]
    word = {"deny": "denied", "warn": "would deny", "note": "note on"}[event["type"]]
    return "plain" if event["type"] == "note" else "alert", f"{word} {where} ({event['why'] or 'a repeat'})"
