"""What a finished check means: a verdict on the trial, retirements, walls and breakthroughs."""

from __future__ import annotations

import re

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.text import one_line
from learnboard_tui.ledger.source import tracked_files
from learnboard_tui.ledger.source.in_place import is_in_place
from learnboard_tui.ledger.source.working_tree import WorkingTree
from learnboard_tui.ledger.storage.events import WALL_TRIES, fixes_of
from learnboard_tui.ledger.verdicts import messages
from learnboard_tui.ledger.verdicts.blame import FailedRun
from learnboard_tui.ledger.verdicts.context import vouches_for
from learnboard_tui.ledger.verdicts.trial import Trial
from learnboard_tui.secrets import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.runs.judge import Run
    from learnboard_tui.ledger.storage.event_types import AttemptEvent, PlaceChange, RunFields
    from learnboard_tui.ledger.storage.events import NewEvent
    from learnboard_tui.ledger.storage.history import CheckOutcome
    from learnboard_tui.ledger.verdicts.context import Remark, VerdictContext
    from learnboard_tui.ledger.verdicts.retirement import Examined

    Tally = tuple[int | None, int | None]
    """Failures, and tests run."""

_COMPARED_AT_A_WALL = 20


class FinishedCheck:
    """A run with a verdict, and what follows from it. It writes nothing: the caller logs its `events`."""

    def __init__(
        self, context: VerdictContext, command: str, run: Run, output: str, *, undisturbed: bool, script: str
    ) -> None:
        """It judges code only if that lay `undisturbed` while it ran. `script` is the path of a repro."""
        self._context, self._history, self._tree = context, context.history, WorkingTree(context.project)
        self._run, self._fields, self._undisturbed = run, _fields_of(command, run), undisturbed
        self.trial = Trial(context, self._tree, run if undisturbed else None, self._fields["check"])
        self.events: list[NewEvent] = []
        self.told: list[str] = []
        self.examined: Examined = []
        if self.trial.origins:
            self.events.append(context.event("safe", states=self.trial.origins))
        if self.trial.fresh:
            self._adopt_retry()
        if run.verdict == "fail":
            self._judge_failure(output, script)
        elif undisturbed:
            self._judge_pass()
        else:
            self.events.append(context.event("check", verdict="pass", **self._fields))

    def _adopt_retry(self) -> None:
        """Undoing a failed fix and applying it again changes nothing, but is a second try."""
        retried = self._history.live_attempt(self._context.files.take_retry())
        if retried and not self.trial.fixes and self._tree.holds(retried["changes"]):
            self.trial.changes, self.trial.diff = retried["changes"], retried["diff"]

    def _judge_failure(self, output: str, script: str) -> None:
        context, trial, run = self._context, self.trial, self._fields
        files = list(dict.fromkeys(fix["file"] for fix in trial.fixes))
        failure = FailedRun(context.project, self._run, output, files, script)
        run["wall"] = failure.wall
        self._add_check()
        self._add_remark(_what_worked_before(context, run))
        if not trial.fixes:
            if missed := _missed_fix(context, self._tree, run):
                self.events.append({**missed, "verdict": "progress"})
                self._add_safe(fixes_of(missed))
            return
        earlier = self._history.attempt(trial.id)
        if not _should_record_failure(context, earlier, run):
            return
        before = _outcome_before(context, run)
        was_there = before is not None and before.wall == run["wall"]
        if _made_progress(context, trial.key, run, before):
            if earlier is None or earlier["verdict"] != "fail":
                self._add_attempt("progress")
                self._add_safe(trial.fixes)
        elif failure.is_answered_for_by(self._tree, trial.fixes, was_there=was_there):
            self._add_failed_attempt(failure, before, files, script)

    def _add_failed_attempt(
        self, failure: FailedRun, before: CheckOutcome | None, files: list[str], script: str
    ) -> None:
        from learnboard_tui.ledger.source import surroundings

        context, trial, run = self._context, self.trial, self._fields
        if script and tracked_files.relative(context.project, script):
            script = ""  # One inside the project is among its files.
        central = [*files, *failure.files, *(change["file"] for change in trial.changes)]
        is_unmoved = before is not None and before.result == run["error"]
        is_recent = before is not None and before.session == context.session
        may_be_other_work = is_unmoved and not failure.is_tied_to(trial.fixes)
        if may_be_other_work and _is_other_work(context, trial.fixes, run):
            run["wall"] = ""
        self._add_attempt(
            "fail",
            regressed=(before is not None and before.verdict == "pass") or None,
            had_effect=(is_recent and not is_unmoved) or None,
            tests=failure.tests,
            error_files=failure.files,
            **surroundings.record(context.project, self._tree, central, script),
        )
        self._add_remark(_wall_reached(context, self._tree, trial.key, run))

    def _judge_pass(self) -> None:
        from learnboard_tui.ledger.verdicts.retirement import retired_by_pass

        context, trial, run, worked = self._context, self.trial, self._fields, ""
        settled = [each for each in self._history.standing_checks() if vouches_for(run["check"], each)]
        self._add_check(settles=settled)
        if trial.fixes:
            earlier = self._history.attempt(trial.id)
            self._add_safe(trial.fixes)
            if _should_record_pass(earlier, run):
                self._add_attempt("pass")
            if earlier is None or earlier["verdict"] != "fail":
                worked = trial.id
        retired, self.examined = retired_by_pass(context, self._tree, run["check"], self._run.checks)
        if retired:
            ids = [attempt["id"] for attempt in retired]
            self.events.append(context.event("retire", attempts=ids, reason="passed", command=run["command"]))
            self._add_safe([fix for each in retired for fix in fixes_of(each)])
        retired_keys = {attempt["key"] for attempt in retired}
        self.events += _breakthroughs(context, self._tree, run, settled, worked, retired_keys)

    def _add_check(self, **more: object) -> None:
        judged = {"trial": self.trial.id} if self.trial.fixes else {"bare": self._undisturbed or None}
        fields = {"verdict": self._run.verdict, **self._fields, **more, **judged}
        self.events.append(self._context.event("check", **fields))

    def _add_attempt(self, verdict: str, **more: object) -> None:
        trial = self.trial
        fields = {**self._fields, "key": trial.key, "changes": trial.changes, "diff": trial.diff, **more}
        self.events.append(self._context.event("attempt", id=trial.id, verdict=verdict, **fields))

    def _add_safe(self, fixes: list[PlaceChange]) -> None:
        """This code may come back, as far as this check goes."""
        check = self._fields["check"]
        states = [
            {"file": fix["file"], "place": fix["place"], "core": fix["core"], "check": check} for fix in fixes
        ]
        self.events.append(self._context.event("safe", states=states))

    def _add_remark(self, remark: Remark | None) -> None:
        if remark:
            self.events.append(remark[0])
            self.told.append(remark[1])


