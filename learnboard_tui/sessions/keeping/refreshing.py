"""Bringing the store up to date with the transcripts on disk."""

from __future__ import annotations

import functools
import os
import sqlite3
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from learnboard_tui.basics import cache
from learnboard_tui.errors import explain
from learnboard_tui.project import Project
from learnboard_tui.secrets.known import env_stamps
from learnboard_tui.sessions import told
from learnboard_tui.sessions.database import READING, column, writing
from learnboard_tui.sessions.keeping.clean_up import days_kept, due_at, went_before
from learnboard_tui.sessions.keeping.homes import Homes, Transcript, is_there
from learnboard_tui.sessions.keeping.places import Places
from learnboard_tui.sessions.scope import Scope
from learnboard_tui.sessions.timeline import secrets_given_away

if TYPE_CHECKING:
    from learnboard_tui.sessions.keeping.saving import Stretch

Progress = Callable[[int, int], object]
"""Called with the bytes done and their total."""

_GROUP = 64
"""Transcripts that share a commit, which waits for the disk."""
_GROUP_BYTES = 32 << 20


class Refresh:
    """One pass, newest first. Of the transcripts outside its scope, only the first lines are read."""

    def __init__(
        self,
        database: sqlite3.Connection,
        scope: Scope,
        cancelled: Callable[[], bool] = bool,
        progress: Progress | None = None,
    ) -> None:
        self.changed = False
        self.complete = False
        self.problems: list[str] = []
        self._database = database
        self._scope = scope
        self._progress = progress
        self._cancelled = cancelled
        self._places = Places()
        self._forgotten_steps = functools.cache(scope.consent.forgotten.steps)
        self._secrets: dict[str, set[str]] = {}
        """What each session, with its subagents, has given away."""
        self._unsaved: list[Stretch] = []
        self._done = 0

    def run(self, homes: Homes) -> None:
        self._places.take_in_strays(self._database, self._scope.consent)
        self._follow_env_files()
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
            if self._cancelled():
                return
            self._read_group(due[start : start + _GROUP], total)
        if self._done < total:
            return
        if missing := [path for path in known.keys() - self._listed if not is_there(path)]:
            self._let_go(missing)
        self.complete = True

    def _follow_env_files(self) -> None:
        """Mask the kept sessions of each project whose `.env` files have changed."""
        own = self._scope.consent.project
        for project in map(Project, self._scope.roots(self._database)):
            slot = os.path.join(own.cache_dir, "env-masked", own.key_of(project.root))
            if (stamps := env_stamps(project)) and not cache.load(slot, stamps):
                from learnboard_tui.sessions.keeping.remasking import mask_env_values

                self.changed |= mask_env_values(self._database, project)
                cache.save(slot, stamps, True)

    def _is_due(self, transcript: Transcript, *stored: Any) -> bool:
        size, changed, reading, home, mark, session, parent, cwd, root = stored
        if (home, mark) != (transcript.home, self._marks[transcript.home]) or (transcript.cwd and not root):
            return True
        if (size, changed, reading) == (transcript.size, transcript.changed, READING):
            return False
        return not root or self._scope.holds(session, parent, cwd, root)

    def _read_group(self, group: list[Transcript], total: int) -> None:
        self._place(group)
        for transcript in group:
            try:
                self._read(transcript)
            except OSError as error:
                self.problems.append(f"Skipped a transcript. {explain(error)}")
            if self._cancelled():
                break
            self._done += transcript.size
            if self._progress:
                self._progress(self._done, total)
        self._save()

    def _place(self, group: list[Transcript]) -> None:
        """Learn from their first lines where the new ones ran."""
        from learnboard_tui.sessions.keeping.indexer import peek
        from learnboard_tui.sessions.keeping.saving import enter

        new = []
        for transcript in group:
            if self._placed(transcript):
                continue
            try:
                about = peek(transcript)
            except OSError as error:
                self.problems.append(f"Skipped a transcript. {explain(error)}")
            else:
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

    def _placed(self, transcript: Transcript) -> Any:
        """Its number, id, parent, folder and root; None if the store does not know where it ran."""
        query = (
            "SELECT number, id, parent, cwd, root FROM transcripts WHERE path = ? AND root != '' AND NOT gone"
        )
        return self._database.execute(query, (transcript.path,)).fetchone()

    def _read(self, transcript: Transcript) -> None:
        from learnboard_tui.sessions.keeping.indexer import read_on

        while not self._cancelled() and (placed := self._placed(transcript)):
            number, session, parent, cwd, root = placed
            if not self._scope.holds(session, parent, cwd, root):
                return
            if (family := parent or session) not in self._secrets:
                self._secrets[family] = secrets_given_away(self._database, number)
            stretch = read_on(self._database, transcript, self._forgotten_steps(), self._secrets[family])
            if not stretch:
                return
            self.changed = True
            self._unsaved.append(stretch)
            if not stretch.finished or sum(each.size for each in self._unsaved) > _GROUP_BYTES:
                self._save()
            if stretch.finished:
                return

    def _save(self) -> None:
        """Write what was read. Reading and masking take no lock, so others wait only for this."""
        from learnboard_tui.sessions.keeping.saving import save

        with writing(self._database):
            for stretch in self._unsaved:
                save(self._database, stretch)
        self._unsaved = []

    def _let_go(self, paths: list[str]) -> None:
        """Keep the sessions of missing transcripts, unless they were deleted on purpose."""
        from learnboard_tui.sessions.keeping.saving import empty, keep

        database = self._database

        @functools.cache
        def period(client: str, home: str) -> float:
            """The days that a client keeps this folder, by the settings of whichever project it starts in."""
            roots = column(database, "SELECT DISTINCT root FROM transcripts WHERE home = ?", home)
            return days_kept(client, home, *roots)

        columns = "path, number, id, client, home, home_mark, steps, iif(changed, changed, ended)"
        query = f"SELECT {columns} FROM transcripts WHERE path = ?"
        with writing(database):
            rows = [row for path in paths for row in database.execute(query, (path,))]
            for path, number, session, client, home, mark, steps, time in rows:
                if home not in self._marks and os.path.isfile(home):
                    continue  # A database that was not read this time.
                self.changed = True
                was_meant = self._marks.get(home) == mark and went_before(
                    path, due_at(period(client, home), time)
                )
                if steps and not was_meant:
                    keep(database, number)
                    continue
                database.execute("UPDATE upkeep SET has_remains = has_remains OR ?", (steps,))
                empty(database, number)
                database.execute("DELETE FROM transcripts WHERE number = ?", (number,))
                if was_meant and not column(database, "SELECT 1 FROM transcripts WHERE id = ?", session):
                    told.erase(self._scope.consent.project, session)
