"""Carrying verdicts between machines. An export is JSON Lines in the log's own format."""

from __future__ import annotations

import io
import os
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, cast

from learnboard_tui.basics import codec
from learnboard_tui.basics.decoding import text_of
from learnboard_tui.basics.text import one_line
from learnboard_tui.errors import LearnboardError
from learnboard_tui.ledger.exchange import regressionledger
from learnboard_tui.ledger.reader import Ledger
from learnboard_tui.ledger.source import diffs, tracked_files
from learnboard_tui.ledger.storage import events, index_to_events
from learnboard_tui.ledger.storage.log import MAX_LINE_BYTES, lines_of
from learnboard_tui.secrets import redact

if TYPE_CHECKING:
    from sqlite3 import Connection

    from learnboard_tui.ledger.storage.event_types import (
        AttemptEvent,
        BreakthroughEvent,
        HitEvent,
        LogEvent,
        SafeEvent,
    )
    from learnboard_tui.ledger.storage.events import NewEvent

MAX_IMPORT_BYTES = 500 << 20
_MAX_CHANGES = 2400
_HITS = ("deny", "warn", "note")


class Imported(NamedTuple):
    """What an import added, and what it left out."""

    attempts: int
    hits: int
    retired: int
    """Attempts that were here already, and had been retired at the source."""
    known: int
    """Attempts and hits that were here already."""
    skipped: list[str]
    """For each entry that could not be read, where it is and why."""


def export(ledger: Ledger) -> bytes:
    """Every attempt with its verdict and receipt, the code that may come back, and the breakthroughs."""

    def lines(db: Connection) -> bytes:
        safe = lines_of(index_to_events.safe_states(db, time.time()))
        return safe + index_to_events.attempt_lines(db) + lines_of(index_to_events.breakthroughs(db))

    return ledger.read(lines)


def import_path(ledger: Ledger, path: str) -> Imported:
    """From an export or log of ours, a file of RegressionLedger's, or its folder. Safe to repeat."""
    files = [path]
    if os.path.isdir(path):
        inner = os.path.join(path, regressionledger.FOLDER)
        folder = inner if os.path.isdir(inner) else path
        files = [os.path.join(folder, name) for name in regressionledger.FILE_NAMES]
        files = [file for file in files if os.path.isfile(file)]
        if not files:
            raise LearnboardError(
                f"{path} holds no ledger.json of RegressionLedger's; name a file to import."
            )
    found: list[LogEvent] = []
    skipped: list[str] = []
    for name in files:
        _require_small(name, os.path.getsize(name))
        with open(name, "rb") as file:
            found += _parse(ledger, file, os.path.basename(name), skipped)
    return _merge(ledger, found, skipped)


def import_stream(ledger: Ledger, stream: BinaryIO) -> Imported:
    skipped: list[str] = []
    return _merge(ledger, _parse(ledger, stream, "stdin", skipped), skipped)


def _require_small(name: str, size: int) -> None:
    if size > MAX_IMPORT_BYTES:
        raise LearnboardError(f"{name} is over 500 MB, the most that can be imported; split it.")


def _parse(ledger: Ledger, file: BinaryIO, label: str, skipped: list[str]) -> list[LogEvent]:
    data = bytearray()
    while chunk := file.read(1 << 20):
        data += chunk
        _require_small(label, len(data))
    text = text_of(bytes(data))
    del data
    if not text.strip():
        raise LearnboardError(f"{label} is empty, so nothing was imported; check the export that made it.")
    try:
        document = codec.decode(text)
    except ValueError:
        document = None
    if document is not None and not (isinstance(document, dict) and "v" in document):
        try:
            found, problems = regressionledger.convert(ledger.project, document)
        except LearnboardError as error:
            raise LearnboardError(f"{label} was not imported. {error}") from None
    else:
        problems = []
        found = list(_own_events(text, label, problems))
    if problems and not found:
        raise LearnboardError(
            f"{label} holds nothing that can be imported ({problems[0]});"
            " make it with `learnboard ledger export`."
        )
    skipped += [f"{label}, {problem}" for problem in problems]
    return found


def _own_events(text: str, label: str, problems: list[str]) -> Iterator[LogEvent]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        try:
            if len(line) > MAX_LINE_BYTES // 8:
                raise ValueError("too long")
            if line.strip():
                yield _cleaned(events.checked(codec.decode(line)), label)
        except events.NewerFormatError:
            raise events.NewerFormatError(label) from None
        except ValueError as error:
            problems.append(f"line {number}: {error if type(error) is ValueError else 'not JSON'}")


