"""The queries behind `Ledger`. `minimum` is `min_failures`; `read_only` marks RegressionLedger's folder."""

from __future__ import annotations

from collections.abc import Sequence

from learnboard_tui.basics import codec
from learnboard_tui.basics.text import encodable
from learnboard_tui.basics.tuples import NamedTuple
from learnboard_tui.ledger.exchange.regressionledger import ID_PREFIX
from learnboard_tui.ledger.records import (
    Attempt,
    Breakthrough,
    Counts,
    Day,
    FileSummary,
    Hit,
    Receipt,
    SessionOutcome,
    Wall,
)
from learnboard_tui.ledger.storage.events import WALL_TRIES, fixed_places
from learnboard_tui.ledger.storage.index import stored_attempt, stored_breakthrough, stored_hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

_FAILED = "a.verdict = 'fail' AND a.retired_at IS NULL"
_IN_FILE = "(file = :file OR file > :file || '/' AND file < :file || '0')"


class Filter(NamedTuple):
    """Which attempts or hits are wanted. An empty field matches all."""

    file: str = ""
    wall: str = ""
    verdict: str = ""
    session: str = ""
    blocking: bool = False
    search: str = ""
    id: str = ""
    repeats_of: str = ""


def _blocks(minimum: int) -> str:
    repeats = f" AND (SELECT count(*) FROM attempts o WHERE o.key = a.key AND o.live) >= {minimum:d}"
    return f"(a.live{repeats if minimum > 1 else ''})"


def _values(wanted: Filter, limit: int | None, offset: int = 0) -> tuple[dict[str, object], list[str]]:
    """The named values of a query, and the names of the search's words among them."""
    words = {f"word{index}": word for index, word in enumerate(wanted.search.casefold().split()[:20])}
    given = {**wanted._asdict(), **words, "limit": -1 if limit is None else limit, "offset": offset}
    values = {name: encodable(each) if isinstance(each, str) else each for name, each in given.items()}
    return values, list(words)


def attempts(
    db: Connection, wanted: Filter, minimum: int, read_only: bool, limit: int | None = None, offset: int = 0
) -> list[Attempt]:
    values, words = _values(wanted, limit, offset)
    has_words = " AND ".join(f"instr(words, :{word})" for word in words)
    verdicts = {"retired": "a.retired_at IS NOT NULL", "fail": _FAILED}
    conditions = [
        (wanted.file, f"a.seq IN (SELECT seq FROM changes WHERE {_IN_FILE})"),
        (wanted.wall, "a.wall = :wall"),
        (wanted.verdict, verdicts.get(wanted.verdict, "a.verdict = :verdict")),
        (wanted.session, "a.session = :session"),
        (wanted.blocking, _blocks(minimum)),
        (words, f"EXISTS (SELECT 1 FROM words w WHERE w.seq = a.seq AND {has_words})"),
        (wanted.id, "a.id >= :id AND a.id < :id || char(1114111)"),
        (
            wanted.repeats_of,
            "(a.id = :repeats_of OR a.key = (SELECT key FROM attempts WHERE id = :repeats_of AND key != ''))",
        ),
    ]
    where = " AND ".join(condition for given, condition in conditions if given) or "1"
    order = "ORDER BY a.ts DESC, a.seq DESC"
    return _attempts(
        db,
        f"a.seq IN (SELECT a.seq FROM attempts a WHERE {where} {order} LIMIT :limit OFFSET :offset) {order}",
        values,
        minimum,
        read_only,
    )


def _attempts(
    db: Connection, where: str, values: dict[str, object], minimum: int, read_only: bool
) -> list[Attempt]:
    query = (
        f"SELECT body, retired_at, retired_why, retired_by, {_blocks(minimum)}"
        f" FROM attempts a JOIN bodies USING (seq) WHERE {where}"
    )
    found = []
    for body, *receipt, blocks in db.execute(query, values):
        event = stored_attempt(body)
        places = fixed_places(event["changes"])
        found.append(
            Attempt(
                id=event["id"],
                verdict=event["verdict"],
                session=event["session"],
                client=event["client"],
                branch=event["branch"],
                command=event["command"],
                signature=event["signature"],
                wall=event["wall"],
                failures=event["failures"],
                diff=event["diff"],
                time=event["ts"],
                files=tuple(dict.fromkeys(file for file, _ in places)),
                places=places,
                retired=None if receipt[0] is None else Receipt(*receipt),
                imported=event["imported"],
                blocks=bool(blocks),
                read_only=read_only,
            )
        )
    return found


