"""What a finished check means: a verdict on the trial, retirements, walls and breakthroughs."""

from __future__ import annotations

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.text import one_line
from learnboard_tui.ledger.source import tracked_files
from learnboard_tui.ledger.source.working_tree import WorkingTree
from learnboard_tui.ledger.storage.events import fixes_of
from learnboard_tui.ledger.verdicts import progress, walls
from learnboard_tui.ledger.verdicts.blame import FailedRun
from learnboard_tui.ledger.verdicts.retirement import retired_by_pass
from learnboard_tui.ledger.verdicts.trial import Trial
from learnboard_tui.ledger.verdicts.way_back import covers
from learnboard_tui.secrets import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.runs.judge import Run
    from learnboard_tui.ledger.storage.event_types import AttemptEvent, RunFields
    from learnboard_tui.ledger.storage.events import NewEvent
    from learnboard_tui.ledger.verdicts.context import Remark, VerdictContext
    from learnboard_tui.ledger.verdicts.retirement import Examined


class CheckResult:
    """The verdicts that a check led to. Nothing of it is written yet."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.events: list[NewEvent] = []
        self.told: list[str] = []
        self.examined: Examined = []

    def add_remark(self, remark: Remark | None) -> None:
        if remark:
            self.events.append(remark[0])
            self.told.append(remark[1])


class FinishedCheck:
    """A run with a verdict, and what else is needed to judge the trial."""

    def __init__(self, command: str, run: Run, output: str, *, undisturbed: bool, script: str = "") -> None:
        self.command = command
        self.run = run
        self.output = output
        self.undisturbed = undisturbed
        """False if the session's files changed while it ran. It is then counted, and judges no code."""
        self.script = script
        """The absolute path of a repro script."""


def judge_check(context: VerdictContext, check: FinishedCheck) -> CheckResult:
    fields, tree = _fields_of(check), WorkingTree(context.project)
    result = CheckResult(Trial(context, tree, check.run if check.undisturbed else None, fields["check"]))
    if result.trial.origins:
        result.events.append(context.event("safe", states=result.trial.origins))
    if check.undisturbed and result.trial.fresh:
        _adopt_retry(context, tree, result.trial)
    if check.run.verdict == "fail":
        _judge_failure(context, tree, check, fields, result)
    elif check.undisturbed:
        _judge_pass(context, tree, check, fields, result)
    else:
        result.events.append(context.event("check", verdict="pass", **fields))
    return result


def should_record_failure(context: VerdictContext, earlier: AttemptEvent | None, run: RunFields) -> bool:
    """Whether this failure adds to what earlier checks said about the same trial."""
    if earlier is None:
        return True
    if earlier["verdict"] == "pass":
        return not covers(earlier["check"], run["check"])
    if earlier["verdict"] == "progress":
        return earlier["kind"] != run["kind"]
    # A test's error says more than a linter's.
    is_live = context.history.times_failed(earlier["key"]) > 0
    return is_live and earlier["kind"] == "lint" and run["kind"] != "lint"


def should_record_pass(earlier: AttemptEvent | None, run: RunFields) -> bool:
    """Whether this pass adds to what earlier checks said about the same trial."""
    if earlier is None:
        return True
    if earlier["verdict"] == "pass":  # A passing test says more than a passing build or linter.
        return run["kind"] == "test" and earlier["kind"] != "test"
    return earlier["verdict"] == "progress" and covers(run["check"], earlier["check"])


