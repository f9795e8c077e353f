"""Reading RegressionLedger's files. Its hashes cannot be compared with ours, so its attempts never deny."""

from __future__ import annotations

import os

from learnboard_tui.basics import codec
from learnboard_tui.basics.decoding import text_of
from learnboard_tui.basics.files import is_inside
from learnboard_tui.basics.text import one_line
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.ledger.source import tracked_files
from learnboard_tui.ledger.storage.events import checked, new_event
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learnboard_tui.ledger.storage.event_types import LogEvent
    from learnboard_tui.ledger.storage.events import NewEvent

FOLDER = ".regressionledger"
FILE_NAMES = ("ledger.json", "hits.json")
LABEL = "RegressionLedger"
ID_PREFIX = "rl-"
_MAX_LIVE_BYTES = 50 << 20
_VERDICTS = {"pending": "pending", "pass": "pass", "fail": "fail", "retired": "fail"}
_HIT_KINDS = {"block": "deny", "warn": "warn", "note": "note"}


def live_files(project: Project) -> list[str]:
    return [os.path.join(project.root, FOLDER, name) for name in FILE_NAMES]


def read_live(project: Project) -> tuple[list[LogEvent], list[str]]:
    """The events in the project's folder, and what was wrong there."""
    events, problems = [], []
    for path in live_files(project):
        if not os.path.isfile(path):
            continue
        try:
            if not is_inside(path, project.root) or os.path.getsize(path) > _MAX_LIVE_BYTES:
                raise LearnboardError("It is over 50 MB or lies outside the project; import it instead.")
            with open(path, "rb") as file:
                found, skipped = convert(project, codec.decode(text_of(file.read())))
        except (LearnboardError, OSError, ValueError) as error:
            problems.append(f"{path} is not shown: {explain(error)}")
        else:
            events += found
            problems += [f"{path}: {each}" for each in skipped[:3]]
    return events, problems


def convert(project: Project, document: object) -> tuple[list[LogEvent], list[str]]:
    """Checked events from the content of its ledger.json, hits.json or export, and why any were skipped."""
    if isinstance(document, list):
        items, one = document, _hit
    elif isinstance(document, dict) and isinstance(document.get("attempts"), list):
        if document.get("version") != 1:
            raise LearnboardError("Only version 1 of RegressionLedger's format is known.")
        items, one = document["attempts"], _attempt
    else:
        raise LearnboardError("It is neither an export of learnboard's nor a file of RegressionLedger's.")
    events, skipped = [], []
    for number, item in enumerate(items, 1):
        try:
            if not isinstance(item, dict):
                raise ValueError("not an object")
            events.append(checked(one(project, item)))
        except ValueError as error:
            skipped.append(f"entry {number}: {error}")
    return events, skipped


def _attempt(project: Project, item: dict[str, Any]) -> NewEvent:
    moment, file, outcome = _time(item), _file(project, item), _text(item, "outcome")
    if outcome not in _VERDICTS:
        raise ValueError("outcome is missing or invalid")
    signature, preview = _text(item, "errorSignature"), _text(item, "preview", 2000, lines=True)
    shown = (
        "" if tracked_files.holds_secrets(file) else "\n".join(f"+{line}" for line in preview.splitlines())
    )
    return new_event(
        "attempt",
        moment,
        id=ID_PREFIX + codec.digest(str(item.get("id", preview)), file, str(item["ts"]), size=6),
        verdict=_VERDICTS[outcome],
        session=_text(item, "session"),
        signature=signature,
        wall=signature and codec.digest(LABEL, signature),
        changes=[{"file": file, "place": _text(item, "symbol"), "fix": True}],
        diff=shown,
        imported=LABEL,
        settled=True,
        retired=[{"ts": moment, "reason": "passed"}] if outcome == "retired" else [],
    )


def _hit(project: Project, item: dict[str, Any]) -> NewEvent:
    moment, file, mode, symbol = _time(item), _file(project, item), _text(item, "mode"), _text(item, "symbol")
    if mode not in _HIT_KINDS:
        raise ValueError("mode is missing or invalid")
    name = ID_PREFIX + codec.digest(str(item["ts"]), mode, file, symbol, size=6)
    return new_event(_HIT_KINDS[mode], moment, id=name, file=file, places=[symbol], imported=LABEL)


def _time(item: dict[str, Any]) -> float:
    if type(item.get("ts")) not in (int, float) or not 0 <= item["ts"] < 1e14:
        raise ValueError("ts is missing or invalid")
    return float(item["ts"]) / 1000


def _file(project: Project, item: dict[str, Any]) -> str:
    file = item.get("file")
    if not isinstance(file, str) or not file.strip():
        raise ValueError("file is missing")
    return one_line(tracked_files.relative(project, file[:1000].replace("\\", "/")) or file, 1000)


def _text(item: dict[str, Any], key: str, limit: int = 300, *, lines: bool = False) -> str:
    from learnboard_tui.secrets import redact

    value = item.get(key)
    text = redact(value[: limit + 8192]) if isinstance(value, str) else ""
    return text[:limit] if lines else one_line(text, limit)