def _attempt(db: Connection, attempt: str, minimum: int, read_only: bool = False) -> Attempt | None:
    return next(iter(_attempts(db, "a.id = :id", {"id": attempt}, minimum, read_only)), None)


def dead_ends(db: Connection, minimum: int, read_only: bool, limit: int, settled: bool) -> list[Attempt]:
    """Unless `settled`, those whose check still fails, and at whose places no later fix has passed."""
    moved_on = (
        "SELECT 1 FROM changes mine JOIN changes later USING (file, place)"
        " JOIN attempts b ON b.seq = later.seq"
        " WHERE mine.seq = a.seq AND later.seq > a.seq AND b.verdict = 'pass' AND b.kind IN ('test', a.kind)"
    )
    is_open = "1" if settled else f"a.standing AND NOT EXISTS ({moved_on})"
    query = (
        "SELECT id, key FROM attempts a INDEXED BY attempts_by_time"
        f" WHERE a.live AND {is_open} OR key = '' AND {_FAILED}"
        " ORDER BY ts DESC, seq DESC"
    )
    newest: dict[str, str] = {}
    for attempt, key in db.execute(query):
        if len(newest) >= limit:
            break
        newest.setdefault(key or attempt, attempt)
    return [found for attempt in newest.values() if (found := _attempt(db, attempt, minimum, read_only))]


def newest_session(db: Connection) -> str:
    row = db.execute("SELECT session FROM sessions ORDER BY ended DESC, rowid DESC LIMIT 1").fetchone()
    return str(row[0]) if row else ""


def hits(
    db: Connection, kinds: Sequence[str], wanted: Filter, minimum: int, limit: int | None, offset: int
) -> list[Hit]:
    values, words = _values(wanted, limit, offset)
    conditions = ["instr(:kinds, kind)"]
    conditions += [_IN_FILE] if wanted.file else []
    conditions += ["attempt = :id"] if wanted.id else []
    cause = "SELECT words FROM attempts a JOIN words USING (seq) WHERE a.id = h.attempt"
    conditions += [f"instr(lower(file) || coalesce(({cause}), ''), :{word})" for word in words]
    query = (
        f"SELECT body FROM hits h WHERE {' AND '.join(conditions)}"
        " ORDER BY ts DESC, rowid DESC LIMIT :limit OFFSET :offset"
    )
    events = [stored_hit(body) for (body,) in db.execute(query, {**values, "kinds": " ".join(kinds)})]
    causes = {attempt: _attempt(db, attempt, minimum) for attempt in {event["attempt"] for event in events}}
    return [
        Hit(
            id=event["id"],
            file=event["file"],
            why=event["why"],
            session=event["session"],
            client=event["client"],
            branch=event["branch"],
            imported=event["imported"],
            kind=event["type"],
            time=event["ts"],
            places=tuple((event["file"], place) for place in event["places"]),
            cause=causes[event["attempt"]],
        )
        for event in events
    ]


def files(db: Connection, minimum: int) -> list[FileSummary]:
    query = (
        f"SELECT file, count(*), sum({_FAILED}), sum({_blocks(minimum)}), max(ts)"
        " FROM (SELECT DISTINCT file, seq FROM changes) JOIN attempts a USING (seq) GROUP BY file"
    )
    return [FileSummary(*row) for row in db.execute(query)]


def _walls_query(standing: bool, condition: str = "1") -> str:
    trial = "CASE WHEN key = '' THEN id ELSE key END"
    is_wall = f"count(DISTINCT CASE WHEN standing THEN {trial} END) >= {WALL_TRIES}"
    return (
        f"SELECT wall, count(DISTINCT {trial}), max(ts), {is_wall}, seq FROM attempts a NOT INDEXED"
        f" WHERE wall != '' AND {'standing' if standing else _FAILED} AND {condition}"
        f" GROUP BY wall{f' HAVING {is_wall}' if standing else ''}"
    )


