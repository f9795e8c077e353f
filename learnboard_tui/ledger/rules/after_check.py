"""What a finished check means: a verdict on the trial, retirements, walls and breakthroughs."""

from __future__ import annotations

import time

from learnboard_tui.codec import digest
from learnboard_tui.files import stamp
from learnboard_tui.ledger.rules import messages
from learnboard_tui.ledger.rules.history import History, WorkingTree, covers, fixes_of
from learnboard_tui.ledger.rules.trial import Trial
from learnboard_tui.ledger.source.redaction import mask_command
from learnboard_tui.ledger.storage import compaction
from learnboard_tui.ledger.storage.events import WALL_TRIES
from learnboard_tui.secrets import redact
from learnboard_tui.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from learnboard_tui.ledger.recorder import Recorder
    from learnboard_tui.ledger.rules.history import Change
    from learnboard_tui.ledger.runs.judge import Run
    from learnboard_tui.ledger.storage.events import LogEvent

    Outcome = tuple[str, int | None, int | None]
    """A check's verdict, failures and tests run."""
    Tally = tuple[int | None, int | None]

_SECONDS_TO_RETIRE = 2.0
_MAX_CHECKS = 2000


class Judgement:
    """Works out the `events` to append and what the agent is `told`. It writes nothing to the log."""

    def __init__(self, recorder: Recorder, db: Connection, command: str, run: Run, undisturbed: bool) -> None:
        """A run during which the session's files changed is counted, and judges no code."""
        self._recorder, self._db, self._run = recorder, db, run
        self._history, self._tree = History(db), WorkingTree(recorder.project)
        run.check = redact(run.check)[:2000]
        self._facts = {
            "command": one_line(mask_command(command[:8192]), 300),
            "signature": one_line(redact(run.signature), 300),
            **{
                name: getattr(run, name)
                for name in ("check", "toolchain", "kind", "wall", "failures", "tests_run")
            },
        }
        self.trial = Trial(recorder, self._history, self._tree, run if undisturbed else None)
        self.log_is_due = compaction.is_due(db)
        self._examined: list[tuple[str, str, str]] = []
        self.told = ""
        self.events: list[LogEvent] = []
        if self.trial.origins:
            self._add("safe", states=self.trial.origins)
        if undisturbed and self.trial.is_fresh:
            self._adopt_retry()
        earlier = next(iter(self._history.attempts("id = ?", self.trial.id)), None)
        if run.verdict == "fail":
            self._add("check", verdict="fail", **self._facts)
            self._on_failure(earlier)
        else:
            settles = self._settled_checks() if undisturbed else []
            self._add("check", verdict="pass", **self._facts, settles=settles)
            if undisturbed:
                self._on_pass(earlier, settles)

    def remember_examined(self, db: Connection) -> None:
        """Note the files that hold no failed attempt, so that the next pass need not parse them."""
        db.executemany("UPDATE examined SET stamp = ? WHERE file = ? AND stamp = ?", self._examined)

    def _add(self, kind: str, /, **fields: object) -> None:
        self.events.append(self._recorder.event(kind, **fields))

    def _add_attempt(self, verdict: str, regressed: bool = False) -> None:
        trial = self.trial
        given = {
            "key": trial.key,
            "regressed": regressed or None,
            "changes": trial.changes,
            "diff": trial.diff,
        }
        self._add("attempt", id=trial.id, verdict=verdict, **self._facts, **given)

    def _add_safe(self, fixes: list[Change]) -> None:
        states = [{name: fix[name] for name in ("file", "place", "core")} for fix in fixes]
        self._add("safe", states=[{**state, "check": self._run.check} for state in states])

    def _adopt_retry(self) -> None:
        """Undoing a failed fix and applying it again changes nothing, but is a second try."""
        retried = self._history.attempts("id = ? AND live", self._recorder.scratch.take_retry())
        if retried and not self.trial.fixes and self._tree.holds(retried[0]["changes"]):
            self.trial.changes, self.trial.diff = retried[0]["changes"], retried[0]["diff"]

    def _on_failure(self, earlier: LogEvent | None) -> None:
        told = [self._what_worked_before()]
        if self.trial.fixes and self._changes_verdict(earlier):
            before = self._last_outcome()
            if (
                before
                and _is_progress(before[1:], _counts(self._facts))
                and not self._failed_as_well_before()
            ):
                if earlier is None or earlier["verdict"] != "fail":
                    self._add_attempt("progress")
                    self._add_safe(self.trial.fixes)
            else:
                self._add_attempt("fail", regressed=bool(before and before[0] == "pass"))
                told.append(self._wall())
        elif not self.trial.fixes:
            self._credit_undone_fix()
        self.told = "\n".join(filter(None, told))

    def _credit_undone_fix(self) -> None:
        """If more fails once the last fix is undone, that fix was progress, though nothing showed it then."""
        run, history = self._run, self._history
        last = history.attempts(
            "a.seq = (SELECT max(seq) FROM attempts) AND live AND check_key = ?", run.check
        )
        if not last or not _is_progress(_counts(self._facts), _counts(last[0])):
            return
        for fix in fixes_of(last[0]):
            place = self._tree.place(fix["file"], fix["place"])
            if not place or not history.is_safe(fix["file"], fix["place"], place.core):
                return
        self.events.append({**last[0], "verdict": "progress"})
        self._add_safe(fixes_of(last[0]))

    def _changes_verdict(self, earlier: LogEvent | None) -> bool:
        """Whether a failure adds to what earlier checks said of this same trial."""
        if earlier is None:
            return True
        if earlier["verdict"] == "pass":
            return not covers(earlier["check"], self._run.check)
        if earlier["verdict"] == "progress":
            return bool(earlier["kind"] != self._run.kind)
        # A test's error says more than a linter's.
        is_live = self._history.failures_of(earlier["key"]) > 0
        return is_live and earlier["kind"] == "lint" and self._run.kind != "lint"

    def _last_outcome(self) -> Outcome | None:
        """Of this check on this branch; or else of a recent one that it includes."""
        columns, branch = "verdict, failures, tests_run", self._recorder.project.branch
        query = f"SELECT {columns} FROM checks WHERE check_key = ? AND branch = ? ORDER BY seq DESC LIMIT 1"
        same: Outcome | None = self._db.execute(query, (self._run.check, branch)).fetchone()
        query = f"SELECT check_key, branch, {columns} FROM checks ORDER BY seq DESC LIMIT 10"
        for check, on_branch, *outcome in self._db.execute(query).fetchall():
            if on_branch == branch and check == self._run.check:
                break
            if (
                on_branch == branch
                and covers(self._run.check, check)
                and _is_progress((outcome[1], outcome[2]), _counts(self._facts))
            ):
                return tuple(outcome)
        return same

    def _failed_as_well_before(self) -> bool:
        """Coming back to a failed fix from a worse one is no progress."""
        return any(
            attempt["check"] == self._run.check and (attempt["failures"] or 0) <= (self._run.failures or 0)
            for attempt in self._history.attempts("key = ? AND live", self.trial.key)
        )

    def _wall(self) -> str:
        run = self._run
        query = "SELECT DISTINCT key FROM attempts WHERE wall = ? AND standing = 1 AND key != '' LIMIT 1000"
        tries = len({key for (key,) in self._db.execute(query, (run.wall,))} | {self.trial.key})
        if not run.wall or tries < WALL_TRIES:
            return ""
        self._add("wall", wall=run.wall, signature=self._facts["signature"], tries=tries)
        return messages.wall(tries, self._facts["signature"])

    def _what_worked_before(self) -> str:
        """Once a session, when an error that was once a wall comes again."""
        query = "SELECT worked FROM breakthroughs WHERE wall = ? AND worked != '' ORDER BY ts DESC LIMIT 1"
        row = self._db.execute(query, (self._run.wall,)).fetchone()
        worked = self._history.attempts("id = ?", row[0]) if row else []
        if not worked:
            return ""
        query = "SELECT 1 FROM hits WHERE attempt = ? AND session = ?"
        if self._db.execute(query, (row[0], self._recorder.session)).fetchone():
            return ""
        self.events.append(
            self._recorder.hit("note", worked[0], fixes_of(worked[0]), "this fixed the error before")
        )
        return messages.fixed_before(worked[0], self._recorder.clock())

    def _settled_checks(self) -> list[str]:
        """The checks with failures still standing that this pass vouches for."""
        found, check = [], ""
        # One step through the index for each different check, however many attempts there are.
        query = "SELECT min(check_key) FROM attempts WHERE standing AND check_key > ?"
        for _ in range(_MAX_CHECKS):
            if (check := self._db.execute(query, (check,)).fetchone()[0]) is None:
                break
            if covers(self._run.check, check):
                found.append(check)
        return found

    def _on_pass(self, earlier: LogEvent | None, settles: list[str]) -> None:
        worked = ""
        if self.trial.fixes:
            self._add_safe(self.trial.fixes)
            is_better = (
                earlier and earlier["verdict"] == "pass" and earlier["kind"] != "test" == self._run.kind
            )
            is_done = (
                earlier and earlier["verdict"] == "progress" and covers(self._run.check, earlier["check"])
            )
            if earlier is None or is_better or is_done:
                self._add_attempt("pass")
            if earlier is None or earlier["verdict"] != "fail":
                worked = self.trial.id
        if retired := self._failed_yet_in_place():
            ids = [attempt["id"] for attempt in retired]
            self._add("retire", attempts=ids, reason="passed", command=self._facts["command"])
            self._add_safe([fix for attempt in retired for fix in fixes_of(attempt)])
        self._add_breakthroughs(settles, worked, {attempt["key"] for attempt in retired})

    def _add_breakthroughs(self, settles: list[str], worked: str, retired_keys: set[str]) -> None:
        by_wall: dict[str, dict[str, str]] = {}
        query = (
            "SELECT wall, key, id FROM attempts WHERE standing AND check_key = ? ORDER BY seq DESC LIMIT 500"
        )
        for check in settles:
            for wall, key, attempt in self._db.execute(query, (check,)):
                by_wall.setdefault(wall, {}).setdefault(key, attempt)
        walls = [(wall, tries) for wall, tries in by_wall.items() if wall and len(tries) >= WALL_TRIES]
        for wall, tries in walls[:10]:
            failed = [attempt for key, attempt in tries.items() if key not in retired_keys][:20][::-1]
            last = self._history.attempts("id = ?", next(iter(tries.values())))[0]
            given = {"wall": wall, "signature": last["signature"], "command": self._facts["command"]}
            self._add(
                "breakthrough", id=digest(wall, last["id"], size=6), **given, failed=failed, worked=worked
            )

    def _failed_yet_in_place(self) -> list[LogEvent]:
        """The failed attempts that this pass retires. Only files that changed are parsed."""
        retired: dict[str, LogEvent] = {}
        deadline = time.monotonic() + _SECONDS_TO_RETIRE
        root = self._recorder.project.root
        for file, seen in self._db.execute("SELECT file, stamp FROM examined").fetchall():
            now = "" if "\0" in file else str(stamp(f"{root}/{file}"))
            if now == seen or time.monotonic() > deadline:
                continue
            in_place = self._failed_in(file)
            if not in_place:
                self._examined.append((now, file, seen))
            for attempt in in_place:
                if covers(self._run.check, attempt["check"]) and self._tree.holds(fixes_of(attempt)):
                    retired[attempt["id"]] = attempt
        return list(retired.values())

    def _failed_in(self, file: str) -> list[LogEvent]:
        return [
            attempt
            for name in self._history.failed_places(file)
            if (place := self._tree.place(file, name))
            for attempt in self._history.failed_with(file, name, "core", place.core)
        ]


def _counts(run: LogEvent) -> Tally:
    return run["failures"], run["tests_run"]


def _is_progress(before: Tally, after: Tally) -> bool:
    """Fewer failures than before, and not because fewer tests ran."""
    (failed_before, ran_before), (failed, ran) = before, after
    if not failed_before or not failed or failed >= failed_before:
        return False
    return not ran_before or (ran is not None and ran - failed > ran_before - failed_before)
