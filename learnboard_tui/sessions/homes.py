"""Where each client keeps its transcripts. Every search lists them first, so this is kept light."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from learnboard_tui.errors import explain
from learnboard_tui.sessions.opencode_database import listing


class Transcript(NamedTuple):
    """One session on disk."""

    client: str
    path: str
    """A file; for OpenCode, its database, `#` and the session's id."""
    size: int
    changed: float


class Homes:
    """The clients' folders. A `home` stands in for the user's, and then no variable counts."""

    def __init__(self, home: str | None = None) -> None:
        def folder(variable: str, default: str) -> str:
            named = "" if home else os.environ.get(variable, "")
            return os.path.abspath(os.path.expanduser(named or os.path.join(home or "~", default)))

        self.folders = {
            "claude": os.path.join(folder("CLAUDE_CONFIG_DIR", ".claude"), "projects"),
            "codex": os.path.join(folder("CODEX_HOME", ".codex"), "sessions"),
            "gemini": os.path.join(folder("GEMINI_CLI_HOME", ""), ".gemini", "tmp"),
            "copilot": os.path.join(folder("COPILOT_HOME", ".copilot"), "session-state"),
            "opencode": os.path.join(folder("XDG_DATA_HOME", ".local/share"), "opencode"),
        }

    def transcripts(self, problems: list[str]) -> Iterator[Transcript]:
        folders = self.folders
        yield from _files("claude", folders["claude"], 5)
        yield from _files("codex", folders["codex"], 3)
        yield from _files("codex", os.path.join(os.path.dirname(folders["codex"]), "archived_sessions"), 3)
        for project in _entries(folders["gemini"]):
            yield from _files("gemini", os.path.join(project.path, "chats"), 1)
        for session in _entries(folders["copilot"]):
            yield from _file("copilot", os.path.join(session.path, "events.jsonl"))
        if os.path.isfile(database := os.path.join(folders["opencode"], "opencode.db")):
            try:
                for name, parts, changed in listing(database):
                    if parts:
                        yield Transcript("opencode", f"{database}#{name}", parts, changed / 1000)
            except OSError as error:
                problems.append(f"Skipped OpenCode's sessions. {explain(error)}")


def _files(client: str, folder: str, depth: int) -> Iterator[Transcript]:
    for entry in _entries(folder):
        if entry.name.endswith(".jsonl"):
            yield from _file(client, entry.path)
        elif depth and entry.name != "tool-results":
            yield from _files(client, entry.path, depth - 1)


def _file(client: str, path: str) -> Iterator[Transcript]:
    try:
        status = os.stat(path)
    except OSError:
        return
    # A pipe or a device has no size. A name that is not text cannot be stored.
    if status.st_size and path.isprintable():
        yield Transcript(client, path, status.st_size, status.st_mtime)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