def _judge_failure(
    context: VerdictContext, tree: WorkingTree, check: FinishedCheck, run: RunFields, result: CheckResult
) -> None:
    trial, events = result.trial, result.events
    files = list(dict.fromkeys(fix["file"] for fix in trial.fixes))
    failure = FailedRun(context.project, check.run, check.output, files, check.script)
    run["wall"] = failure.wall
    events.append(context.event("check", verdict="fail", **run, **_on_trial(check, trial)))
    result.add_remark(walls.what_worked_before(context, run))
    if not trial.fixes:
        if missed := progress.missed_fix(context, tree, run):
            events += [{**missed, "verdict": "progress"}, context.safe_event(fixes_of(missed), run["check"])]
        return
    earlier = context.history.attempt(trial.id)
    if not should_record_failure(context, earlier, run):
        return
    before = progress.outcome_before(context, run)
    if progress.made_progress(context, trial.key, run, before):
        if earlier is None or earlier["verdict"] != "fail":
            events.append(_attempt_event(context, trial, "progress", run))
            events.append(context.safe_event(trial.fixes, run["check"]))
    elif failure.is_answered_for_by(
        tree, trial.fixes, was_there=before is not None and before.wall == run["wall"]
    ):
        from learnboard_tui.ledger.source import surroundings

        script = "" if tracked_files.relative(context.project, check.script or ".git") else check.script
        central = [*files, *failure.files, *(change["file"] for change in trial.changes)]
        is_recent = before is not None and before.session == context.session
        given = {
            "regressed": (before is not None and before.verdict == "pass") or None,
            "had_effect": (before is not None and is_recent and before.result != run["error"]) or None,
            "tests": failure.tests,
            "error_files": failure.files,
            **surroundings.record(context.project, tree, central, script),
        }
        is_unmoved = before is not None and before.result == run["error"]
        if (
            is_unmoved
            and not failure.is_tied_to(trial.fixes)
            and walls.is_other_work(context, trial.fixes, run)
        ):
            run = {**run, "wall": ""}
        events.append(_attempt_event(context, trial, "fail", run, **given))
        result.add_remark(walls.wall_reached(context, tree, trial.key, run))


def _judge_pass(
    context: VerdictContext, tree: WorkingTree, check: FinishedCheck, run: RunFields, result: CheckResult
) -> None:
    trial, events, worked = result.trial, result.events, ""
    settled = [each for each in context.history.standing_checks() if covers(run["check"], each)]
    events.append(context.event("check", verdict="pass", **run, settles=settled, **_on_trial(check, trial)))
    if trial.fixes:
        earlier = context.history.attempt(trial.id)
        events.append(context.safe_event(trial.fixes, run["check"]))
        if should_record_pass(earlier, run):
            events.append(_attempt_event(context, trial, "pass", run))
        if earlier is None or earlier["verdict"] != "fail":
            worked = trial.id
    retired, result.examined = retired_by_pass(context, tree, run["check"], check.run.checks)
    if retired:
        ids = [attempt["id"] for attempt in retired]
        events.append(context.event("retire", attempts=ids, reason="passed", command=run["command"]))
        events.append(context.safe_event([fix for each in retired for fix in fixes_of(each)], run["check"]))
    events += walls.breakthroughs(
        context, tree, run, settled, worked, {attempt["key"] for attempt in retired}
    )


def _adopt_retry(context: VerdictContext, tree: WorkingTree, trial: Trial) -> None:
    """Undoing a failed fix and applying it again changes nothing, but is a second try."""
    retried = context.history.live_attempt(context.files.take_retry())
    if retried and not trial.fixes and tree.holds(retried["changes"]):
        trial.changes, trial.diff = retried["changes"], retried["diff"]


def _attempt_event(
    context: VerdictContext, trial: Trial, verdict: str, run: RunFields, **more: object
) -> NewEvent:
    return context.event(
        "attempt",
        id=trial.id,
        verdict=verdict,
        **run,
        key=trial.key,
        changes=trial.changes,
        diff=trial.diff,
        **more,
    )


def _on_trial(check: FinishedCheck, trial: Trial) -> dict[str, object]:
    return {"trial": trial.id} if trial.fixes else {"bare": check.undisturbed or None}


def _fields_of(check: FinishedCheck) -> RunFields:
    command, run = check.command, check.run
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
