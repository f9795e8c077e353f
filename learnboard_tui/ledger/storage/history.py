"""What the rules ask of the past. Each question is a method, so that they need no SQL."""

from __future__ import annotations

from learnboard_tui.ledger.storage.index import stored_attempt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from sqlite3 import Connection

    from learnboard_tui.ledger.storage.event_types import AttemptEvent, HashName

_MAX_CHECKS = 2000


class CheckOutcome:
    """How one run of a check ended."""

    def __init__(self, check: str, verdict: str, failures: int | None, tests_run: int | None) -> None:
        self.check = check
        self.verdict = verdict
        self.failures = failures
        self.tests_run = tests_run


class History:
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

    def has_failures_in(self, files: Iterable[str]) -> bool:
        return any(self._exists("changes WHERE live AND file = ?", file) for file in files)

    def checks_passed_by(self, file: str, place: str, core: str) -> list[str]:
        """Among them an empty one, if this is code from before the attempts."""
        query = "SELECT check_key FROM safe WHERE file = ? AND place = ? AND core = ? LIMIT 50"
        return [each for (each,) in self._db.execute(query, (file, place, core))]

    def last_outcome(self, check: str, branch: str) -> CheckOutcome | None:
        query = (
            "SELECT check_key, verdict, failures, tests_run FROM checks"
            " WHERE check_key = ? AND branch = ? ORDER BY seq DESC LIMIT 1"
        )
        row = self._db.execute(query, (check, branch)).fetchone()
        return CheckOutcome(*row) if row else None

    def recent_outcomes(self, branch: str) -> list[CheckOutcome]:
        """Those of the last ten checks that ran on this branch."""
        query = (
            "SELECT branch, check_key, verdict, failures, tests_run FROM checks ORDER BY seq DESC LIMIT 10"
        )
        return [CheckOutcome(*row) for ran_on, *row in self._db.execute(query) if ran_on == branch]

    def keys_at_wall(self, wall: str) -> set[str]:
        """The different fixes that stand failed with this error."""
        query = "SELECT DISTINCT key FROM attempts WHERE wall = ? AND standing = 1 AND key != '' LIMIT 1000"
        return {key for (key,) in self._db.execute(query, (wall,))}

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

    def fix_that_worked(self, wall: str) -> AttemptEvent | None:
        query = "SELECT worked FROM breakthroughs WHERE wall = ? AND worked != '' ORDER BY ts DESC LIMIT 1"
        row = self._db.execute(query, (wall,)).fetchone()
        return self.attempt(row[0]) if row else None

    def was_told_of(self, attempt: str, session: str) -> bool:
        return self._exists("hits WHERE attempt = ? AND session = ?", attempt, session)

    def examined_files(self) -> list[tuple[str, str]]:
        """Each file with a live attempt, and its stamp when it was last seen to hold none."""
        return self._db.execute("SELECT file, stamp FROM examined").fetchall()

    def mark_examined(self, stamps: Iterable[tuple[str, str, str]]) -> None:
        """Each is a file, its stamp as `examined_files` gave it, and its stamp now."""
        self._db.executemany("UPDATE examined SET stamp = ?3 WHERE file = ?1 AND stamp = ?2", stamps)

    def _exists(self, rows: str, *values: object) -> bool:
        return self._db.execute(f"SELECT 1 FROM {rows} LIMIT 1", values).fetchone() is not None

    def _attempts(self, where: str, *values: object, limit: int = 20) -> list[AttemptEvent]:
        query = f"SELECT body FROM attempts a JOIN bodies USING (seq) WHERE {where} ORDER BY a.seq DESC"
        return [stored_attempt(body) for (body,) in self._db.execute(f"{query} LIMIT {limit}", values)]
