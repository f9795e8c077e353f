"""A local copy of a PostgreSQL store's facts, so that hooks never wait on the network."""

from __future__ import annotations

import os
from contextlib import suppress

from learnboard_tui.errors import LearnboardError
from learnboard_tui.memory.stores.session import Session, batches
from learnboard_tui.memory.stores.sqlite import SqliteStore


class Mirror:
    def __init__(self, path: str) -> None:
        self._store = SqliteStore(path)
        self._seen = ""

    def refresh(self, source: Session) -> None:
        """A mirror is only a cache: one that cannot be written is dropped, and never fails the caller."""
        identity, revision = source.version()
        origin = f"{identity} {source.user_realm}"
        mark = f"{revision} {origin}"
        if not os.path.exists(self._store.location):
            self._seen = "" if identity else mark
        if mark == self._seen:
            return
        try:
            with self._store.writing() as copy:
                _catch_up(copy, source, origin, revision)
            self._seen = mark
        except (LearnboardError, OSError):
            self._store.close()
            with suppress(OSError):
                os.unlink(self._store.location)

    def close(self) -> None:
        self._store.close()


def _catch_up(copy: Session, source: Session, origin: str, revision: int) -> None:
    copied, _, copied_origin = copy.run("SELECT mirrors FROM meta")[0][0].partition(" ")
    since = int(copied) if copied_origin == origin and int(copied) <= revision else 0
    if since == revision and copied_origin == origin:
        return
    if not since:
        copy.run("DELETE FROM facts")
    for fact_id in source.erased_since(since):
        copy.erase(fact_id)
    changed = [
        row[0] for row in source.run("SELECT id FROM facts WHERE revision > ? ORDER BY number", [since])
    ]
    for batch in batches(changed):
        for record in source.by_ids(batch).values():
            copy.save(record)
    copy.run("UPDATE meta SET mirrors = ?", [f"{revision} {origin}"])
