"""A session's private files between hook calls: the text before its edits, and the runs under way.

Each is a line of JSON and then raw bytes. Source text is kept only until a check has judged it.
"""

from __future__ import annotations

import os
import time
from functools import cached_property

from learnboard_tui.basics import codec
from learnboard_tui.basics.cache import is_first_today
from learnboard_tui.basics.files import PRIVATE_FLAGS, FileLock, stamp, write_atomic
from learnboard_tui.errors import LearnboardError
from learnboard_tui.ledger.edits import to_bytes
from learnboard_tui.project import Project, make_private_dir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from learnboard_tui.ledger.storage.event_types import PlaceChange

    _Stored = tuple[dict[str, Any], list[str | None]]
    """A file's header and its texts."""

SCRATCH_NAME = "scratch"
_KEEP_SECONDS = 3 * 86400
_MAX_TEXTS = 16
_FORMAT = "2"
"""In the folder's name. A session that outlasts an upgrade begins its files anew."""


class EditedFile:
    """A file that awaits a check."""

    def __init__(self, file: str, agent: str, nonce: str, texts: list[str | None]) -> None:
        self.file = file
        self.agent = agent
        self.nonce = nonce
        """New at each edit, so that a trial's id is too."""
        self.texts = texts
        """Pairs of before and after. A gap between two pairs is a change that someone else made."""


class JudgedFile:
    """What a check made of an edited file, which later checks use until the next edit."""

    def __init__(
        self, file: str, agent: str, nonce: str, changes: list[PlaceChange], diff: str, text_hash: str
    ) -> None:
        self.file = file
        self.agent = agent
        self.nonce = nonce
        self.changes = changes
        self.diff = diff
        self.text_hash = text_hash