def _cleaned(event: LogEvent, label: str) -> LogEvent:
    """An export may have been edited, so it is bounded and redacted again."""
    fields = cast("dict[str, object]", event)
    for name in ("command", "signature", "branch", "client", "session", "check", "why", "setup", "imported"):
        if text := fields.get(name):
            fields[name] = redact(str(text)[:8192])[: 2000 if name == "check" else 300]
    if "imported" in fields:
        fields["imported"] = fields["imported"] or one_line(label, 80)
    if event["type"] == "attempt":
        files = {change["file"] for change in event["changes"]}
        if len(event["changes"]) > _MAX_CHANGES or len(event["id"]) > 64:
            raise ValueError("too large")
        if event["key"] and not all(map(tracked_files.is_plain_relative, files)):
            raise ValueError("a path leads out of the project")
        # Another machine's surroundings say nothing here.
        event["files"], event["script"] = [], ""
        event["tests"] = [redact(name[:8192])[:160] for name in event["tests"][:20]]
        event["diff"] = diffs.bounded(redact(event["diff"][: 4 * diffs.MAX_DIFF_CHARS]))
    return event


def _merge(ledger: Ledger, found: list[LogEvent], skipped: list[str]) -> Imported:
    fresh, known = ledger.read(lambda db: _news(db, found))
    for start in range(0, len(fresh), 1000):  # A hook waits for one batch at most.
        ledger.log.append(fresh[start : start + 1000])
    count = [event["type"] for event in fresh].count
    return Imported(count("attempt"), sum(map(count, _HITS)), count("retire"), known, skipped)


def _news(db: Connection, found: list[LogEvent]) -> tuple[list[NewEvent], int]:
    """The events that are new here, and how many attempts and hits are not."""
    # First what prevents denials, in case the import is cut short.
    fresh = [event for each in found if each["type"] == "safe" and (event := _new_states(db, each))]
    known = 0
    for event in _latest(found):
        if event["type"] == "attempt":
            news = _attempt_news(db, event)
        else:
            table = "hits" if event["type"] in _HITS else "breakthroughs"
            is_here = db.execute(f"SELECT 1 FROM {table} WHERE id = ?", (event["id"],)).fetchone()
            news = None if is_here else event
        if news:
            fresh.append(news)
        elif event["type"] != "breakthrough":
            known += 1
    return fresh, known


def _attempt_news(db: Connection, event: AttemptEvent) -> NewEvent | None:
    """The attempt, if it is new or has a new verdict; or its retirement, if only that is new."""
    query = "SELECT verdict, retired_at, imported FROM attempts WHERE id = ?"
    if (here := db.execute(query, (event["id"],)).fetchone()) is None:
        return event
    verdict, retired_at, imported = here
    if imported and verdict not in (event["verdict"], "fail"):
        return event
    if verdict != "fail" or retired_at is not None or not event["retired"]:
        return None
    receipt = event["retired"][-1]
    reason = "unblocked" if receipt["reason"] in ("unblocked", "kept") else "passed"
    given = {"attempts": [event["id"]], "reason": reason, "command": receipt["command"]}
    return events.new_event("retire", receipt["ts"], **given, kept=receipt["reason"] == "kept" or None)


def _latest(found: list[LogEvent]) -> list[AttemptEvent | HitEvent | BreakthroughEvent]:
    """The last word on each id, since a whole log may be imported too."""
    attempts: dict[str, AttemptEvent] = {}
    latest: dict[tuple[str, str], AttemptEvent | HitEvent | BreakthroughEvent] = {}
    for event in found:
        match event["type"]:
            case "attempt":
                latest["attempt", event["id"]] = attempts[event["id"]] = event
            case "deny" | "warn" | "note" | "breakthrough":
                latest[event["type"], event["id"]] = event
            case "retire":
                reason = events.reason_of(event)
                for id in attempts.keys() & event["attempts"]:
                    attempts[id]["retired"] = [
                        {"ts": event["ts"], "reason": reason, "command": event["command"]}
                    ]
    for attempt in attempts.values():
        for receipt in attempt["retired"]:
            receipt["command"] = redact(receipt["command"][:8192])[:300]
    return list(latest.values())


def _new_states(db: Connection, event: SafeEvent) -> NewEvent | None:
    query = "SELECT 1 FROM safe WHERE (file, place, core, check_key) = (:file, :place, :core, :check)"
    states = [{**state, "check": redact(state["check"][:2000])} for state in event["states"]]
    states = [state for state in states if not db.execute(query, state).fetchone()]
    return events.new_event("safe", event["ts"], states=states) if states else None
