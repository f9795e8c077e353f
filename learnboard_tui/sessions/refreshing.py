"""Bringing the index up to date with the transcripts on disk."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Collection
from functools import cached_property

from learnboard_tui.errors import explain
from learnboard_tui.sessions.database import writing
from learnboard_tui.sessions.homes import Transcript
from learnboard_tui.sessions.scope import Scope, root_of

Progress = Callable[[int, int], object]
"""Called with the bytes done and their total."""

_COLUMNS = "path, number, size, changed, id, parent, cwd, root"


class Refresh:
    """One pass, newest first. Of other projects' transcripts only the first lines are read."""

    def __init__(
        self, database: sqlite3.Connection, scope: Scope, progress: Progress, cancelled: Callable[[], bool]
    ) -> None:
        self.changed = False
        self.complete = False
        self.problems: list[str] = []
        self._database = database
        self._scope = scope
        self._progress = progress
        self._cancelled = cancelled
        self._roots: dict[str, str] = {}

    def run(self, on_disk: Collection[Transcript]) -> None:
        known = {row[0]: row for row in self._database.execute(f"SELECT {_COLUMNS} FROM transcripts")}
        for path in known.keys() - {each.path for each in on_disk}:
            self._drop(path)
        due = [
            each
            for each in on_disk
            if (row := known.get(each.path)) is None
            or (each.cwd and not row[7])
            or (row[2:4] != (each.size, each.changed) and (not row[7] or self._scope.holds(*row[4:])))
        ]
        done, total = 0, sum(each.size for each in due)
        for transcript in sorted(due, key=lambda each: each.changed, reverse=True):
            try:
                if not self._read(transcript):
                    return
            except OSError as error:
                self.problems.append(f"Skipped a transcript. {explain(error)}")
            done += transcript.size
            self._progress(done, total)
        self.complete = True

    @cached_property
    def _forgotten_steps(self) -> set[int]:
        return self._scope.consent.forgotten.steps()

    def _read(self, transcript: Transcript) -> bool:
        """False if cancelled."""
        from learnboard_tui.sessions.indexer import read_on

        while not self._cancelled():
            if not self._scope.holds(*self._identity(transcript)):
                return True
            self.changed = True
            # A transcript that was rewritten is dropped, and then met anew.
            if read_on(self._database, transcript, self._forgotten_steps) and self._known(transcript.path):
                return True
        return False

    def _known(self, path: str) -> tuple[str, str, str, str] | None:
        row: tuple[str, str, str, str] | None = self._database.execute(
            "SELECT id, parent, cwd, root FROM transcripts WHERE path = ?", (path,)
        ).fetchone()
        return row

    def _identity(self, transcript: Transcript) -> tuple[str, str, str, str]:
        from learnboard_tui.sessions.indexer import peek

        if (known := self._known(transcript.path)) and known[3]:
            return known
        about = peek(transcript)
        if about.cwd not in self._roots:
            self._roots[about.cwd] = root_of(about.cwd)
        identity = about.id, about.parent, about.cwd, self._roots[about.cwd]
        # One that names no folder yet is looked at again when it changes.
        seen = (0, 0) if identity[3] else (transcript.size, transcript.changed)
        with writing(self._database):
            self._database.execute("DELETE FROM transcripts WHERE path = ? AND root = ''", (transcript.path,))
            self._database.execute(
                "INSERT OR IGNORE INTO transcripts (path, client, id, parent, cwd, root, agent, started,"
                " typed, size, changed) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *(transcript.path, transcript.client, *identity),
                    *(about.agent, about.started or transcript.changed, about.typed, *seen),
                ),
            )
        return identity

    def _drop(self, path: str) -> None:
        from learnboard_tui.sessions.indexer import drop

        with writing(self._database):
            found = self._database.execute("SELECT number FROM transcripts WHERE path = ?", (path,))
            for (number,) in found.fetchall():
                drop(self._database, number)
        self.changed = True
