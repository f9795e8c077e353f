"""Code that may always come back, and edits that only go back."""

from __future__ import annotations

from learnboard_tui.ledger.storage.events import change_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.rules.context import RuleContext
    from learnboard_tui.ledger.storage.event_types import AttemptEvent

# Code that has stayed in place this long is where a new session starts from, whatever its verdict.
_SETTLED_SECONDS = 12 * 3600


def covers(wider: str, narrower: str) -> bool:
    """`runs.covers`, imported only when two checks differ."""
    if wider == narrower:
        return True
    from learnboard_tui.ledger.runs.covers import covers

    return covers(wider, narrower)


def is_safe(context: RuleContext, file: str, place: str, core: str, check: str = "") -> bool:
    """Whether this is code from before the attempts, or code that passed `check` or a wider one."""
    passed = context.history.checks_passed_by(file, place, core)
    return "" in passed or (bool(check) and any(covers(each, check) for each in passed))


def is_origin(context: RuleContext, file: str, place: str, core: str) -> bool:
    """Whether code that a session finds in a place is its starting point, and no failed fix."""
    if not context.history.has_failed(file, place, core):
        return True
    recent = context.history.latest_at(file, place)
    own = [attempt for attempt in recent if attempt["session"] == context.session]
    return not any(
        attempt["verdict"] == "fail"
        and change_at(attempt, file, place)["core"] == core
        and (attempt["session"] == context.session or context.now - attempt["ts"] < _SETTLED_SECONDS)
        for attempt in recent[:1] + own[:1]
    )


def is_worse(later: AttemptEvent, earlier: AttemptEvent) -> bool:
    """Whether `later` broke more than `earlier` did, so that backing out of it is right."""
    if later["key"] == earlier["key"]:
        return False
    if later["failures"] and earlier["failures"] and later["failures"] > earlier["failures"]:
        return later["kind"] == earlier["kind"] or earlier["kind"] == "test"
    if later["check"] != earlier["check"]:
        return later["regressed"] or (earlier["kind"] == "test" and later["kind"] != "test")
    # The same check, but it no longer gets as far.
    fewer_ran = (later["tests_run"] or 0) < (earlier["tests_run"] or 0)
    return fewer_ran or bool(earlier["failures"] and not later["failures"])
