"""Walls, and the breakthroughs that end them."""

from __future__ import annotations

from learnboard_tui.codec import digest
from learnboard_tui.ledger.rules import messages
from learnboard_tui.ledger.storage.events import WALL_TRIES, fixes_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.rules.context import Remark, RuleContext
    from learnboard_tui.ledger.storage.event_types import RunFields
    from learnboard_tui.ledger.storage.events import NewEvent


def wall_reached(context: RuleContext, key: str, run: RunFields) -> Remark | None:
    """Three different fixes have ended in one error."""
    tries = len(context.history.keys_at_wall(run["wall"]) | {key})
    if not run["wall"] or tries < WALL_TRIES:
        return None
    event = context.event("wall", wall=run["wall"], signature=run["signature"], tries=tries)
    return event, messages.wall(tries, run["signature"])


def what_worked_before(context: RuleContext, run: RunFields) -> Remark | None:
    """Once a session, when an error that was once a wall comes again."""
    worked = context.history.fix_that_worked(run["wall"])
    if worked is None or context.history.was_told_of(worked["id"], context.session):
        return None
    event = context.hit_event("note", worked, fixes_of(worked), "this fixed the error before")
    return event, messages.fixed_before(worked, context.now)


def breakthroughs(
    context: RuleContext, run: RunFields, settled: list[str], worked: str, retired_keys: set[str]
) -> list[NewEvent]:
    """One for each wall that stood against the checks which this pass has settled."""
    standing = context.history.standing_by_wall(settled)
    walls = [(wall, tries) for wall, tries in standing.items() if wall and len(tries) >= WALL_TRIES]
    return [
        context.event(
            "breakthrough",
            id=digest(wall, last["id"], size=6),
            wall=wall,
            signature=last["signature"],
            command=run["command"],
            failed=[attempt for key, attempt in tries.items() if key not in retired_keys][:20][::-1],
            worked=worked,
        )
        for wall, tries in walls[:10]
        if (last := context.history.attempt(next(iter(tries.values()))))
    ]
