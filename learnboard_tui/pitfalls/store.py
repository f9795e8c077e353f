"""The pitfalls' database. Every write can be repeated, and made in any order, with the same result."""

from __future__ import annotations

import os
import sqlite3
import time

from learnboard_tui.basics import codec, database
from learnboard_tui.basics.redaction import masked_record
from learnboard_tui.basics.text import one_line
from learnboard_tui.errors import LearnboardError
from learnboard_tui.pitfalls import records
from learnboard_tui.pitfalls.folder import Folder
from learnboard_tui.pitfalls.records import FADE_AFTER, MATCHED_EXACTLY, OLDEST, Pitfall, Sighting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 2
_MOST_SEARCHED = 4000
# Every command is compared with the open ones of a kind, so the oldest of more than these are let go.
_MOST_OPEN = 200
_TIMES = "sightings.time passes.time pitfalls.worked_at sessions.started sessions.changed"
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS pitfalls (
    id TEXT PRIMARY KEY, kind TEXT, fields TEXT, worked_at REAL DEFAULT 0, dismissed INTEGER DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS sightings (
    pitfall TEXT, session TEXT, live INTEGER, call TEXT, time REAL, command TEXT, error TEXT,
    worked TEXT DEFAULT '', untouched INTEGER, PRIMARY KEY (pitfall, session, live, call)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS sessions (
    id TEXT PRIMARY KEY, started REAL, changed REAL, learned TEXT
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS told (
    pitfall TEXT, session TEXT, time REAL, PRIMARY KEY (pitfall, session)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS passes (
    kind TEXT, command TEXT, session TEXT, time REAL, PRIMARY KEY (kind, command, session)
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_IS_OPEN = "EXISTS (SELECT 1 FROM sightings WHERE pitfall = id AND time > worked_at)"


class Open:
    """A failure or a mistake that has not worked since."""

    def __init__(self, id: str, kind: str, fields: list[str], last_seen: float) -> None:
        from learnboard_tui.pitfalls.mistake import Mistake

        self.id, self.fields, self.last_seen = id, fields, last_seen
        self.mark = Mistake(*fields).mark if kind == records.COMMAND else ""


class Store:
    """One connection, for one thread. Reading creates nothing; writes mask secrets, and wait for `commit`."""

    def __init__(self, folder: Folder, *, patience: float = 10.0) -> None:
        self._folder, self._patience = folder, patience
        self._connection: sqlite3.Connection | None = None
        self._is_watch_stale = False
        self._open_by_kind: dict[str, dict[str, Open]] = {}

    def __enter__(self) -> Store:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        try:
            if kind is None:
                self.commit()
        finally:
            self.close()

    def close(self) -> None:
        """What was not committed is dropped. The next call opens it again."""
        if self._connection:
            self._connection.close()
        self._connection = None
        self._open_by_kind = {}

    def open_ones(self, kind: str) -> dict[str, Open]:
        """By id, the longest unseen first. Read once, and then kept in step with this connection's writes."""
        if kind not in self._open_by_kind:
            rows = self.read(
                "SELECT id, fields, max(time) FROM pitfalls JOIN sightings ON pitfall = id"
                " WHERE kind = ? AND time > worked_at GROUP BY id ORDER BY 3",
                (kind,),
            )
            self._open_by_kind[kind] = {id: Open(id, kind, codec.decode(row), last) for id, row, last in rows}
        return self._open_by_kind[kind]

    def was_seen_by_another(self, id: str, session: str, before: float) -> bool:
        """Since it last worked."""
        sql = "SELECT 1 FROM pitfalls JOIN sightings ON pitfall = id AND time > worked_at"
        return bool(
            self.read(f"{sql} WHERE id = ? AND session != ? AND time < ? LIMIT 1", (id, session, before))
        )

    def has(self, id: str) -> bool:
        return bool(self.read("SELECT 1 FROM pitfalls WHERE id = ?", (id,)))

    def commit(self) -> None:
        if self._is_watch_stale:
            # Under the write lock, so that the last writer's list is the one that stays.
            self._begin()
            self._write_watch_list()
        self.let_others_write()

    def let_others_write(self) -> None:
        """Commit in the middle of long work. The hooks' list of mistakes waits for `commit`."""
        if self._connection and self._connection.in_transaction:
            self._run("COMMIT")

    def pitfalls(
        self, *, kind: str = "", id: str = "", only_open: bool = False, least: int = 1
    ) -> list[Pitfall]:
        """Those with at `least` so many sightings. An open one has not worked since its last."""
        tests = {"kind = :kind": kind, "id = :id": id, _IS_OPEN: only_open}
        chosen = [test for test, given in tests.items() if given]
        where = " AND ".join([*chosen, "(SELECT count(*) FROM sightings WHERE pitfall = id) >= :least"])
        rows = self.read(
            "SELECT id, kind, fields, worked_at, dismissed, (SELECT min(time) FROM told WHERE pitfall = id),"
            " live, session, time, command, error, worked, untouched"
            f" FROM (SELECT * FROM pitfalls WHERE {where}) JOIN sightings ON pitfall = id ORDER BY time",
            {"kind": kind, "id": id, "least": least},
        )
        grouped: dict[tuple[Any, ...], list[tuple[Any, ...]]] = {}
        for row in rows:
            grouped.setdefault(row[:6], []).append(row[6:])
        starts = [row[0] for row in self.read("SELECT started FROM sessions ORDER BY 1")] if rows else []
        return [
            Pitfall(head, _once_each(seen), starts, any(row[0] for row in seen))
            for head, seen in grouped.items()
        ]

    def add_sighting(
        self, id: str, kind: str, fields: list[str], seen: Sighting, call: str, live: bool
    ) -> None:
        texts = [fields, seen.command[:_MOST_SEARCHED], seen.error[:_MOST_SEARCHED]]
        masked_fields, command, error = masked_record(texts)
        if masked_fields != fields and kind in MATCHED_EXACTLY:
            return
        encoded = codec.encode(masked_fields).decode()
        self.write("INSERT OR IGNORE INTO pitfalls (id, kind, fields) VALUES (?, ?, ?)", id, kind, encoded)
        self.write(
            "INSERT OR IGNORE INTO sightings VALUES (?, ?, ?, ?, ?, ?, ?, '', ?)",
            *(id, seen.session, live, call, seen.time),
            *(one_line(command, 200), one_line(error, 100), seen.untouched),
        )
        if kind == records.COMMAND:
            self._is_watch_stale = True
        # The hook finds open mistakes in its own list.
        if kind == records.STANDING or (kind == records.COMMAND and not live):
            opened = self.open_ones(kind)
            known = opened.pop(id, None) or Open(id, kind, masked_fields, seen.time)
            known.last_seen = max(known.last_seen, seen.time)
            opened[id] = known
            while len(opened) > _MOST_OPEN:
                oldest = next(iter(opened.values()))
                self.retire(oldest.id, kind, oldest.last_seen)

    def add_remedy(self, id: str, session: str, call: str, form: str) -> None:
        self.write(
            "UPDATE sightings SET worked = ? WHERE pitfall = ? AND session = ? AND call = ?",
            *(masked_record(form), id, session, call),
        )

    def retire(self, id: str, kind: str, moment: float) -> None:
        self.write("UPDATE pitfalls SET worked_at = max(worked_at, ?) WHERE id = ?", moment, id)
        self.write("UPDATE sightings SET time = ? WHERE pitfall = ? AND time > ?", moment, id, time.time())
        self._open_by_kind.get(kind, {}).pop(id, None)
        if kind == records.COMMAND:
            self._is_watch_stale = True

    def settle_clock(self, before: float) -> None:
        """What was dated while the clock ran ahead would outweigh all that follows, so it is moved back."""
        # Under the lock, so that no other hook's write is taken for the future.
        self._begin()
        now = time.time()
        earlier = min(before, now) - 0.001
        for table, column in (each.split(".") for each in _TIMES.split()):
            self.write(f"UPDATE {table} SET {column} = ? WHERE {column} > ?", earlier, now)

    def set_dismissed(self, id: str, dismissed: bool) -> None:
        self.write("UPDATE pitfalls SET dismissed = ? WHERE id = ?", dismissed, id)
        self._is_watch_stale = True

    def mark_told(self, id: str, session: str, moment: float) -> bool:
        """False if this session was told before."""
        return self.write("INSERT OR IGNORE INTO told VALUES (?, ?, ?)", id, session, moment) > 0

    def add_session(self, session: str, moment: float) -> None:
        self.write(
            "INSERT INTO sessions (id, started) VALUES (?, ?)"
            " ON CONFLICT (id) DO UPDATE SET started = min(started, excluded.started)",
            *(session, moment),
        )

    def mark_changed(self, session: str, moment: float) -> None:
        self.write(
            "UPDATE sessions SET changed = min(coalesce(changed, ?), ?) WHERE id = ?", moment, moment, session
        )

    def first_change(self, session: str) -> float | None:
        rows = self.read("SELECT changed FROM sessions WHERE id = ?", (session,))
        return rows[0][0] if rows else None

    def learned(self) -> dict[str, str]:
        """For each session that was read from history, how far."""
        return dict(self.read("SELECT id, learned FROM sessions WHERE learned IS NOT NULL"))

    def mark_learned(self, session: str, started: float, stamp: str) -> None:
        self.add_session(session, started)
        self.write("UPDATE sessions SET learned = ? WHERE id = ?", stamp, session)

    def add_pass(self, kind: str, command: str, session: str, moment: float) -> None:
        if masked_record(command) == command:  # With a mask in it, it would not work.
            self.write("INSERT OR IGNORE INTO passes VALUES (?, ?, ?, ?)", kind, command, session, moment)
            self.write("UPDATE OR IGNORE passes SET kind = ? WHERE kind = '' AND command = ?", kind, command)

    def passes(self) -> list[tuple[str, str, int, float]]:
        """The kind, command, sessions and last time of each that has not faded, the most used first."""
        return self.read(
            "SELECT kind, command, count(*), max(time) FROM passes"
            " WHERE time > (SELECT max(time) FROM passes) - ?"
            " GROUP BY 1, 2 ORDER BY 3 DESC, length(command), 4 DESC",
            (FADE_AFTER,),
        )

    def sessions_spared(self, id: str) -> list[str]:
        """Those whose shell has let this mistake through since it was last refused."""
        rows = self.read(
            "SELECT session FROM passes WHERE kind = :kind AND command = :id"
            " AND time > (SELECT max(time) FROM sightings WHERE pitfall = :id)",
            {"kind": records.SHELL, "id": id},
        )
        return [row[0] for row in rows]

    def prune(self, now: float) -> None:
        """Drop what can no longer be told: failures that were mended, and all that is over a year old."""
        self.write(
            "DELETE FROM sightings WHERE time < ? OR pitfall IN (SELECT id FROM pitfalls WHERE kind = ?"
            f" AND NOT {_IS_OPEN} AND worked_at < ? AND id NOT IN (SELECT pitfall FROM told))",
            *(now - OLDEST, records.STANDING, now - FADE_AFTER),
        )
        self.write("DELETE FROM passes WHERE time < ?", now - OLDEST)
        self._is_watch_stale = True

    def compact(self) -> None:
        """Commit, and leave no trace in the file of what was deleted or replaced."""
        self._is_watch_stale = True
        self.commit()
        self._run("VACUUM")

    def _write_watch_list(self) -> None:
        rows = []
        for pitfall in self.pitfalls(kind=records.COMMAND, only_open=True):
            if pitfall.state != records.DISMISSED:
                is_told = "1" if pitfall.state == records.ACTIVE else ""
                rows.append([pitfall.mistake.mark, is_told, *pitfall.fields])
        self._folder.watch(rows)
        self._is_watch_stale = False

    def read(self, sql: str, values: Any = ()) -> list[Any]:
        if self._connection is None and not os.path.exists(self._folder.database):
            return []
        return self._run(sql, values)[0]

    def write(self, sql: str, *values: object) -> int:
        self._begin()
        return self._run(sql, values)[1]

    def _begin(self) -> None:
        if not (self._connection and self._connection.in_transaction):
            self._run("BEGIN IMMEDIATE")

    def _run(self, sql: str, values: Any = ()) -> tuple[list[Any], int]:
        try:
            self._connection = self._connection or self._open()
            cursor = self._connection.execute(sql, values)
            return cursor.fetchall(), cursor.rowcount
        except sqlite3.OperationalError as error:
            raise LearnboardError(
                f"The pitfalls in {self._folder.database} are unavailable: {error}."
            ) from None
        except sqlite3.DatabaseError as error:
            raise LearnboardError(
                f"{self._folder.database} is damaged ({error}). Move it away, then run `learnboard learn`."
            ) from None

    def _open(self) -> sqlite3.Connection:
        connection = database.connect(self._folder.database, self._patience)
        try:
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise LearnboardError(
                    f"{self._folder.database} is from a newer learnboard; upgrade this one."
                )
            connection.execute("PRAGMA secure_delete = ON")
            if not version:
                connection.executescript(_SCHEMA)
            elif version == 1:
                from learnboard_tui.pitfalls.upgrade import rename_passes

                rename_passes(connection)
        except BaseException:
            connection.close()
            raise
        return connection


def _once_each(rows: list[tuple[Any, ...]]) -> list[Sighting]:
    """A session may be seen live and in history, under other ids. Whichever saw more speaks for it."""
    lead: dict[str, int] = {}
    for live, session, *_ in rows:
        lead[session] = lead.get(session, 0) + (1 if live else -1)
    return [Sighting._make((*row[1:-1], bool(row[-1]))) for row in rows if bool(row[0]) == (lead[row[1]] > 0)]
