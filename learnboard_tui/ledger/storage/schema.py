"""The index's tables, and what each event does to them."""

from __future__ import annotations

import time

from learnboard_tui.ledger.storage.events import fixed_places, fixes_of, reason_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from learnboard_tui.ledger.storage.event_types import (
        AttemptEvent,
        CheckEvent,
        EditEvent,
        HitEvent,
        LogEvent,
        RetireEvent,
        SafeEvent,
        SessionEvent,
        TotalsEvent,
    )

SCHEMA_VERSION = 4
# An attempt is `live` while a repeat of it matters, and `standing` until its check passes.
# `safe` holds code that may always come back (no check named), or that passed the named check.
SCHEMA = """
CREATE TABLE progress (offset, lines, bookmark, newer, compacted);
INSERT INTO progress VALUES (0, 0, '', 0, 0);
CREATE TABLE attempts (
    seq INTEGER PRIMARY KEY, id TEXT UNIQUE, ts, session, verdict, key, check_key, wall, imported,
    live, standing, retired_at, retired_why, retired_by, kind);
CREATE INDEX attempts_by_time ON attempts (ts);
CREATE INDEX attempts_by_key ON attempts (key, live);
CREATE INDEX attempts_by_wall ON attempts (wall, standing);
CREATE INDEX attempts_standing ON attempts (check_key) WHERE standing;
CREATE TABLE bodies (seq INTEGER PRIMARY KEY, signature, body);
CREATE TABLE words (seq INTEGER PRIMARY KEY, words);
CREATE TABLE changes (seq INTEGER, file, place, core, shape, outline, live);
CREATE INDEX changes_by_attempt ON changes (seq);
CREATE INDEX changes_by_place ON changes (file, place, seq);
CREATE INDEX changes_by_core ON changes (file, place, core, seq) WHERE live;
CREATE INDEX changes_by_shape ON changes (file, shape, seq) WHERE live;
CREATE INDEX changes_by_outline ON changes (file, outline, seq) WHERE live;
CREATE TABLE safe (file, place, core, check_key, PRIMARY KEY (file, place, core, check_key)) WITHOUT ROWID;
CREATE TABLE examined (file PRIMARY KEY, at_pass, at_start) WITHOUT ROWID;
CREATE TABLE edited (file PRIMARY KEY, ts) WITHOUT ROWID;
CREATE TABLE setups (ts PRIMARY KEY, command) WITHOUT ROWID;
CREATE TABLE checks (
    seq INTEGER PRIMARY KEY, ts, branch, check_key, verdict, failures, tests_run,
    session, wall, result, trial, bare);
CREATE INDEX checks_by_key ON checks (check_key, branch);
CREATE INDEX checks_by_time ON checks (check_key, ts);
CREATE TABLE hits (id TEXT UNIQUE, ts, kind, attempt, session, file, body);
CREATE INDEX hits_by_time ON hits (ts);
CREATE INDEX hits_by_attempt ON hits (attempt, session);
CREATE TABLE breakthroughs (id TEXT UNIQUE, ts, wall, worked, body);
CREATE INDEX breakthroughs_by_wall ON breakthroughs (wall, ts);
CREATE TABLE sessions (session TEXT PRIMARY KEY, client, started, ended, edits, checks, verdict);
CREATE TABLE days (
    date TEXT PRIMARY KEY, passes DEFAULT 0, failures DEFAULT 0, denials DEFAULT 0, warnings DEFAULT 0,
    fixes_passed DEFAULT 0, fixes_failed DEFAULT 0);
CREATE TABLE skipped (line INTEGER PRIMARY KEY, reason)
"""
_FIX_COLUMNS = {"pass": "fixes_passed", "fail": "fixes_failed"}


def apply(db: Connection, event: LogEvent, line: str) -> None:
    """`line` is the event's JSON, which is kept for the kinds that are read back whole."""
    match event["type"]:
        case "session":
            _session(db, event)
            if event["setup"]:
                db.execute("INSERT OR IGNORE INTO setups VALUES (:ts, :setup)", event)
        case "edit":
            _session(db, event)
            edited = [(file, event["ts"]) for file in event["files"]]
            db.executemany("INSERT OR REPLACE INTO edited VALUES (?, ?)", edited)
        case "check":
            _check(db, event)
        case "attempt":
            _attempt(db, event, line)
        case "safe":
            _safe(db, event)
        case "retire":
            _retire(db, event)
        case "deny" | "warn" | "note":
            _hit(db, event, line)
        case "breakthrough":
            row = (event["id"], event["ts"], event["wall"], event["worked"], line)
            db.execute("INSERT OR IGNORE INTO breakthroughs VALUES (?, ?, ?, ?, ?)", row)
        case "totals":
            _totals(db, event)


def _tally(db: Connection, moment: float, column: str | None, step: int = 1) -> None:
    if column:
        db.execute(
            f"INSERT INTO days (date, {column}) VALUES (?1, ?2)"
            f" ON CONFLICT (date) DO UPDATE SET {column} = {column} + ?2",
            (time.strftime("%Y-%m-%d", time.localtime(moment)), step),
        )


def _session(db: Connection, event: SessionEvent | EditEvent | CheckEvent) -> None:
    if event["session"]:
        db.execute(
            "INSERT INTO sessions VALUES (:session, :client, :ts, :ts, :type = 'edit', :type = 'check',"
            " :verdict) ON CONFLICT (session) DO UPDATE SET ended = :ts, edits = edits + (:type = 'edit'),"
            " checks = checks + (:type = 'check'),"
            " verdict = CASE :type WHEN 'check' THEN :verdict ELSE verdict END",
            {"verdict": "", **event},
        )


