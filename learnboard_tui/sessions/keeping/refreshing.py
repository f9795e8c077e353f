"""Bringing the store up to date with the transcripts on disk."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from learnboard_tui.errors import explain
from learnboard_tui.sessions.database import READING, writing
from learnboard_tui.sessions.keeping.homes import Homes, Transcript, is_there
from learnboard_tui.sessions.keeping.places import Places
from learnboard_tui.sessions.scope import Scope

if TYPE_CHECKING:
    from learnboard_tui.sessions.keeping.indexer import Stretch

Progress = Callable[[int, int], object]
"""Called with the bytes done and their total."""

_GROUP = 64
"""Transcripts that share a commit, which waits for the disk."""
_GROUP_BYTES = 32 << 20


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
        self._places = Places()
        self._unsaved: list[Stretch] = []
        self._done = 0

    def run(self, homes: Homes) -> None:
        self._places.take_in_strays(self._database, self._scope.consent)
        columns = "path, size, changed, reading, home, home_mark, id, parent, cwd, root"
        rows = self._database.execute(f"SELECT {columns} FROM transcripts WHERE gone = 0").fetchall()
        known = {row[0]: row[1:] for row in rows}
        # Listed second, so that what another process adds meanwhile is not taken for missing.
        on_disk = homes.transcripts(self.problems)
        self._marks, self._listed = homes.marks, {each.path for each in on_disk}
        due = [each for each in on_disk if each.path not in known or self._is_due(each, *known[each.path])]
        due.sort(key=lambda each: each.changed, reverse=True)
        total = sum(each.size for each in due)
        for start in range(0, len(due), _GROUP):
            group = due[start : start + _GROUP]
            if self._cancelled() or not self._read_group(group, total):
                return
        self._let_go(known.keys() - self._listed)
        self.complete = True

    def _is_due(self, transcript: Transcript, *stored: Any) -> bool:
        size, changed, reading, home, mark, session, parent, cwd, root = stored
        if (home, mark) != (transcript.home, self._marks[transcript.home]) or (transcript.cwd and not root):
            return True
        if (size, changed, reading) == (transcript.size, transcript.changed, READING):
            return False
        return not root or self._scope.holds(session, parent, cwd, root)

    def _read_group(self, group: list[Transcript], total: int) -> bool:
        """False if cancelled."""
        self._place(group)
        for transcript in group:
            try:
                self._read(transcript)
            except OSError as error:
                self.problems.append(f"Skipped a transcript. {explain(error)}")
            if self._cancelled():
                self._save()
                return False
            self._done += transcript.size
            self._progress(self._done, total)
        self._save()
        return True

    def _place(self, group: list[Transcript]) -> None:
        from learnboard_tui.sessions.keeping.indexer import peek
        from learnboard_tui.sessions.keeping.placing import enter

        new = []
        for transcript in group:
            try:
                about = None if self._identity(transcript)[3] else peek(transcript)
            except OSError as error:
                self.problems.append(f"Skipped a transcript. {explain(error)}")
                continue
            if about:
                new.append((transcript, about, self._places.of(about.cwd, about.remote)))
        with writing(self._database):
            for transcript, about, place in new:
                enter(self._database, transcript, about, place, self._listed)
            self._database.executemany(
                "UPDATE transcripts SET home = ?1, home_mark = ?2"
                " WHERE path = ?3 AND (home, home_mark) IS NOT (?1, ?2)",
                [(each.home, self._marks[each.home], each.path) for each in group],
            )
        if new:
            self._places.take_in_strays(self._database, self._scope.consent)

    def _identity(self, transcript: Transcript) -> tuple[str, str, str, str]:
        query = "SELECT id, parent, cwd, root FROM transcripts WHERE path = ? AND NOT gone"
        return self._database.execute(query, (transcript.path,)).fetchone() or ("", "", "", "")

    @cached_property
    def _forgotten_steps(self) -> set[int]:
        return self._scope.consent.forgotten.steps()

    def _read(self, transcript: Transcript) -> None:
        from learnboard_tui.sessions.keeping.indexer import read_on

        while not self._cancelled() and self._scope.holds(*self._identity(transcript)):
            if not (stretch := read_on(self._database, transcript, self._forgotten_steps)):
                return
            self.changed = True
            self._unsaved.append(stretch)
            if not stretch.finished or sum(each.size for each in self._unsaved) > _GROUP_BYTES:
                self._save()
            if stretch.finished:
                return

    def _save(self) -> None:
        """Reading and masking take no lock, so others wait only for this."""
        from learnboard_tui.sessions.keeping.indexer import save

        with writing(self._database):
            for stretch in self._unsaved:
                save(self._database, stretch)
        self._unsaved = []

    def _let_go(self, unlisted: set[str]) -> None:
        if missing := [path for path in unlisted if not is_there(path)]:
            from learnboard_tui.sessions.keeping.placing import let_go

            self.changed |= let_go(self._database, missing, self._marks, self._scope.consent.project)
