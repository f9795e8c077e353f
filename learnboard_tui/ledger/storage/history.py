"""What the verdicts ask of the past. Each question is a method, so that they need no SQL."""

from __future__ import annotations

from learnboard_tui.ledger.storage.index import stored_attempt, stored_breakthrough

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from sqlite3 import Connection
    from typing import Literal

    from learnboard_tui.ledger.storage.event_types import AttemptEvent, BreakthroughEvent, HashName

    Occasion = Literal["at_pass", "at_start"]

COMPACT_AT_BYTES = 64 << 20
_MAX_CHECKS = 2000
_OUTCOME = "check_key, verdict, failures, tests_run, wall, result, session"


class CheckOutcome:
    """How one run of a check ended."""

    def __init__(
        self,
        check: str,
        verdict: str,
        failures: int | None,
        tests_run: int | None,
        wall: str,
        result: str,
        session: str,
    ) -> None:
        self.wall = wall
        self.result = result
        """`pass`, or a hash of the errors."""
        self.session = session
        self.check = check
        self.verdict = verdict
        self.failures = failures
        self.tests_run = tests_run


class LedgerHistory:
    """The index, as questions. Lists are newest first.

    A failed attempt is *live* while a repeat of it matters, and *standing* until its check passes.
    """

    def __init__(self, db: Connection) -> None:
        self._db = db

    def attempt(self, id: str) -> AttemptEvent | None:
        return next(iter(self._attempts("id = ?", id)), None)

    def live_attempt(self, id: str) -> AttemptEvent | None:
        return next(iter(self._attempts("id = ? AND live", id)), None)

    def live_repeats(self, key: str) -> list[AttemptEvent]:
        """The live attempts that left the same code."""
        return self._attempts("key = ? AND live", key)

    def times_failed(self, key: str) -> int:
        query = "SELECT count(*) FROM attempts WHERE key = ? AND live"
        return int(self._db.execute(query, (key,)).fetchone()[0])

    def newest_attempt_if_live(self, check: str) -> AttemptEvent | None:
        """The newest of all attempts, if it is live and failed this check."""
        where = "a.seq = (SELECT max(seq) FROM attempts) AND live AND check_key = ?"
        return next(iter(self._attempts(where, check)), None)

    def failed_with(self, file: str, place: str, form: HashName, value: str) -> list[AttemptEvent]:
        """The live attempts that left this place with this hash."""
        inner = (
            f"SELECT seq FROM changes INDEXED BY changes_by_{form}"
            f" WHERE live AND file = ? AND place = ? AND {form} = ? ORDER BY seq DESC LIMIT 50"
        )
        return self._attempts(f"a.seq IN ({inner})", file, place, value, limit=50)

    def latest_at(self, file: str, place: str, *, only_live: bool = False) -> list[AttemptEvent]:
        inner = "SELECT seq FROM changes WHERE file = ? AND place = ? ORDER BY seq DESC LIMIT 20"
        return self._attempts(f"a.seq IN ({inner}){' AND a.live' if only_live else ''}", file, place)

    def failed_places(self, file: str) -> list[str]:
        query = "SELECT DISTINCT place FROM changes WHERE live AND file = ?"
        return [name for (name,) in self._db.execute(query, (file,))]

    def has_failures(self, file: str, place: str) -> bool:
        return self._exists("changes WHERE live AND file = ? AND place = ?", file, place)

    def has_failed(self, file: str, place: str, core: str) -> bool:
        return self._exists("changes WHERE live AND file = ? AND place = ? AND core = ?", file, place, core)

    def failed_files(self) -> list[str]:
        return [file for (file,) in self._db.execute("SELECT DISTINCT file FROM changes WHERE live")]

    def checks_passed_by(self, file: str, place: str, core: str) -> list[str]:
        """The checks that this code has passed. An empty one marks code from before the attempts."""
        query = "SELECT check_key FROM safe WHERE file = ? AND place = ? AND core = ? LIMIT 50"
        return [each for (each,) in self._db.execute(query, (file, place, core))]

    def last_outcome(self, check: str, branch: str) -> CheckOutcome | None:
        query = f"SELECT {_OUTCOME} FROM checks WHERE check_key = ? AND branch = ? ORDER BY seq DESC LIMIT 1"
        row = self._db.execute(query, (check, branch)).fetchone()
        return CheckOutcome(*row) if row else None

    def recent_outcomes(self, branch: str) -> list[CheckOutcome]:
        """Those of the last ten checks that ran on this branch."""
        query = f"SELECT branch, {_OUTCOME} FROM checks ORDER BY seq DESC LIMIT 10"
        return [CheckOutcome(*row) for ran_on, *row in self._db.execute(query) if ran_on == branch]

    def result_before(self, attempt: AttemptEvent) -> str:
        """What its check last reported in its session, not counting failed fixes; empty if unknown."""
        query = (
            "SELECT result FROM checks c INDEXED BY checks_by_time"
            " WHERE check_key = :check AND ts BETWEEN :ts - 86400 AND :ts AND session = :session"
            " AND (bare OR trial != '') AND trial != :id"
            " AND NOT EXISTS (SELECT 1 FROM attempts WHERE id = c.trial AND verdict = 'fail')"
            " ORDER BY ts DESC, seq DESC LIMIT 1"
        )
        return self._text(query, attempt)

    def results_since(self, attempt: AttemptEvent) -> list[tuple[str, bool]]:
        """What its check has reported since, oldest first, and whether with this fix or with none."""
        query = (
            "SELECT result, NOT bare FROM checks INDEXED BY checks_by_time"
            " WHERE check_key = :check AND ts > :ts AND (bare OR trial = :id) ORDER BY ts LIMIT 500"
        )
        return self._db.execute(query, attempt).fetchall()

    def setup_since(self, moment: float) -> str:
        """The last command since then by which an agent may have changed packages or services."""
        return self._text("SELECT command FROM setups WHERE ts > ? ORDER BY ts DESC LIMIT 1", (moment,))

    def first_pass_after(self, attempt: AttemptEvent) -> str:
        """The id of the first fix of its session that passed a check of the same kind after it."""
        query = (
            "SELECT id FROM attempts INDEXED BY attempts_by_time"
            " WHERE ts > :ts AND session = :session AND verdict = 'pass' AND kind = :kind ORDER BY ts LIMIT 1"
        )
        return self._text(query, attempt)

    def edited_since(self, moment: float) -> list[str]:
        return [file for (file,) in self._db.execute("SELECT file FROM edited WHERE ts > ?", (moment,))]

    def is_standing(self, id: str) -> bool:
        return self._exists("attempts WHERE id = ? AND standing", id)

    def has_run(self, check: str) -> bool:
        return self._exists("checks WHERE check_key = ?", check)

    def failed_alike_before(self, attempt: AttemptEvent) -> bool:
        """Whether its check had already failed in the same way."""
        condition = "checks WHERE check_key = ? AND ts < ? AND wall = ? AND trial IS NOT ?"
        return self._exists(condition, attempt["check"], attempt["ts"], attempt["wall"], attempt["id"])

    def live_in(self, file: str) -> list[AttemptEvent]:
        inner = "SELECT seq FROM changes WHERE live AND file = ? LIMIT 1000"
        return self._attempts(f"a.seq IN ({inner})", file, limit=50)

    def live_on_other_branches(self, branch: str) -> list[AttemptEvent]:
        """The live attempts among the newest that were made on other branches."""
        recent = self._attempts("live AND a.seq > (SELECT max(seq) FROM attempts) - 100", limit=30)
        return [attempt for attempt in recent if attempt["branch"] not in ("", branch)]

    def keys_at_wall(self, wall: str) -> set[str]:
        """The different fixes that stand failed with this error."""
        query = "SELECT DISTINCT key FROM attempts WHERE wall = ? AND standing = 1 AND key != '' LIMIT 1000"
        return {key for (key,) in self._db.execute(query, (wall,))}

    def standing_at_wall(self, wall: str, limit: int) -> list[AttemptEvent]:
        return self._attempts("wall = ? AND standing = 1", wall, limit=limit)

    def standing_checks(self) -> list[str]:
        found, check = [], ""
        # One step through the index for each different check, however many attempts there are.
        query = "SELECT min(check_key) FROM attempts WHERE standing AND check_key > ?"
        for _ in range(_MAX_CHECKS):
            if (check := self._db.execute(query, (check,)).fetchone()[0]) is None:
                break
            found.append(check)
        return found

    def standing_by_wall(self, checks: Iterable[str]) -> dict[str, dict[str, str]]:
        """For each error that stands against these checks, the newest attempt's id for each fix's key."""
        by_wall: dict[str, dict[str, str]] = {}
        query = (
            "SELECT wall, key, id FROM attempts WHERE standing AND check_key = ? ORDER BY seq DESC LIMIT 500"
        )
        for check in checks:
            for wall, key, attempt in self._db.execute(query, (check,)):
                by_wall.setdefault(wall, {}).setdefault(key, attempt)
        return by_wall

    def breakthrough_at(self, wall: str, error: str) -> BreakthroughEvent | None:
        """The newest with a known fix. Version 0.1 knew a wall by its error."""
        query = (
            "SELECT body FROM breakthroughs WHERE wall IN (?, ?) AND worked != '' ORDER BY ts DESC LIMIT 1"
        )
        row = self._db.execute(query, (wall, error)).fetchone()
        return stored_breakthrough(row[0]) if row else None

    def was_told_of(self, attempt: str, session: str) -> bool:
        return self._exists("hits WHERE attempt = ? AND session = ?", attempt, session)

    def examined_files(self, when: Occasion) -> list[tuple[str, str]]:
        """Each file that has had a live attempt, and its stamp when such an occasion last found nothing."""
        return self._db.execute(f"SELECT file, {when} FROM examined").fetchall()

    def mark_examined(self, when: Occasion, stamps: Iterable[tuple[str, str, str]]) -> None:
        """Each is a file, its stamp as `examined_files` gave it, and its stamp now."""
        self._db.executemany(f"UPDATE examined SET {when} = ?3 WHERE file = ?1 AND {when} = ?2", stamps)

    def needs_compaction(self) -> bool:
        """Whether the log is too large. It may be unable to shrink, so it must double between tries."""
        size, compacted = self._db.execute("SELECT offset, compacted FROM progress").fetchone()
        return bool(size > max(COMPACT_AT_BYTES, 2 * compacted))

    def _text(self, query: str, values: AttemptEvent | tuple[object, ...]) -> str:
        row = self._db.execute(query, values).fetchone()
        return str(row[0]) if row else ""

    def _exists(self, rows: str, *values: object) -> bool:
        return self._db.execute(f"SELECT 1 FROM {rows} LIMIT 1", values).fetchone() is not None

    def _attempts(self, where: str, *values: object, limit: int = 20) -> list[AttemptEvent]:
        query = f"SELECT body FROM attempts a JOIN bodies USING (seq) WHERE {where} ORDER BY a.seq DESC"
        return [stored_attempt(body) for (body,) in self._db.execute(f"{query} LIMIT {limit}", values)]
