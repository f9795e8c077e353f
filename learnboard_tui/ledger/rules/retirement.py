"""A failed attempt is retired if it is in place when the same or a wider check passes."""

from __future__ import annotations

import time

from learnboard_tui.files import stamp
from learnboard_tui.ledger.rules.way_back import covers
from learnboard_tui.ledger.storage.events import fixes_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.rules.context import RuleContext
    from learnboard_tui.ledger.source.working_tree import WorkingTree
    from learnboard_tui.ledger.storage.event_types import AttemptEvent

    Examined = list[tuple[str, str, str]]

_MAX_SECONDS = 2.0


def retired_by_pass(
    context: RuleContext, tree: WorkingTree, check: str
) -> tuple[list[AttemptEvent], Examined]:
    """Also returns the files that hold no failed attempt, so that the next pass need not parse them."""
    retired: dict[str, AttemptEvent] = {}
    examined: Examined = []
    deadline = time.monotonic() + _MAX_SECONDS
    for file, seen in context.history.examined_files():
        now = "" if "\0" in file else str(stamp(f"{context.project.root}/{file}"))
        if now == seen or time.monotonic() > deadline:
            continue
        in_place = _failed_in(context, tree, file)
        if not in_place:
            examined.append((file, seen, now))
        for attempt in in_place:
            if covers(check, attempt["check"]) and tree.holds(fixes_of(attempt)):
                retired[attempt["id"]] = attempt
    return list(retired.values()), examined


def _failed_in(context: RuleContext, tree: WorkingTree, file: str) -> list[AttemptEvent]:
    return [
        attempt
        for name in context.history.failed_places(file)
        if (place := tree.place(file, name))
        for attempt in context.history.failed_with(file, name, "core", place.core)
    ]
