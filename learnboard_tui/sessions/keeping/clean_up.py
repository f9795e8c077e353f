"""Telling a client's routine clean-up from a deletion that the user meant."""

from __future__ import annotations

import os
import re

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


def due_at(days: float, changed: float) -> float:
    """The earliest time at which a client that keeps a transcript for `days` may delete it by itself."""
    return changed + days * DAY - _SLACK


def days_kept(client: str, home: str, *roots: str) -> float:
    """The shortest period that the user's settings name, or those of these projects."""
    paths = [os.path.join(os.path.dirname(home), "settings.json")]
    for root in roots:
        paths += [os.path.join(root, f".{client}", name) for name in ("settings.json", "settings.local.json")]
    if client == "claude":
        paths += [os.path.join(folder, "managed-settings.json") for folder in _MANAGED]
        days = [float(each) for each in re.findall(_CLAUDE_DAYS, _text(*paths))]
    elif client == "gemini":
        settings = _text(*paths)
        days = [int(count) * _UNITS[unit] for count, unit in re.findall(_GEMINI_AGE, settings)]
        if '"maxCount"' in settings:
            days.append(1)
    else:
        return float("inf")
    return min(days, default=_DEFAULT_DAYS)


def went_before(transcript: str, moment: float) -> bool:
    """Whether a missing transcript surely did. Its folder's time is no earlier than the deletion."""
    folder = next(filter(os.path.lexists, upward(transcript.partition("\n")[0])), "")
    try:
        return os.stat(folder).st_mtime < moment
    except OSError:
        return False  # A link to a disk that is not there.


def _text(*paths: str) -> str:
    real = map(os.path.realpath, paths)
    return b"".join(last_bytes(path, 1 << 20) for path in real).decode("utf-8", "replace")
