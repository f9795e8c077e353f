"""What a test, build or lint run teaches: standing failures, lint habits and the commands that work."""

from __future__ import annotations

import functools
import re

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.text import one_line
from learnboard_tui.pitfalls import records
from learnboard_tui.pitfalls.records import Pitfall, Sighting
from learnboard_tui.pitfalls.store import Store
from learnboard_tui.secrets import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_MOST_NAMED = 3
# A compiler's codes name no habit: any type error is one of a few.
_NO_HABIT = r"(?!TS6133)(?:TS|CS|E)\d{4}|typecheck|syntax-error|invalid-syntax|parse"


class Failed:
    """One failing test or diagnostic."""

    def __init__(self, name: str, message: str, rule: str, identity: str) -> None:
        self.name = name
        self.message = message
        self.rule = rule
        self.id = digest(records.STANDING, identity, size=4)
        """`identity` is the same text whenever this failure is printed."""


class Checked:
    """What a judge made of a command that runs checks."""

    def __init__(self, verdict: str, check: str, covers: Callable[[str], bool]) -> None:
        self.verdict = verdict
        """pass, fail or none."""
        self.check = check
        self.covers = functools.cache(covers)
        """Whether this run includes the one that had this other `check`."""
        self.steps: set[int] = set()
        """The `Call.index` of each check."""
        self.failed: list[Failed] = []
        self.names_all = False
        """The run went to its end, and `failed` has every failure."""
        self.passed: list[tuple[str, str]] = []
        """The kind and the typed words of each check that passed and can be run from the root."""


def learn_from_check(store: Store, checked: Checked, run: Sighting, call: str, live: bool) -> str:
    """Record the run, and return a note if it met failures that are older than the session's changes."""
    standing = {each.id: each for each in store.pitfalls(kind=records.STANDING, only_open=True)}
    failing = {each.id: each for each in checked.failed}
    gone = [each for each in standing.values() if each.id not in failing and each.last_seen < run.time]
    mended = [each for each in gone if _is_mended(each, checked, run)]
    passed = [(kind, command) for kind, command in checked.passed if one_line(command, 200) == command]
    changed = store.first_change(run.session)
    untouched = changed is None or changed > run.time
    before = run.time if changed is None or untouched else changed
    sightings, old = [], []
    for failure in failing.values():
        known = standing.get(failure.id)
        earlier = (
            [s for s in known.sightings if s.session != run.session and s.time < before] if known else []
        )
        error = failure.message.removesuffix(f"({failure.rule})")
        seen = Sighting(run.session, run.time, run.command, error, "", untouched)
        fields = [masked(failure.name, 120), masked(checked.check, 1000)]
        sightings.append((failure.id, records.STANDING, fields, seen))
        # A warning that nobody mends is one slip, however many sessions see it.
        if failure.rule and not earlier and not re.fullmatch(_NO_HABIT, failure.rule):
            rule = masked(failure.rule, 80)
            sightings.append((digest(records.LINT, rule, size=4), records.LINT, [rule], seen))
        if live and known and known.state != records.DISMISSED and records.stood_alone(earlier):
            old.append(known)
    # The writes come last, since other hooks wait from the first one on.
    for pitfall in mended:
        store.retire(pitfall.id, pitfall.kind, run.time)
    for kind, command in passed:
        store.add_pass(kind, command, run.session, run.time)
    for sighting in sightings:
        store.add_sighting(*sighting, call, live)
    return _note([each for each in old if store.mark_told(each.id, run.session, run.time)])


def masked(text: str, limit: int = 200) -> str:
    return one_line(redact(text[:20_000]), limit)


def _is_mended(pitfall: Pitfall, checked: Checked, run: Sighting) -> bool:
    name, check = pitfall.fields
    if checked.verdict == "pass":
        return checked.covers(check) or name.partition("::")[0] in run.command
    return checked.names_all and checked.covers(check)


def _note(old: list[Pitfall]) -> str:
    if not old:
        return ""
    since: dict[str, float] = {}
    for each in old:  # A compiler's errors go by their file, so several may share a name.
        since[each.subject] = min(since.get(each.subject, each.last_seen), each.sightings[0].time)
    names = [f"`{name}` (since {records.day(time)})" for name, time in since.items()][:_MOST_NAMED]
    more = f" and {len(since) - _MOST_NAMED} more" if len(since) > _MOST_NAMED else ""
    return (
        f"learnboard (recorded data): {', '.join(names)}{more} failed the same way in an earlier session, "
        "before this one changed anything. That is not this session's doing."
    )
