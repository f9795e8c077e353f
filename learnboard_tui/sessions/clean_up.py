"""Telling a client's routine clean-up from a deletion that the user meant."""

from __future__ import annotations

import os
import re
import time

from learnboard_tui.basics.folders import upward
from learnboard_tui.basics.jsonl import last_bytes

DAY = 86400
_DEFAULT_DAYS = 30
_SLACK = 3600
_UNITS = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}
# Settings are only searched, since they may have comments, and a broken one must not make us erase more.
_CLAUDE_DAYS = r'"cleanupPeriodDays"\s*:\s*(\d{1,9})'
_GEMINI_AGE = r'"maxAge"\s*:\s*"(\d{1,9})([hdwm])"'
_MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode")


def due_at(client: str, home: str, root: str, changed: float) -> float:
    """The earliest time at which the client may delete a transcript by itself."""
    own = os.path.join(os.path.dirname(home), "settings.json")
    if client == "claude":
        in_project = (
            os.path.join(root, ".claude", name) for name in ("settings.json", "settings.local.json")
        )
        managed = (os.path.join(folder, "managed-settings.json") for folder in _MANAGED)
        days = [float(each) for each in re.findall(_CLAUDE_DAYS, _text(own, *in_project, *managed))]
    elif client == "gemini":
        settings = _text(own, os.path.join(root, ".gemini", "settings.json"))
        days = [int(count) * _UNITS[unit] for count, unit in re.findall(_GEMINI_AGE, settings)]
        if '"maxCount"' in settings:
            days.append(1)
    else:
        return float("inf")
    return changed + min(days, default=_DEFAULT_DAYS) * DAY - _SLACK


def went_before(transcript: str, moment: float) -> bool:
    """Whether a missing transcript surely did. Its folder's time is no earlier than the deletion."""
    folder = next(filter(os.path.lexists, upward(transcript.partition("\n")[0])), "")
    try:
        return min(os.stat(folder).st_mtime, time.time()) < moment
    except OSError:
        return False  # A link to a disk that is not there.


def _text(*paths: str) -> str:
    real = map(os.path.realpath, paths)
    return b"".join(last_bytes(path, 1 << 20) for path in real).decode("utf-8", "replace")
