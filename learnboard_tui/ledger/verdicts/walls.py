"""Walls, and the breakthroughs that end them."""

from __future__ import annotations

import re

from learnboard_tui.basics.codec import digest
from learnboard_tui.ledger.source.in_place import is_in_place
from learnboard_tui.ledger.storage.events import WALL_TRIES, fixes_of
from learnboard_tui.ledger.verdicts import messages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.source.working_tree import WorkingTree
    from learnboard_tui.ledger.storage.event_types import PlaceChange, RunFields
    from learnboard_tui.ledger.storage.events import NewEvent
    from learnboard_tui.ledger.verdicts.context import Remark, VerdictContext

_COMPARED = 20


def wall_reached(context: VerdictContext, tree: WorkingTree, key: str, run: RunFields) -> Remark | None:
    """Three different fixes have left the same tests failing. It is told again at every third."""
    earlier = context.history.keys_at_wall(run["wall"])
    tries = len(earlier | {key})
    if not run["wall"] or key in earlier or tries % WALL_TRIES or _is_moving_on(context, tree, run):
        return None
    event = context.event("wall", wall=run["wall"], signature=run["signature"], tries=tries)
    return event, messages.wall(tries, run["signature"])


def is_other_work(context: VerdictContext, fixes: list[PlaceChange], run: RunFields) -> bool:
    """Whether the error is older than all the edits beside it, and these lie apart from the others."""
    at_wall = context.history.standing_at_wall(run["wall"], _COMPARED)
    if not at_wall or not context.history.failed_alike_before(at_wall[-1]):
        return False
    apart = [
        each for each in context.history.standing_at_wall("", _COMPARED) if each["error"] == run["error"]
    ]
    tried = {(fix["file"], fix["place"]) for attempt in (*at_wall, *apart) for fix in fixes_of(attempt)}
    return tried.isdisjoint((fix["file"], fix["place"]) for fix in fixes)


def _is_moving_on(context: VerdictContext, tree: WorkingTree, run: RunFields) -> bool:
    """Whether each of the last fixes was built upon and changed the error, which is work step by step."""
    last = context.history.standing_at_wall(run["wall"], WALL_TRIES - 1)
    errors = {run["error"], *(attempt["error"] for attempt in last)}
    return len(errors) == WALL_TRIES and all(is_in_place(attempt["diff"], tree.text) for attempt in last)


def what_worked_before(context: VerdictContext, run: RunFields) -> Remark | None:
    """Once a session, when an error that was once a wall comes again."""
    earlier = context.history.breakthrough_at(run["wall"], run["error"])
    if earlier is None or _without_values(earlier["signature"]) != _without_values(run["signature"]):
        return None
    worked = context.history.attempt(earlier["worked"])
    if worked is None or context.history.was_told_of(worked["id"], context.session):
        return None
    event = context.hit_event("note", worked, fixes_of(worked), "this fixed the error before")
    return event, messages.fixed_before(worked, context.now)


def breakthroughs(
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
