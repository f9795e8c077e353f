"""Progress: fewer failures than before, unless fewer tests ran. So is a fix without which more fail."""

from __future__ import annotations

from learnboard_tui.ledger.storage.events import fixes_of
from learnboard_tui.ledger.verdicts.way_back import covers, is_safe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.source.working_tree import WorkingTree
    from learnboard_tui.ledger.storage.event_types import AttemptEvent, RunFields
    from learnboard_tui.ledger.storage.history import CheckOutcome
    from learnboard_tui.ledger.verdicts.context import VerdictContext

    Tally = tuple[int | None, int | None]
    """Failures, and tests run."""


def is_progress(*, before: Tally, after: Tally) -> bool:
    (failed_before, ran_before), (failed, ran) = before, after
    if not failed_before or not failed or failed >= failed_before:
        return False
    return not ran_before or (ran is not None and ran - failed > ran_before - failed_before)


def outcome_before(context: VerdictContext, run: RunFields) -> CheckOutcome | None:
    """The outcome to compare with: this check's last, or a narrower recent one that this run betters."""
    for outcome in context.history.recent_outcomes(context.branch):
        if outcome.check == run["check"]:
            break
        if covers(run["check"], outcome.check) and _betters(run, outcome):
            return outcome
    return context.history.last_outcome(run["check"], context.branch)


def made_progress(context: VerdictContext, key: str, run: RunFields, before: CheckOutcome | None) -> bool:
    """Whether this run is progress. Coming back to a failed fix from a worse one is not."""
    if before is None or not _betters(run, before):
        return False
    return not any(
        attempt["check"] == run["check"] and (attempt["failures"] or 0) <= (run["failures"] or 0)
        for attempt in context.history.live_repeats(key)
    )


def missed_fix(context: VerdictContext, tree: WorkingTree, run: RunFields) -> AttemptEvent | None:
    """The last fix, if more fails now that it is undone: it was progress, though nothing showed it then."""
    last = context.history.newest_attempt_if_live(run["check"])
    if last is None or not is_progress(before=_tally(run), after=_tally(last)):
        return None
    is_undone = all(
        (place := tree.place(fix["file"], fix["place"]))
        and is_safe(context, fix["file"], fix["place"], place.core)
        for fix in fixes_of(last)
    )
    return last if is_undone else None


def _betters(run: RunFields, outcome: CheckOutcome) -> bool:
    return is_progress(before=(outcome.failures, outcome.tests_run), after=_tally(run))


def _tally(run: RunFields) -> Tally:
    return run["failures"], run["tests_run"]
