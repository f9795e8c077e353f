"""What a test, build or lint run teaches: standing failures, lint habits and the commands that work."""

from __future__ import annotations

import re

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.text import one_line
from learnboard_tui.ledger.runs.output import steady
from learnboard_tui.ledger.runs.parsed_output import Failure
from learnboard_tui.ledger.runs.run import Run
from learnboard_tui.pitfalls import records
from learnboard_tui.pitfalls.records import Pitfall, Sighting
from learnboard_tui.pitfalls.store import Store
from learnboard_tui.secrets import redact

_MOST_NAMED = 3
# A compiler's codes name no habit: any type error is one of a few.
_NO_HABIT = r"(?!TS6133)(?:TS|CS|E)\d{4}|typecheck|syntax-error|invalid-syntax|parse"


def learn_from_check(store: Store, run: Run, root: str, seen: Sighting, call: str, live: bool) -> str:
    """Record the run, and return a note if it met failures that are older than the session's changes."""
    standing = {each.id: each for each in store.pitfalls(kind=records.STANDING, only_open=True)}
    failures = _named_failures(run, root)
    failing = dict(failures)
    gone = [each for each in standing.values() if each.id not in failing and each.last_seen < seen.time]
    mended = _mended(gone, run, seen.command, names_all=0 < (run.failures or 0) <= len(failures))
    changed = store.first_change(seen.session)
    untouched = changed is None or changed > seen.time
    before = seen.time if changed is None or untouched else changed
    sightings, old = [], []
    for id, failure in failing.items():
        known = standing.get(id)
        earlier = (
            [s for s in known.sightings if s.session != seen.session and s.time < before] if known else []
        )
        error = failure.message.removesuffix(f"({failure.rule})")
        sighting = Sighting(seen.session, seen.time, seen.command, error, "", untouched)
        fields = [masked(_name_of(failure, root), 120), masked(run.check, 1000)]
        sightings.append((id, records.STANDING, fields, sighting))
        # A warning that nobody mends is one slip, however many sessions see it.
        if failure.rule and not earlier and not re.fullmatch(_NO_HABIT, failure.rule):
            rule = masked(failure.rule, 80)
            sightings.append((digest(records.LINT, rule, size=4), records.LINT, [rule], sighting))
        if live and known and known.state != records.DISMISSED and records.stood_alone(earlier):
            old.append(known)
    # The writes come last, since other hooks wait from the first one on.
    for pitfall in mended:
        store.retire(pitfall.id, pitfall.kind, seen.time)
    for kind, command in _working_commands(run):
        store.add_pass(kind, command, seen.session, seen.time)
    for each in sightings:
        store.add_sighting(*each, call, live)
    return _note([known for known in old if store.mark_told(known.id, seen.session, seen.time)])


def masked(text: str, limit: int = 200) -> str:
    return one_line(redact(text[:20_000]), limit)


def _named_failures(run: Run, root: str) -> list[tuple[str, Failure]]:
    """Each failing test or diagnostic, after an id that is the same whenever it is printed."""
    found = []
    for failure in run.errors if run.verdict == "fail" else []:
        if failure.name.removeprefix(f"{root}/"):
            identity = f"{_name_of(failure, root)}\0{steady(failure.message)}"
            found.append((digest(records.STANDING, identity, size=4), failure))
    return found


def _name_of(failure: Failure, root: str) -> str:
    name = failure.name.removeprefix(f"{root}/")
    return name.rpartition(" [")[0] if name.endswith("s]") else name


def _working_commands(run: Run) -> list[tuple[str, str]]:
    """The kind and the typed words of each check that passed, as it is run from the root."""
    if run.verdict != "pass" or run.check.count("; ") + 1 != len(run.line_checks):
        return []
    found = []
    for step, check in run.line_checks.values():
        command = " ".join(step.spellings)
        # A part of the tests, or a line made for one moment, is no advice for the next session.
        if check.filters or "$" in command or "/tmp/" in command:
            continue
        if check.directory:
            command = f"cd {check.directory} && {command}"
        if one_line(command, 200) == command:
            found.append((check.kind, command))
    return found


def _mended(gone: list[Pitfall], run: Run, command: str, *, names_all: bool) -> list[Pitfall]:
    """Of the failures that the run does not name, those that it would have met."""
    if not gone or not (run.verdict == "pass" or names_all):
        return []
    from learnboard_tui.ledger.runs.covers import covers

    # Flags such as `-race` are ignored: it is better to retire a failure early than to call it standing.
    own = run.check if any(check.filters for check in run.checks) else _without_flags(run.check)
    checks = {each.fields[1] for each in gone}
    covered = {check for check in checks if own == check or covers(own, _without_flags(check))}
    return [
        each
        for each in gone
        if each.fields[1] in covered
        or (run.verdict == "pass" and each.fields[0].partition("::")[0] in command)
    ]


def _without_flags(check: str) -> str:
    words = check.replace("; ", " ; ").replace(")", " )").split(" ")
    kept = [word for word in words if not word.lstrip("'").startswith("-")]
    return " ".join(kept).replace(" ; ", "; ").replace(" )", ")")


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
