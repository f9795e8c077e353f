"""Where each client keeps its transcripts. Every search lists them first, so this is kept light."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from learnboard_tui.basics.clients import PROFILES, transcripts_folder
from learnboard_tui.errors import explain
from learnboard_tui.sessions.keeping.accounts import noted_folders
from learnboard_tui.sessions.keeping.clean_up import days_kept
from learnboard_tui.sessions.readers.opencode_database import listing

_HASH_LENGTH = 64
_ROLLOUT = r"^rollout-[\d-]{10}T[\d-]{8}-|(?:_[\da-f-]{36})?\.jsonl(?:\.zst)?$"


class Transcript(NamedTuple):
    """One session on disk."""

    client: str
    path: str
    """A file; for OpenCode, its database, `#` and the session's id; for Codex, a line for each file."""
    size: int
    changed: float
    cwd: str = ""
    """Where it started, if only its place tells."""
    home: str = ""
    """The client's folder or database that it was found in."""


class Homes:
    """The clients' folders. A `home` stands in for the user's, and then no variable counts."""

    def __init__(
        self, home: str | None = None, roots: Callable[[], list[str]] = list, data_dir: str = ""
    ) -> None:
        """`roots` are tried on folders that a client names by a hash. `data_dir` knows of other accounts."""
        self._roots = roots
        self._data_dir = data_dir
        self._is_users = home is None
        self.folders = {client: transcripts_folder(client, home) for client in PROFILES}
        self.listed: list[Transcript] = []
        self.marks: dict[str, str] = {}
        """For each home that was last listed, what tells it from an empty mount point or a new disk, and its
        clean-up period. What went missing while that changed may not have been deleted on purpose."""

    def every_folder(self) -> list[tuple[str, str]]:
        """The folders, each with its client. Those that hooks noted may be the same, by other names."""
        found: dict[tuple[str, str], tuple[str, str]] = {}
        for client, folder in (*self.folders.items(), *noted_folders(self._data_dir)):
            found.setdefault((client, os.path.realpath(folder)), (client, folder))
        return list(found.values())

    def transcripts(self, problems: list[str]) -> list[Transcript]:
        listers = {"claude": _claude, "codex": _codex, "gemini": self._gemini, "copilot": _copilot}
        found, marks = [], {}
        for client, folder in self.every_folder():
            for home in self._databases(folder) if PROFILES[client].has_database else [folder]:
                try:
                    mark = f"{os.stat(home).st_ino} {days_kept(client, home)}"
                    found += [each._replace(home=home) for each in listers.get(client, _opencode)(home)]
                    marks[home] = mark
                except OSError as error:
                    if PROFILES[client].has_database and os.path.exists(home):
                        problems.append(f"Skipped OpenCode's sessions. {explain(error)}")
        self.listed, self.marks = found, marks
        return found

    def _databases(self, folder: str) -> set[str]:
        """OpenCode's databases. It has one for each release channel, and a variable can name another."""
        if os.path.isfile(folder):
            return {folder}
        names = {each.name for each in _entries(folder) if re.fullmatch(r"opencode.*\.db", each.name)}
        if self._is_users and (named := os.environ.get("OPENCODE_DB")):
            names.add(named)
        noted = {path for _, path in noted_folders(self._data_dir)}
        return {os.path.join(folder, name) for name in names} - noted

    def _gemini(self, folder: str) -> list[Transcript]:
        """The fullest copy of each session. A newer version copies to a named folder, and to `.jsonl`."""
        projects = _entries(folder)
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


def codex_thread(path: str) -> str:
    return re.sub(_ROLLOUT, "", os.path.basename(path))


def is_there(transcript: str) -> bool:
    """Whether any file of it is. One that may not be looked at could be."""
    for path in transcript.split("\n"):
        try:
            os.stat(path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            pass
        return True
    return False


def _claude(folder: str) -> Iterable[Transcript]:
    return _files("claude", folder, 5)


def _codex(folder: str) -> Iterable[Transcript]:
    """Codex's transcripts, each of all a thread's files. One that is being compressed is there twice."""
    threads: dict[str, dict[str, Transcript]] = {}
    for top in (folder, os.path.join(os.path.dirname(folder), "archived_sessions")):
        for each in sorted(_files("codex", top, 3, (".jsonl", ".jsonl.zst"))):
            name = os.path.basename(each.path).removesuffix(".zst")
            threads.setdefault(codex_thread(name), {}).setdefault(name, each)
    for by_name in threads.values():
        _, paths, sizes, times, *_ = zip(*map(by_name.get, sorted(by_name)), strict=True)
        yield Transcript("codex", "\n".join(paths), sum(sizes), max(times))


def _copilot(folder: str) -> Iterable[Transcript]:
    for session in _entries(folder):
        yield from _file("copilot", os.path.join(session.path, "events.jsonl"))


def _opencode(database: str) -> Iterable[Transcript]:
    for name, parts, changed in listing(database):
        if parts:
            yield Transcript("opencode", f"{database}#{name}", parts, changed / 1000)


def _files(client: str, folder: str, depth: int, ends: tuple[str, ...] = (".jsonl",)) -> Iterator[Transcript]:
    for entry in _entries(folder):
        if entry.name.endswith(ends):
            yield from _file(client, entry.path)
        elif depth and entry.name != "tool-results":
            yield from _files(client, entry.path, depth - 1, ends)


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
