"""A local copy of a PostgreSQL store's facts, so that hooks never wait on the network."""

from __future__ import annotations

import os
from contextlib import suppress

from learnboard_tui.errors import LearnboardError
from learnboard_tui.memory.stores.base import FactStore, StoreTransaction, StoreVersion, batches
from learnboard_tui.memory.stores.sqlite import SqliteStore


class Mirror:
    """A local copy of a server's facts, which hooks read in place of the server."""

    def __init__(self, path: str) -> None:
        self._store = SqliteStore(path)
        self._seen = ""

    def refresh(self, server: FactStore) -> StoreVersion:
        """Copy what has changed, and return the server's version. Only the server's faults are raised."""
        with server.reading() as source:
            version, ahead_at = source.version(), self._copy(source, 0)
        if ahead_at:
            # Either another process copied later work meanwhile, or the server was restored from a backup.
            with server.reading() as source:
                self._copy(source, ahead_at)
        return version

    def close(self) -> None:
        self._store.close()

    def _copy(self, source: StoreTransaction, reached_before: int) -> int:
        """Copy what is new and return 0; or, if the mirror is ahead of the source, return its revision."""
        identity, revision = source.version()
        origin = f"{identity} {source.user_realm}"
        mark = f"{revision} {origin}"
        if not os.path.exists(self._store.location):
            self._seen = "" if identity else mark
        if mark == self._seen:
            return 0
        try:
            with self._store.writing() as copy:
                copied, _, copied_origin = copy.run("SELECT mirrors FROM meta")[0][0].partition(" ")
                since = int(copied) if copied_origin == origin and revision >= reached_before else 0
                if since > revision:
                    return since
                _catch_up(copy, source, since)
                copy.run("UPDATE meta SET mirrors = ? WHERE mirrors <> ?", [mark, mark])
            self._seen = mark
        except (LearnboardError, OSError):
            # It is only a cache, and none is better than one that recalls what has been invalidated.
            self._store.close()
            with suppress(OSError):
                os.unlink(self._store.location)
        return 0


def _catch_up(copy: StoreTransaction, source: StoreTransaction, since: int) -> None:
    if since:
        for fact_id in source.erased_since(since):
            copy.erase(fact_id)
    else:
        copy.run("DELETE FROM facts")
    changed = source.run("SELECT id FROM facts WHERE revision > ? ORDER BY number", [since])
    for batch in batches([row[0] for row in changed]):
        for record in source.by_ids(batch).values():
            copy.save(record)
    # Hooks need only the pairs that wait for a decision.
    copy.run("DELETE FROM edges")
    for edge in source.edges("undecided = 1", []):
        copy.run("INSERT INTO edges VALUES (?, ?, ?, ?, 1)", edge[:4])