def _check(db: Connection, event: CheckEvent) -> None:
    _session(db, event)
    _tally(db, event["ts"], "passes" if event["verdict"] == "pass" else "failures")
    db.execute(
        "INSERT INTO checks VALUES (NULL, :ts, :branch, :check, :verdict, :failures, :tests_run,"
        " :session, :wall, :result, :trial, :bare)",
        {**event, "result": "pass" if event["verdict"] == "pass" else event["error"] or event["wall"]},
    )
    for check in event["settles"]:
        db.execute("UPDATE attempts SET standing = 0 WHERE standing AND check_key = ?", (check,))


def _attempt(db: Connection, event: AttemptEvent, line: str) -> None:
    """A later event with the same id is a later verdict on the same trial."""
    old = db.execute("SELECT seq, ts, verdict FROM attempts WHERE id = ?", (event["id"],)).fetchone()
    if old:
        for table in ("attempts", "bodies", "words", "changes"):
            db.execute(f"DELETE FROM {table} WHERE seq = ?", (old[0],))
    if not event["imported"]:
        if old:
            _tally(db, old[1], _FIX_COLUMNS.get(old[2]), -1)
        _tally(db, event["ts"], _FIX_COLUMNS.get(event["verdict"]))
    receipt = event["retired"][-1] if event["retired"] else None
    failed = event["verdict"] == "fail" and not receipt
    live = failed and bool(event["key"])
    fields = {**event, "live": live, "standing": failed and not event["settled"]}
    seq = db.execute(
        "INSERT INTO attempts VALUES (NULL, :id, :ts, :session, :verdict, :key, :check, :wall, :imported,"
        " :live, :standing, NULL, NULL, NULL, :kind)",
        fields,
    ).lastrowid
    if receipt:
        _mark_retired(db, seq, receipt["ts"], receipt["reason"], receipt["command"])
    db.execute("INSERT INTO bodies VALUES (?, ?, ?)", (seq, event["signature"], line))
    words = [str(fields[name]) for name in ("id", "signature", "command", "branch", "imported", "diff")]
    words += [" ".join(place) for place in fixed_places(event["changes"])]
    db.execute("INSERT INTO words VALUES (?, ?)", (seq, "\n".join(words).casefold()))
    for fix in fixes_of(event):
        row = [fix["file"], fix["place"], fix["core"], fix["shape"], fix["outline"]]
        db.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?)", (seq, *row, live))
        if live:
            db.execute("INSERT OR REPLACE INTO examined VALUES (?1, ?2, ?2)", (fix["file"], event["id"]))
    if live:
        _disarm_if_safe(db, seq)


def _disarm_if_safe(db: Connection, seq: int | None) -> None:
    """An attempt whose every place is code that may come back can never be denied."""
    unsafe = db.execute(
        "SELECT 1 FROM changes c JOIN attempts a USING (seq) WHERE seq = ? AND NOT EXISTS ("
        "SELECT 1 FROM safe s WHERE (s.file, s.place, s.core) = (c.file, c.place, c.core)"
        " AND s.check_key IN ('', a.check_key))",
        (seq,),
    ).fetchone()
    if not unsafe:
        _disarm(db, seq)


def _disarm(db: Connection, seq: int | None) -> None:
    db.execute("UPDATE attempts SET live = 0 WHERE seq = ?", (seq,))
    db.execute("UPDATE changes SET live = 0 WHERE seq = ?", (seq,))


def _safe(db: Connection, event: SafeEvent) -> None:
    for state in event["states"]:
        if db.execute("INSERT OR IGNORE INTO safe VALUES (:file, :place, :core, :check)", state).rowcount:
            query = "SELECT seq FROM changes WHERE live AND file = :file AND place = :place AND core = :core"
            for (seq,) in db.execute(query, state).fetchall():
                _disarm_if_safe(db, seq)


def _retire(db: Connection, event: RetireEvent) -> None:
    for attempt in event["attempts"]:
        query = "SELECT seq FROM attempts WHERE id = ? AND verdict = 'fail' AND retired_at IS NULL"
        if found := db.execute(query, (attempt,)).fetchone():
            _disarm(db, found[0])
            _mark_retired(db, found[0], event["ts"], reason_of(event), event["command"])


def _mark_retired(db: Connection, seq: int | None, moment: float, reason: str, command: str) -> None:
    query = "UPDATE attempts SET standing = 0, retired_at = ?, retired_why = ?, retired_by = ? WHERE seq = ?"
    db.execute(query, (moment, reason, command, seq))


def _hit(db: Connection, event: HitEvent, line: str) -> None:
    row = [event["id"], event["ts"], event["type"], event["attempt"], event["session"], event["file"]]
    new = db.execute("INSERT OR IGNORE INTO hits VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, line)).rowcount
    if new and not event["imported"]:
        _tally(db, event["ts"], {"deny": "denials", "warn": "warnings"}.get(event["type"]))


def _totals(db: Connection, event: TotalsEvent) -> None:
    """Compaction ends the new log with these, so that dropping events changes no statistic."""
    db.executemany(
        "INSERT OR REPLACE INTO days VALUES"
        " (:date, :passes, :failures, :denials, :warnings, :fixes_passed, :fixes_failed)",
        event["days"],
    )
    db.executemany(
        "INSERT OR REPLACE INTO sessions VALUES"
        " (:session, :client, :started, :ended, :edits, :checks, :verdict)",
        event["sessions"],
    )
