"""Reading the ledger: for the board, the commands, MCP and the loop."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterable, Sequence

from learnboard_tui.basics import hook_faults
from learnboard_tui.basics.files import erase, stamp
from learnboard_tui.errors import LearnboardError, NotFoundError
from learnboard_tui.ledger.exchange import regressionledger
from learnboard_tui.ledger.records import (
    Attempt,
    Breakthrough,
    Counts,
    Day,
    Fault,
    FileSummary,
    Hit,
    SessionOutcome,
    SkippedLine,
    Wall,
)
from learnboard_tui.ledger.source import tracked_files
from learnboard_tui.ledger.storage import queries
from learnboard_tui.ledger.storage.events import new_event
from learnboard_tui.ledger.storage.index import Index, in_memory
from learnboard_tui.ledger.storage.log import Log
from learnboard_tui.ledger.storage.queries import Filter
from learnboard_tui.project import Project, keep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection
    from typing import TypeVar

    T = TypeVar("T")
    _Timed = TypeVar("_Timed", Attempt, Hit, Wall, FileSummary)


class Ledger:
    """A project's ledger, with RegressionLedger's files shown live beside it.

    Every call sees the log as it is then. Any thread may call. A project without a ledger reads as
    empty, and nothing is created in it. Lists are newest first, and a `limit` of None means all.
    A log in a newer format raises `LearnboardError`; so does, after `budget` seconds, an index that is
    still being rebuilt.
    """

    def __init__(self, project: Project, *, budget: float | None = None) -> None:
        self.project = project
        self.log = Log(project.shared_dir)
        self.problems: list[str] = []
        """What was wrong with RegressionLedger's files when they were last read."""
        self._index = Index(self.log, budget)
        self._lock = threading.RLock()
        self._foreign: tuple[object, Connection] | None = None

    def __enter__(self) -> Ledger:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._index.close()

    @property
    def watched_files(self) -> list[str]:
        """The files whose change means new data. Reading touches the index, so do not watch that."""
        return [self.log.path, *regressionledger.live_files(self.project)]

    def attempts(
        self,
        *,
        file: str = "",
        wall: str = "",
        verdict: str = "",
        session: str = "",
        blocking: bool = False,
        search: str = "",
        limit: int | None = 200,
        offset: int = 0,
    ) -> list[Attempt]:
        """`file` is a file or folder, from the root or absolute. `verdict` may be `retired`. Each word of
        `search` must be in the files, places, error, command, branch or diff, in any case."""
        wanted = Filter(self._file(file), wall, verdict, session, blocking, search)
        return self._page(
            lambda db, read_only, count, skip: queries.attempts(
                db, wanted, self._minimum, read_only, count, skip
            ),
            limit,
            offset,
        )

    def attempt(self, id: str) -> Attempt:
        """By its id, or the start of it."""
        found = self._both(
            lambda db, read_only: queries.attempts(db, Filter(id=id or " "), self._minimum, read_only, 2)
        )
        found = [attempt for attempt in found if attempt.id == id] or found
        if len(found) != 1:
            count = "More than one attempt has" if found else "No attempt has"
            raise NotFoundError(f"{count} the id {id!r}; `learnboard ledger show` lists them.")
        return found[0]

    def hits(
        self,
        *,
        kinds: Sequence[str] = ("deny", "warn", "note"),
        file: str = "",
        attempt: str = "",
        search: str = "",
        limit: int | None = 200,
        offset: int = 0,
    ) -> list[Hit]:
        """Denials, would-be denials (`warn`) and notes, each with the attempt that caused it."""
        wanted = Filter(self._file(file), search=search, id=attempt)
        return self._page(
            lambda db, _, count, skip: queries.hits(db, kinds, wanted, self._minimum, count, skip),
            limit,
            offset,
        )

    def files(self, limit: int | None = 200) -> list[FileSummary]:
        merged: dict[str, FileSummary] = {}
        for row in self._both(lambda db, _: queries.files(db, self._minimum)):
            if old := merged.get(row.file):
                sums = (old.attempts + row.attempts, old.failed + row.failed, old.blocking + row.blocking)
                row = FileSummary(row.file, *sums, max(old.time, row.time))
            merged[row.file] = row
        return _newest(merged.values())[:limit]

    def walls(self, *, standing: bool = False, file: str = "", limit: int | None = 200) -> list[Wall]:
        """Failed attempts grouped by error; with `standing`, only real walls that no pass has ended."""
        file = self._file(file)
        return _newest(self._both(lambda db, _: queries.walls(db, standing, file, limit)))[:limit]

    def dead_ends(self, limit: int = 20, *, settled: bool = False) -> list[Attempt]:
        """For a briefing: fixes that failed and were given up, or that still stand failing in the newest
        session. One for each different trial, and unless `settled` only until its check passes."""
        failed = _newest(
            self._both(lambda db, read_only: queries.dead_ends(db, self._minimum, read_only, limit, settled))
        )
        if not failed:
            return []
        from learnboard_tui.ledger.source.in_place import is_in_place
        from learnboard_tui.ledger.source.working_tree import WorkingTree, committed_texts

        tree, session = WorkingTree(self.project), self.read(queries.newest_session)
        in_place = [each for each in failed if is_in_place(each.diff, tree.text)]
        # Of the session's own work only the last trial still stands failing: the others were built upon.
        standing = [each for each in in_place if each.session == session][:1]
        committed = committed_texts(self.project.root, [file for each in standing for file in each.files])
        standing = [each for each in standing if not is_in_place(each.diff, committed.get)]
        return [each for each in failed if each not in in_place or each in standing][:limit]

    def breakthroughs(self, *, wall: str = "", limit: int | None = 200) -> list[Breakthrough]:
        return self.read(lambda db: queries.breakthroughs(db, wall, self._minimum, limit))

    def sessions(self, ids: Iterable[str] | None = None) -> dict[str, SessionOutcome]:
        """How each session went, by its id: these sessions, or all."""
        wanted = None if ids is None else list(ids)
        return self.read(lambda db: queries.sessions(db, wanted))

    def days(self, last: int | None = None) -> list[Day]:
        """The days on which anything happened, oldest first; or only the `last` so many of those."""
        days = self.read(queries.days)
        return days if last is None else days[max(len(days) - last, 0) :]

    def counts(self) -> Counts:
        return Counts(
            *map(sum, zip(*self._both(lambda db, _: [queries.counts(db, self._minimum)]), strict=True))
        )

    def last_fired(self) -> float | None:
        """When a hook last ran in this project."""
        return hook_faults.last_fired(self.project)

    def faults(self, limit: int | None = 50) -> list[Fault]:
        return [Fault(*fault) for fault in hook_faults.read_faults(self.project)[:limit]]

    def skipped_lines(self, limit: int = 50) -> list[SkippedLine]:
        """Torn or foreign lines in the log, first line first."""
        query = "SELECT line, reason FROM skipped ORDER BY line LIMIT ?"
        return self.read(lambda db: [SkippedLine(*row) for row in db.execute(query, (limit,))])

    def unblock(self, *, attempt: str = "", file: str = "") -> list[Attempt]:
        """Retire one attempt with its repeats, or every failed attempt in a file or folder.

        Returns those retired. The caller asks the person first: see `unblockable`.
        """
        lifted = self.unblockable(attempt=attempt, file=file)
        ids = [each.id for each in lifted]
        self.log.append(
            new_event("retire", time.time(), attempts=ids[start : start + 1000], reason="unblocked")
            for start in range(0, len(ids), 1000)
        )
        return lifted

    def unblockable(self, *, attempt: str = "", file: str = "") -> list[Attempt]:
        """What `unblock` would retire."""
        if attempt:
            found = self.attempt(attempt)
            if found.read_only:
                raise LearnboardError("That attempt is RegressionLedger's, and denies nothing here.")
            wanted = Filter(verdict="fail", repeats_of=found.id)
        elif file:
            wanted = Filter(self._file(file), verdict="fail")
        else:
            raise LearnboardError("Name an attempt or a file to unblock.")
        return self.read(lambda db: queries.attempts(db, wanted, self._minimum, False))

    def clear(self) -> None:
        """Erase the log, the index and the hook's scratch files. The caller asks the person first."""
        import shutil

        from learnboard_tui.ledger.storage.session_files import SCRATCH_NAME

        if not os.path.isdir(self.log.folder):
            return
        self.read(lambda _: None)
        with self._lock, self.log.lock():
            for path in (self.log.path, *hook_faults.fault_files(self.project)):
                if os.path.lexists(path):
                    erase(path)
            keep(self.log.path)
            self._index.erase()
            shutil.rmtree(os.path.join(self.log.folder, SCRATCH_NAME), ignore_errors=True)

    def read(self, query: Callable[[Connection], T]) -> T:
        """Run a query on the index. For this package; the tables are no contract."""
        with self._lock:
            return self._index.read(query)

    @property
    def _minimum(self) -> int:
        return self.project.settings.min_failures

    def _file(self, file: str) -> str:
        if file == ".":
            return ""
        return file and (tracked_files.relative(self.project, file) or file)

    def _both(self, query: Callable[[Connection, bool], list[T]]) -> list[T]:
        with self._lock:
            foreign = self._foreign_index()
            return self.read(lambda db: query(db, False)) + (query(foreign, True) if foreign else [])

    def _page(
        self,
        query: Callable[[Connection, bool, int | None, int], list[_Timed]],
        limit: int | None,
        offset: int,
    ) -> list[_Timed]:
        with self._lock:
            if self._foreign_index() is None:
                return self.read(lambda db: query(db, False, limit, offset))
            end = None if limit is None else offset + limit
            return _newest(self._both(lambda db, read_only: query(db, read_only, end, 0)))[offset:end]

    def _foreign_index(self) -> Connection | None:
        """An index of what RegressionLedger's folder holds, less what has been imported."""
        stamps = [stamp(path) for path in regressionledger.live_files(self.project)]
        if not any(stamps):
            self.problems = []
            return None
        imported = self.read(queries.regressionledger_ids)
        version = (stamps, len(imported))
        if self._foreign is None or self._foreign[0] != version:
            events, self.problems = regressionledger.read_live(self.project)
            self._foreign = version, in_memory(event for event in events if event.get("id") not in imported)
        return self._foreign[1]


def _newest(rows: Iterable[_Timed]) -> list[_Timed]:
    return sorted(rows, key=lambda row: -row.time)
