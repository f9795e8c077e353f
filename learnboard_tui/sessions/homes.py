"""Where each client keeps its transcripts. Every search lists them first, so this is kept light."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from learnboard_tui.errors import explain
from learnboard_tui.sessions.opencode_database import listing

# For each client: the variable that moves its home, what it stands for by default, and the folder below it.
_HOMES = {
    "claude": ("CLAUDE_CONFIG_DIR", ".claude", ""),
    "codex": ("CODEX_HOME", ".codex", ""),
    "gemini": ("GEMINI_CLI_HOME", "", ".gemini"),
    "copilot": ("COPILOT_HOME", ".copilot", ""),
    "opencode": ("XDG_CONFIG_HOME", ".config", "opencode"),
}
_HASH_LENGTH = 64


def client_home(client: str, home: str | None = None) -> str:
    """The folder of the user's settings for a client. With `home` for the user's, no variable counts."""
    return _folder(*_HOMES[client], home)


def _folder(variable: str, default: str, below: str, home: str | None) -> str:
    named = "" if home else os.environ.get(variable, "")
    return os.path.abspath(
        os.path.join(os.path.expanduser(named or os.path.join(home or "~", default)), below)
    )


class Transcript(NamedTuple):
    """One session on disk."""

    client: str
    path: str
    """A file; for OpenCode, its database, `#` and the session's id."""
    size: int
    changed: float
    cwd: str = ""
    """Where it started, if only its place tells."""


class Homes:
    """The clients' folders. A `home` stands in for the user's, and then no variable counts."""

    def __init__(self, home: str | None = None, roots: Callable[[], list[str]] = list) -> None:
        """`roots` are tried on the folders that a client names by a hash."""
        self._roots = roots
        self.folders = {
            "claude": os.path.join(client_home("claude", home), "projects"),
            "codex": os.path.join(client_home("codex", home), "sessions"),
            "gemini": os.path.join(client_home("gemini", home), "tmp"),
            "copilot": os.path.join(client_home("copilot", home), "session-state"),
            "opencode": _folder("XDG_DATA_HOME", ".local/share", "opencode", home),
        }

    def transcripts(self, problems: list[str]) -> Iterator[Transcript]:
        folders = self.folders
        yield from _files("claude", folders["claude"], 5)
        yield from _files("codex", folders["codex"], 3)
        yield from _files("codex", os.path.join(os.path.dirname(folders["codex"]), "archived_sessions"), 3)
        yield from self._gemini()
        for session in _entries(folders["copilot"]):
            yield from _file("copilot", os.path.join(session.path, "events.jsonl"))
        if os.path.isfile(database := os.path.join(folders["opencode"], "opencode.db")):
            try:
                for name, parts, changed in listing(database):
                    if parts:
                        yield Transcript("opencode", f"{database}#{name}", parts, changed / 1000)
            except OSError as error:
                problems.append(f"Skipped OpenCode's sessions. {explain(error)}")

    def _gemini(self) -> list[Transcript]:
        """A newer version copies an older session to a named folder, and to `.jsonl` when it is resumed."""
        projects = _entries(self.folders["gemini"])
        roots = {}
        if any(len(each.name) == _HASH_LENGTH for each in projects):
            from hashlib import sha256

            roots = {sha256(os.fsencode(root)).hexdigest(): root for root in self._roots()}
        found = [
            each._replace(cwd=roots.get(project.name, ""))
            for project in sorted(projects, key=lambda each: len(each.name) != _HASH_LENGTH)
            for each in _files("gemini", os.path.join(project.path, "chats"), 1, (".jsonl", ".json"))
        ]
        fullest = {
            os.path.basename(each.path).removesuffix("l"): each
            for each in sorted(found, key=lambda each: (each.path.endswith("l"), each.size))
        }
        return [each for each in found if fullest.get(os.path.basename(each.path), each) is each]


def _files(client: str, folder: str, depth: int, ends: tuple[str, ...] = (".jsonl",)) -> Iterator[Transcript]:
    for entry in _entries(folder):
        if entry.name.endswith(ends):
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