def _should_record_failure(context: VerdictContext, earlier: AttemptEvent | None, run: RunFields) -> bool:
    """Whether this failure adds to what earlier checks said about the same trial."""
    if earlier is None:
        return True
    if earlier["verdict"] == "pass":
        return not vouches_for(earlier["check"], run["check"])
    if earlier["verdict"] == "progress":
        return earlier["kind"] != run["kind"]
    # A test's error says more than a linter's.
    is_live = context.history.times_failed(earlier["key"]) > 0
    return is_live and earlier["kind"] == "lint" and run["kind"] != "lint"


def _should_record_pass(earlier: AttemptEvent | None, run: RunFields) -> bool:
    """Whether this pass adds to what earlier checks said about the same trial."""
    if earlier is None:
        return True
    if earlier["verdict"] == "pass":  # A passing test says more than a passing build or linter.
        return run["kind"] == "test" and earlier["kind"] != "test"
    return earlier["verdict"] == "progress" and vouches_for(run["check"], earlier["check"])


def _fields_of(command: str, run: Run) -> RunFields:
    return {
        "command": one_line(redact(command[:8192]), 300),
        "signature": one_line(redact(run.signature), 300),
        "check": redact(run.check)[:2000],
        "toolchain": run.toolchain,
        "kind": run.kind,
        "wall": run.wall,
        "error": run.wall or (run.signature and digest(run.signature)),
        "failures": run.failures,
        "tests_run": run.tests_run,
    }


def _is_progress(*, before: Tally, after: Tally) -> bool:
    """Whether fewer fail than before, and not because fewer tests ran."""
    (failed_before, ran_before), (failed, ran) = before, after
    if not failed_before or not failed or failed >= failed_before:
        return False
    return not ran_before or (ran is not None and ran - failed > ran_before - failed_before)


def _outcome_before(context: VerdictContext, run: RunFields) -> CheckOutcome | None:
    """The outcome to compare with: this check's last, or a narrower recent one that this run betters."""
    for outcome in context.history.recent_outcomes(context.branch):
        if outcome.check == run["check"]:
            break
        if vouches_for(run["check"], outcome.check) and _betters(run, outcome):
            return outcome
    return context.history.last_outcome(run["check"], context.branch)


def _made_progress(context: VerdictContext, key: str, run: RunFields, before: CheckOutcome | None) -> bool:
    """Whether this run is progress. Coming back to a failed fix from a worse one is not."""
    if before is None or not _betters(run, before):
        return False
    return not any(
        attempt["check"] == run["check"] and (attempt["failures"] or 0) <= (run["failures"] or 0)
        for attempt in context.history.live_repeats(key)
    )