def walls(db: Connection, standing: bool, file: str, limit: int | None) -> list[Wall]:
    condition = f"seq IN (SELECT seq FROM changes WHERE {_IN_FILE})" if file else "1"
    values, _ = _values(Filter(file), limit)
    query = _walls_query(standing, condition) + " ORDER BY 3 DESC LIMIT :limit"
    files_query = (
        "SELECT DISTINCT file FROM changes WHERE seq IN"
        " (SELECT seq FROM attempts a WHERE wall = ?"
        f" AND {'standing = 1' if standing else _FAILED} LIMIT 100)"
    )
    found = []
    for wall, tries, last, is_standing, seq in db.execute(query, values).fetchall():
        (signature,) = db.execute("SELECT signature FROM bodies WHERE seq = ?", (seq,)).fetchone()
        names = tuple(sorted(name for (name,) in db.execute(files_query, (wall,))))
        found.append(Wall(wall, signature, tries, names, last, bool(is_standing)))
    return found


def breakthroughs(db: Connection, wall: str, minimum: int, limit: int | None) -> list[Breakthrough]:
    query = "SELECT body FROM breakthroughs WHERE :wall IN ('', wall) ORDER BY ts DESC LIMIT :limit"
    events = [
        stored_breakthrough(body) for (body,) in db.execute(query, _values(Filter(wall=wall), limit)[0])
    ]
    return [
        Breakthrough(
            id=event["id"],
            wall=event["wall"],
            signature=event["signature"],
            command=event["command"],
            session=event["session"],
            time=event["ts"],
            failed=tuple(found for attempt in event["failed"] if (found := _attempt(db, attempt, minimum))),
            worked=_attempt(db, event["worked"], minimum),
            setup=event["setup"],
        )
        for event in events
    ]


def sessions(db: Connection, ids: list[str] | None) -> dict[str, SessionOutcome]:
    if ids is None:
        rows = db.execute("SELECT * FROM sessions ORDER BY started").fetchall()
    else:
        query = "SELECT * FROM sessions WHERE session IN (SELECT value FROM json_each(?))"
        rows = db.execute(query, (codec.encode(ids).decode(),)).fetchall()
    return {row[0]: SessionOutcome._make([*row[:6], row[6] == "pass" if row[6] else None]) for row in rows}


def days(db: Connection) -> list[Day]:
    began = dict(
        db.execute("SELECT date(started, 'unixepoch', 'localtime'), count(*) FROM sessions GROUP BY 1")
    )
    tallies = {date: tally for date, *tally in db.execute("SELECT * FROM days")}
    return [Day(date, began.get(date, 0), *tallies.get(date, [0] * 6)) for date in sorted({*began, *tallies})]


def counts(db: Connection, minimum: int) -> Counts:
    of_attempts = db.execute(
        f"SELECT count(*), total({_FAILED}), total(verdict = 'progress'), total(verdict = 'pass'),"
        f" count(retired_at), total({_blocks(minimum)}), total(imported != '') FROM attempts a"
    ).fetchone()
    of_hits = db.execute(
        "SELECT total(kind = 'deny'), total(kind = 'warn'), total(kind = 'note') FROM hits"
    ).fetchone()
    others = db.execute(
        f"SELECT (SELECT count(*) FROM ({_walls_query(True)})), (SELECT count(*) FROM sessions),"
        " (SELECT count(*) FROM skipped)"
    ).fetchone()
    return Counts(*map(int, (*of_attempts, *of_hits, *others)))


def regressionledger_ids(db: Connection) -> set[str]:
    query = " UNION ".join(
        f"SELECT id FROM {table} WHERE id BETWEEN ?1 AND ?2" for table in ("attempts", "hits")
    )
    return {each for (each,) in db.execute(query, (ID_PREFIX, ID_PREFIX + "~"))}
