"""Where each client keeps its transcripts. Every search lists them first, so this is kept light."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from learnboard_tui.basics.clients import PROFILES, transcripts_folder
from learnboard_tui.errors import explain
from learnboard_tui.sessions.opencode_database import listing

_HASH_LENGTH = 64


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
        self.folders = {client: transcripts_folder(client, home) for client in PROFILES}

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