class SessionFiles:
    """What one session, or one of its subagents, keeps on disk between hook calls."""

    def __init__(self, project: Project, session: str, agent: str = "") -> None:
        self._project = project
        self._session = session
        self._agent = agent
        self._base = os.path.join(project.shared_dir, SCRATCH_NAME)

    @cached_property
    def _folder(self) -> str:
        worktree = "" if self._project.root == self._project.main_root else self._project.root
        return os.path.join(self._base, self._project.key_of(_FORMAT, self._session, worktree))

    def lock(self) -> FileLock:
        """Keeps out the session's subagents and parallel commands."""
        self._make()
        return FileLock(os.path.join(self._folder, "lock"), 3.0)

    def stage(self, texts: dict[str, str | None], note: str) -> None:
        for file, text in texts.items():
            self._write("staged", file, {"note": note}, [text])

    def unstage(self, file: str) -> tuple[bool, str | None, str]:
        """Whether the file's text from before the edit is known, that text, and its note."""
        entry = self._take("staged", file)
        return (True, entry[1][0], entry[0].get("note", "")) if entry and entry[1] else (False, None, "")

    def add_edit(self, file: str, before: str | None, after: str | None) -> None:
        """Add an edit to the next trial, and end the one that has been judged."""
        for name in self._names("judged"):
            self._remove(os.path.join(self._folder, name))
        entry = self._read(self._path("edited", file))
        texts = entry[1] if entry else []
        if texts and (texts[-1] == before or len(texts) >= _MAX_TEXTS):
            texts[-1] = after
        else:
            texts += [before, after]
        self._write("edited", file, {"file": file, "agent": self._agent, "nonce": os.urandom(6).hex()}, texts)

    def forget(self, file: str) -> None:
        self._remove(self._path("edited", file))

    def edited(self) -> list[EditedFile]:
        """The files that await a check. A subagent's leaves those of other subagents alone."""
        return [EditedFile(**header, texts=texts) for header, texts in self._mine("edited")]

    def judged(self) -> list[JudgedFile]:
        return [JudgedFile(**header) for header, _ in self._mine("judged")]

    def seal(self, judged: JudgedFile) -> None:
        """Swap a file's text for what a check made of it."""
        self._write("judged", judged.file, vars(judged), [])
        self.forget(judged.file)

    def note_retry(self, attempt: str) -> None:
        self._write("retry", "", {"attempt": attempt}, [])

    def take_retry(self) -> str:
        """The failed attempt that this session was allowed to repeat since its last check."""
        entry = self._take("retry", "")
        return str(entry[0].get("attempt", "")) if entry else ""

    def watch(self, key: str, texts: dict[str, str | None], *, sees_all: bool) -> None:
        """Keep the texts from before a command. With `sees_all`, any other file is as it was committed."""
        self._write("watch", key, {"files": list(texts), "sees_all": sees_all}, list(texts.values()))

    def unwatch(self, key: str) -> tuple[dict[str, str | None], bool] | None:
        entry = self._take("watch", key)
        return entry and (dict(zip(entry[0]["files"], entry[1], strict=True)), entry[0]["sees_all"])

    def has_run_script(self, key: str) -> bool:
        """Whether this session ran the script before; from now on it has."""
        if os.path.exists(self._path("script", key)):
            return True
        self._write("script", key, {}, [])
        return False

    def start_run(self, key: str, command: str, cwd: str) -> None:
        code, edits = self._state()
        self._write("run", key, {"code": code, "edits": edits}, [command, cwd])

    def run_saw_no_edit(self, key: str) -> tuple[str, str] | None:
        """Its command and folder, if it is under way and no tool has edited a file since it started."""
        entry = self._read(self._path("run", key))
        if entry is None or len(entry[1]) != 2 or entry[0].get("edits") != self._state()[1]:
            return None
        return entry[1][0] or "", entry[1][1] or ""

    def running(self, key: str) -> tuple[str, str]:
        """The command that is under way as `key`, and where it started; empty if none is."""
        entry = self._read(self._path("run", key))
        if entry is None or len(entry[1]) != 2:
            return "", ""
        return entry[1][0] or "", entry[1][1] or ""

    def end_run(self, key: str) -> tuple[bool, str]:
        """Whether the session's files stayed untouched while it ran, and where it started if known."""
        entry = self._take("run", key)
        if entry is None or len(entry[1]) != 2:
            return True, ""
        return entry[0].get("code") == self._state()[0], entry[1][1] or ""

    def sweep(self) -> None:
        """Delete what sessions left behind days ago."""
        if os.path.islink(self._base) or not os.path.isdir(self._base):
            return
        if not is_first_today(os.path.join(self._project.cache_dir, "swept", self._project.shared_key)):
            return
        for entry in list(os.scandir(self._base)):
            if time.time() - entry.stat(follow_symlinks=False).st_mtime > _KEEP_SECONDS:
                import shutil

                shutil.rmtree(entry.path, ignore_errors=True)

    def _state(self) -> tuple[str, str]:
        """Hashes of the session's files on disk, and of its edits to them."""
        entries = self._mine("edited", texts=False) + self._mine("judged", texts=False)
        files = sorted({header["file"] for header, _ in entries})
        code = codec.checksum(*(f"{file}{stamp(os.path.join(self._project.root, file))}" for file in files))
        return code, codec.checksum(*sorted({str(header.get("nonce")) for header, _ in entries}))

    def _mine(self, kind: str, *, texts: bool = True) -> list[_Stored]:
        entries = [self._read(os.path.join(self._folder, name), texts) for name in self._names(kind)]
        return [
            entry
            for entry in entries
            if entry
            and isinstance(entry[0].get("file"), str)
            and (not self._agent or entry[0].get("agent") in ("", self._agent))
        ]

    def _names(self, kind: str) -> list[str]:
        try:
            return sorted(name for name in os.listdir(self._folder) if name.startswith(kind))
        except OSError:
            return []

    def _path(self, kind: str, key: str) -> str:
        return os.path.join(self._folder, f"{kind}-{codec.checksum(key)}")

    def _is_linked(self) -> bool:
        return any(map(os.path.islink, (os.path.dirname(self._base), self._base, self._folder)))

    def _make(self) -> None:
        make_private_dir(os.path.dirname(self._base))
        if self._is_linked():
            raise LearnboardError(f"{self._base} is a link, which could lead out of the project; remove it.")
        for folder in (self._base, self._folder):
            os.makedirs(folder, mode=0o700, exist_ok=True)

    def _write(self, kind: str, key: str, header: dict[str, Any], texts: Sequence[str | None]) -> None:
        self._make()
        blobs = [None if text is None else to_bytes(text) for text in texts]
        first = codec.encode({**header, "sizes": [None if blob is None else len(blob) for blob in blobs]})
        data = b"".join([first, b"\n", *filter(None, blobs)])
        write_atomic(self._path(kind, key), data, private=True, durable=False)

    def _read(self, path: str, texts: bool = True) -> _Stored | None:
        try:
            with open(os.open(path, os.O_RDONLY | PRIVATE_FLAGS), "rb") as file:
                header = codec.decode(file.readline())
                sizes = header.pop("sizes")
                if sum(filter(None, sizes)) != os.fstat(file.fileno()).st_size - file.tell():
                    return None
                return header, [
                    None if size is None else file.read(size).decode("utf-8", "surrogatepass")
                    for size in (sizes if texts else ())
                ]
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return None

    def _take(self, kind: str, key: str) -> _Stored | None:
        entry = self._read(path := self._path(kind, key))
        if entry:
            self._remove(path)
        return entry

    def _remove(self, path: str) -> None:
        try:
            if not self._is_linked():
                os.unlink(path)
        except FileNotFoundError:
            pass
