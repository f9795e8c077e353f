"""The third condition of a denial: the edit is no way back. Also, which code may always come back."""

from __future__ import annotations

from learnboard_tui.ledger.source.in_place import only_removes, removed_lines
from learnboard_tui.ledger.source.working_tree import WorkingTree, committed_texts
from learnboard_tui.ledger.storage.events import change_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.storage.event_types import AttemptEvent, PlaceChange
    from learnboard_tui.ledger.verdicts.context import VerdictContext


def covers(wider: str, narrower: str) -> bool:
    """`runs.covers`, imported only when two checks differ."""
    if wider == narrower:
        return True
    from learnboard_tui.ledger.runs.covers import covers

    return covers(wider, narrower)


def is_safe(context: VerdictContext, file: str, place: str, core: str, check: str = "") -> bool:
    """Whether this is code from before the attempts, or code that passed `check` or a wider one."""
    passed = context.history.checks_passed_by(file, place, core)
    return "" in passed or (bool(check) and any(covers(each, check) for each in passed))


def is_origin(context: VerdictContext, file: str, place: str, core: str) -> bool:
    """Whether code that a session finds in a place is its starting point, and no failed fix."""
    if not context.history.has_failed(file, place, core):
        return True
    recent = context.history.latest_at(file, place)
    own = next((attempt for attempt in recent if attempt["session"] == context.session), None)
    return own is None or own["verdict"] != "fail" or change_at(own, file, place)["core"] != core


def takes_out_an_addition(before: WorkingTree, after: WorkingTree, attempt: AttemptEvent) -> bool:
    """Whether the edit only removes lines that came after the attempt: a workaround, or a debug print."""
    gone = [only_removes(before.text(file) or "", after.text(file) or "") for file in after.given]
    return all(gone) and removed_lines(attempt["diff"]).isdisjoint(set().union(*gone))


def returns_to_kept_code(context: VerdictContext, fixes: list[PlaceChange]) -> bool:
    """Whether these places would be as they are committed, or as the session found them."""
    project = context.project
    found = WorkingTree(project, {each.file: each.texts[0] for each in context.files.edited() if each.texts})
    if all(
        found.holds([fix]) and is_origin(context, fix["file"], fix["place"], fix["core"]) for fix in fixes
    ):
        return True
    files = [fix["file"] for fix in fixes]
    committed = committed_texts(project.root, files)
    return set(files) <= set(committed) and WorkingTree(project, {**committed}).holds(fixes)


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