def _missed_fix(context: VerdictContext, tree: WorkingTree, run: RunFields) -> AttemptEvent | None:
    """The last fix, if more fails now that it is undone: it was progress, though nothing showed it then."""
    last = context.history.newest_attempt_if_live(run["check"])
    if last is None or not _is_progress(before=_tally(run), after=_tally(last)):
        return None
    is_undone = all(
        (place := tree.place(fix["file"], fix["place"]))
        and context.is_safe(fix["file"], fix["place"], place.core)
        for fix in fixes_of(last)
    )
    return last if is_undone else None


def _betters(run: RunFields, outcome: CheckOutcome) -> bool:
    return _is_progress(before=(outcome.failures, outcome.tests_run), after=_tally(run))


def _tally(run: RunFields) -> Tally:
    return run["failures"], run["tests_run"]


def _wall_reached(context: VerdictContext, tree: WorkingTree, key: str, run: RunFields) -> Remark | None:
    """Three different fixes have left the same tests failing. It is told again at every third."""
    earlier = context.history.keys_at_wall(run["wall"])
    tries = len(earlier | {key})
    if not run["wall"] or key in earlier or tries % WALL_TRIES or _is_moving_on(context, tree, run):
        return None
    event = context.event("wall", wall=run["wall"], signature=run["signature"], tries=tries)
    return event, messages.wall(tries, run["signature"])


def _is_other_work(context: VerdictContext, fixes: list[PlaceChange], run: RunFields) -> bool:
    """Whether the error is older than all the edits beside it, and these lie apart from the others."""
    at_wall = context.history.standing_at_wall(run["wall"], _COMPARED_AT_A_WALL)
    if not at_wall or not context.history.failed_alike_before(at_wall[-1]):
        return False
    apart = [
        each
        for each in context.history.standing_at_wall("", _COMPARED_AT_A_WALL)
        if each["error"] == run["error"]
    ]
    tried = {(fix["file"], fix["place"]) for attempt in (*at_wall, *apart) for fix in fixes_of(attempt)}
    return tried.isdisjoint((fix["file"], fix["place"]) for fix in fixes)


def _is_moving_on(context: VerdictContext, tree: WorkingTree, run: RunFields) -> bool:
    """Whether each of the last fixes was built upon and changed the error, which is work step by step."""
    last = context.history.standing_at_wall(run["wall"], WALL_TRIES - 1)
    errors = {run["error"], *(attempt["error"] for attempt in last)}
    return len(errors) == WALL_TRIES and all(is_in_place(attempt["diff"], tree.text) for attempt in last)


def _what_worked_before(context: VerdictContext, run: RunFields) -> Remark | None:
    """Once a session, when an error that was once a wall comes again."""
    earlier = context.history.breakthrough_at(run["wall"], run["error"])
    if earlier is None or _without_values(earlier["signature"]) != _without_values(run["signature"]):
        return None
    worked = context.history.attempt(earlier["worked"])
    if worked is None or context.history.was_told_of(worked["id"], context.session):
        return None
    event = context.hit_event("note", worked, fixes_of(worked), "this fixed the error before")
    return event, messages.fixed_before(worked, context.now)


def _breakthroughs(
    context: VerdictContext,
    tree: WorkingTree,
    run: RunFields,
    settled: list[str],
    worked: str,
    retired_keys: set[str],
) -> list[NewEvent]:
    """One for each wall that stood against the checks which this pass has settled."""
    history, events = context.history, []
    standing = history.standing_by_wall(settled)
    walls = [(wall, tries) for wall, tries in standing.items() if wall and len(tries) >= WALL_TRIES]
    for wall, tries in walls[:10]:
        attempts = [attempt for id in list(tries.values())[:20] if (attempt := history.attempt(id))]
        # What is still there when the check passes was part of the way, and did not fail to help.
        given_up = [
            attempt["id"]
            for attempt in attempts
            if attempt["key"] not in retired_keys and not is_in_place(attempt["diff"], tree.text)
        ]
        if not given_up and len({attempt["error"] for attempt in attempts}) > 1:
            continue
        last = attempts[0]
        # The fix may have passed a narrower check first.
        fix = worked or history.first_pass_after(last)
        given = {"wall": wall, "signature": last["signature"], "command": run["command"]}
        found = {"failed": given_up[::-1], "worked": fix, "setup": history.setup_since(last["ts"])}
        events.append(context.event("breakthrough", id=digest(wall, last["id"], size=6), **given, **found))
    return events


def _without_values(signature: str) -> str:
    return re.sub(r"""-?\d[\d.]*|'[^']*'|"[^"]*\"""", "", signature)
