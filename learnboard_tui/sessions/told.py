"""What learnboard told each session, word for word, for its timeline. The hook writes it."""

from __future__ import annotations

import os
import time

from learnboard_tui.basics.cache import cached
from learnboard_tui.basics.codec import checksum
from learnboard_tui.basics.jsonl import Journal
from learnboard_tui.basics.redaction import GENERATION, IDS, masked_record
from learnboard_tui.errors import LearnboardError
from learnboard_tui.sessions.steps import TOLD, Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from learnboard_tui.project import Project

MAX_TEXT = 12_000
MAX_FILE = 1 << 20
"""A session's file is set aside at this size, and the one before it goes."""
MAX_FILES = 1000
_LONG_TEXT = 2000
_SHAPE = {"time": float, "event": str, "denied": bool, "text": str}


def record(
    project: Project, session: str, client: str, call_id: str, event_kind: str, text: str, denied: bool
) -> None:
    """Note what a session was told. It never raises: the agent's answer matters more than its copy."""
    if not (session and text and project.settings.history):
        return
    told = {"time": time.time(), "client": client, "call": call_id, "event": event_kind}
    if len(text) > MAX_TEXT:
        text = masked_record(text)[:MAX_TEXT]  # A secret that is cut first may no longer show.
    exact = (*IDS, "text") if len(text) > _LONG_TEXT and _needs_no_mask(project, client, text) else IDS
    path = _path(project, session)
    try:
        if not os.path.exists(path):
            _make_room(os.path.dirname(path))
        elif os.path.getsize(path) > MAX_FILE:
            from contextlib import suppress

            with suppress(PermissionError):  # On Windows, while it is being read.
                os.replace(path, f"{path}.1")
        Journal(path, 2 * MAX_FILE).append([{**told, "denied": denied, "text": text}], exact)
    except (OSError, LearnboardError):
        return


def _needs_no_mask(project: Project, client: str, text: str) -> bool:
    """Whether a text has no secret. A briefing seldom changes, so its slow search is made only once."""
    from learnboard_tui.secrets import by_pattern
    from learnboard_tui.secrets.known import by_value

    slot = os.path.join(project.cache_dir, "told", checksum(project.root, client))
    is_plain = cached(slot, (GENERATION, checksum(text)), lambda: not by_pattern(text))
    return is_plain and not by_value(text)


def steps(project: Project, session: str) -> list[Step]:
    """What a session was told, oldest first. A step's `id` is that of the call that it was about."""
    found = []
    path = _path(project, session)
    for each in (f"{path}.1", path):
        for told in rows_in(each):
            step = Step(TOLD, told["time"], id=str(told.get("call") or ""), text=told["text"])
            step.event = told["event"]
            step.error = "Denied" if told["denied"] else ""
            found.append(step)
    return found


def rows_in(path: str) -> list[dict[str, Any]]:
    return Journal(path, 2 * MAX_FILE).rows(_SHAPE)


def files_of(project: Project, sessions: Iterable[str]) -> list[list[str]]:
    """For each of these sessions that was told anything, its files."""
    folder = folder_of(project)
    stored = set(os.listdir(folder)) if os.path.isdir(folder) else set()
    names = stored.intersection(map(_name, sessions)) if stored else ()
    return [[os.path.join(folder, each) for each in (f"{name}.1", name) if each in stored] for name in names]


def has(project: Project, session: str) -> bool:
    return os.path.exists(_path(project, session))


def erase(project: Project, session: str) -> None:
    for path in (_path(project, session), _path(project, session) + ".1"):
        if os.path.exists(path):
            os.remove(path)


def folder_of(project: Project) -> str:
    """The files' folder: with the user's data, where no cloned repository can put words in our mouth."""
    return os.path.join(project.data_dir, "told")


def _path(project: Project, session: str) -> str:
    return os.path.join(folder_of(project), _name(session))


def _name(session: str) -> str:
    return "".join(char if char.isascii() and char.isalnum() else "-" for char in session[:120]) + ".jsonl"


def _make_room(folder: str) -> None:
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if len(names := os.listdir(folder)) >= MAX_FILES:
        paths = sorted((os.path.join(folder, name) for name in names), key=os.path.getmtime)
        for path in paths[: len(paths) - MAX_FILES * 9 // 10]:
            os.remove(path)
