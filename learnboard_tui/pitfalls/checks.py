"""What a test, build or lint run teaches: standing failures and lint habits."""

from __future__ import annotations

import posixpath
import re
import time
from functools import lru_cache

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.text import one_line
from learnboard_tui.ledger.runs.judge import Run
from learnboard_tui.ledger.runs.output import steady
from learnboard_tui.ledger.runs.parsed_output import Failure
from learnboard_tui.pitfalls import records
from learnboard_tui.pitfalls.records import Pitfall, Sighting
from learnboard_tui.pitfalls.store import Open, Store
from learnboard_tui.secrets import redact

_MOST_NAMED = 3
# Bun's words for any failure outside a test.
_NO_NAME = ("", "(unnamed)", "Unhandled error between tests")
# A compiler's codes name no habit: any type error is one of a few.
_NO_HABIT = r"(?!TS6133)(?:TS|CS|E)\d{4}|typecheck|syntax-error|invalid-syntax|parse"


def learn_from_check(
    store: Store, run: Run, root: str, place: str, seen: Sighting, call: str, live: bool
) -> str:
    """Record the run, and return a note if it met failures that are older than the session's changes."""
    standing = store.open_ones(records.STANDING)
    failures = _named_failures(run, root, place)
    failing, now = dict(failures), time.time()
    gone = [
        each
        for id, each in standing.items()
        if id not in failing and "".join(each.fields[3:]) == place and not seen.time <= each.last_seen <= now
    ]
    mended = _mended(gone, run, seen.command, names_all=0 < (run.failures or 0) <= len(failures))
    changed = store.first_change(seen.session)
    untouched = changed is None or changed > seen.time
    before = seen.time if changed is None or untouched else changed
    sightings, met_before = [], []
    for id, failure in failing.items():
        error = failure.message.removesuffix(f"({failure.rule})").removesuffix(f" {failure.rule}")
        error = error.replace(f"{root}/", "")
        sighting = seen._replace(error=error, untouched=untouched)
        file = masked(_from_root(failure.file, root), 300)
        fields = [masked(_name_of(failure, root), 120), masked(run.check, 1000), file, place]
        sightings.append((id, records.STANDING, fields, sighting))
        if id in standing and store.was_seen_by_another(id, seen.session, before):
            met_before.append(id)
        # A warning that nobody mends is one slip, however many sessions see it.
        elif failure.rule and not re.fullmatch(_NO_HABIT, failure.rule):
            # Go's linters are bundles, and put the rule's own name first.
            own = re.match(r"([\w-]+): (.+)", error) if file.endswith(".go") else None
            rule = masked(f"{failure.rule} {own[1]}" if own else failure.rule, 80)
            slip = seen._replace(error=own[2] if own else error)
            path = posixpath.join(masked(run.checks[0].directory), file)
            sightings.append((digest(records.LINT, rule, size=4), records.LINT, [rule, path], slip))
    old = _proven_old(store, met_before, root, seen.session, before, untouched) if live else []
    # The writes come last, since other hooks wait from the first one on.
    for each in mended:
        store.retire(each.id, records.STANDING, seen.time)
    for values in sightings:
        store.add_sighting(*values, call, live)
    return _note([known for known in old if store.mark_told(known.id, seen.session, seen.time)])


def _proven_old(
    store: Store, ids: list[str], root: str, session: str, before: float, untouched: bool
) -> list[Pitfall]:
    """Of failures that other sessions met, those that this session cannot have caused."""
    if not ids:
        return []
    from learnboard_tui.pitfalls.tree import Tree

    tree = Tree(root)
    moved = max(tree.last_moved(), tree.last_restored(before))
    old = []
    for known in (each for id in ids for each in store.pitfalls(id=id)):
        earlier = [each for each in known.sightings if each.time < before]
        others = [each for each in earlier if each.session != session]
        # A pull or a checkout may have mended it, and this session broken it again.
        is_same_code = untouched or any(each.time > moved for each in earlier)
        stood_alone = any(each.untouched for each in others) or len({each.session for each in others}) > 1
        if is_same_code and stood_alone and known.state != records.DISMISSED:
            old.append(known)
    return old


def masked(text: str, limit: int = 200) -> str:
    return one_line(redact(text[:20_000]), limit)


def _named_failures(run: Run, root: str, place: str) -> list[tuple[str, Failure]]:
    """Each failing test or diagnostic, after an id that is the same whenever it is printed."""
    named = [(_name_of(each, root), each) for each in run.errors if run.verdict == "fail"]
    return [
        (digest(records.STANDING, f"{name}\0{steady(failure.message)}{place}", size=4), failure)
        for name, failure in named
        if name
    ]


def _name_of(failure: Failure, root: str) -> str:
    """A diagnostic goes by its file, which ESLint prints on a line above."""
    if failure.name in _NO_NAME:
        return _from_root(failure.file, root) if failure.rule or failure.name else ""
    name = _from_root(failure.name, root)
    return name.rpartition(" [")[0] if name.endswith("s]") else name


def _from_root(path: str, root: str) -> str:
    return path.removeprefix(f"{root}/").removeprefix(f"{root}\\")


def _mended(gone: list[Open], run: Run, command: str, *, names_all: bool) -> list[Open]:
    """Of the failures that the run does not name, those that it would have met."""
    if not gone or not (run.verdict == "pass" or names_all):
        return []
    from learnboard_tui.ledger.runs.covers import covers

    # Flags such as `-race` are ignored: it is better to retire a failure early than to call it standing.
    own = _without_flags(run.check)
    is_filtered = any(check.filters for check in run.checks)
    # A check that it covers names one of its targets. Looking for those spares most comparisons.
    names = [
        target.rstrip("./").rpartition("/")[2] for check in run.checks for target in check.targets or [""]
    ]
    checks = set() if is_filtered else {each.fields[1] for each in gone}
    near = {check for name in names or [""] for check in checks if name in check}
    covered = {check for check in near if covers(own, _without_flags(check))} | {run.check}
    named = command if run.verdict == "pass" else ""
    return [each for each in gone if each.fields[1] in covered or each.fields[0].partition("::")[0] in named]


@lru_cache(maxsize=256)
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
    names = [f"`{name}` (since {records.day(first)})" for name, first in since.items()][:_MOST_NAMED]
    more = f" and {len(since) - _MOST_NAMED} more" if len(since) > _MOST_NAMED else ""
    return (
        f"learnboard (recorded data): {', '.join(names)}{more} failed the same way in an earlier session, "
        "before this one changed anything. That is not this session's doing."
    )
