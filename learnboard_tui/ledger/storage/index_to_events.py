"""What the index knows now, as events again: for compaction and export."""

from __future__ import annotations

from learnboard_tui.ledger.storage.events import new_event
from learnboard_tui.ledger.storage.index import stored_breakthrough

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from sqlite3 import Connection

    from learnboard_tui.ledger.storage.event_types import BreakthroughEvent
    from learnboard_tui.ledger.storage.events import NewEvent

_ROWS_PER_EVENT = 1000
_MAX_SESSIONS = 20_000


def attempt_lines(db: Connection, where: str = "1") -> bytes:
    """Attempts as log lines, each with its receipt. SQLite edits the JSON, for speed."""
    receipt = "json_array(json_object('ts', retired_at, 'reason', retired_why, 'command', retired_by))"
    settled = "json_set(body, '$.settled', json(CASE WHEN standing THEN 'false' ELSE 'true' END))"
    query = (
        f"SELECT CASE WHEN retired_at IS NULL THEN {settled}"
        f" ELSE json_set({settled}, '$.retired', {receipt}) END"
        f" FROM attempts JOIN bodies USING (seq) WHERE {where} ORDER BY seq"
    )
    return b"".join([line.encode() + b"\n" for (line,) in db.execute(query)])


def breakthroughs(db: Connection, limit: int = -1) -> list[BreakthroughEvent]:
    rows = db.execute("SELECT body FROM breakthroughs ORDER BY ts DESC LIMIT ?", (limit,)).fetchall()
    return [stored_breakthrough(body) for (body,) in reversed(rows)]


def safe_states(db: Connection, now: float) -> Iterator[NewEvent]:
    """The code that may come back, in the files that have a live failure."""
    query = (
        "SELECT file, place, core, check_key AS 'check' FROM safe"
        " WHERE file IN (SELECT file FROM changes WHERE live)"
    )
    for rows in _batches(db, query):
        yield new_event("safe", now, states=rows)


def totals(db: Connection, now: float) -> Iterator[NewEvent]:
    for moment, command in db.execute("SELECT * FROM setups ORDER BY ts DESC LIMIT 1").fetchall():
        yield new_event("session", moment, setup=command)
    for rows in _batches(db, f"SELECT * FROM sessions ORDER BY ended DESC LIMIT {_MAX_SESSIONS}"):
        yield new_event("totals", now, sessions=rows)
    yield new_event("totals", now, days=[row for rows in _batches(db, "SELECT * FROM days") for row in rows])


def _batches(db: Connection, query: str) -> Iterator[list[dict[str, object]]]:
    cursor = db.execute(query)
    names = [column[0] for column in cursor.description]
    while rows := cursor.fetchmany(_ROWS_PER_EVENT):
        yield [dict(zip(names, row, strict=True)) for row in rows]
