"""The strip under every tab: what the ledger and the rules last did, and what the agent is doing now."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from rich.text import Text

from learnboard_tui.ui.host import Host
from learnboard_tui.ui.text.prose import plain
from learnboard_tui.ui.text.times import time_or_age
from learnboard_tui.ui.widgets.drawing import fitted
from learnboard_tui.ui.widgets.line import clickable

if TYPE_CHECKING:
    from learnboard_tui.ledger.views.tail import TailLine
    from learnboard_tui.rules.firings import Firing
    from learnboard_tui.ui.state.history_state import HistoryState

_EVENT_MARKS = {"good": ("✓", "good"), "bad": ("✗", "bad"), "alert": ("■", "warn"), "plain": ("·", "muted")}
_FIRED = {"denied": "a rule denied", "reminded": "a rule reminded at", "went-ahead": "went ahead with"}
_BAR = 24
_BUSY_SECONDS = 600
LEARNING = "Looking for pitfalls in past sessions…"


def strip_lines(board: Host, height: int, width: int) -> list[Text]:
    """The strip's lines, at least one. What goes on now comes last, so that the lowest strip shows it."""
    memories = board.memories
    lines = past_lines(list(memories.events), memories.firings, height)
    lines += filter(None, (_latest_step(board, width), _progress_line(memories.history, width), _ask(board)))
    if lines:
        return lines[-height:]
    if not board.root:
        return [Text("You are outside any project. A tab opens the one that is selected.", "muted")]
    if not memories.has_read("ledger", "rules", "sessions"):
        return [Text()]
    return [Text("No session is running here.", "muted")]


def is_busy(board: Host) -> bool:
    """Whether the strip has more to show than its one line: the hook has just judged or denied something."""
    memories = board.memories
    times = [each.time for each in list(memories.events)[-1:]] + [each.time for each in memories.firings[:1]]
    return any(time.time() - each < _BUSY_SECONDS for each in times)


def past_lines(events: list[TailLine], firings: list[Firing], count: int) -> list[Text]:
    """The latest of the ledger's events and the rules' firings, oldest first."""
    past = [
        *((event.time, _event_line(event)) for event in events[-count:]),
        *((firing.time, _firing_line(firing)) for firing in firings[:count]),
    ]
    return [line for _, line in sorted(past, key=lambda each: each[0])][-count:]


def _ask(board: Host) -> Text | None:
    """The agent that has waited longest, in any project."""
    if not (asks := board.app.asks):
        return None
    from learnboard_tui.basics.registry import name_of

    who = plain(f"? {asks[0].client} asks in {name_of(asks[0].root)}:", "warn")
    return clickable(Text.assemble(who, " ", plain(asks[0].question)), "projects")


def _latest_step(board: Host, width: int) -> Text | None:
    if (latest := board.memories.history.latest) is None or not latest[0].running:
        return None
    from learnboard_tui.ui.text.step_text import result, step_line

    session, step = latest
    lead = Text(f"● {session.client:<6} ", "heading")
    what, end = step_line(step, session.cwd), result(step)
    room = min(what.cell_len, width - lead.cell_len - end.cell_len - 2)
    return clickable(Text.assemble(lead, fitted(what, room), "  ", end), "live")


def _progress_line(history: HistoryState, width: int) -> Text | None:
    if (share := history.progress) is None:
        return clickable(Text(LEARNING, "muted"), "pitfalls") if history.learning else None
    lead, figure = "Reading past sessions ", f" {share:.0%}"
    size = min(_BAR, max(width - len(lead) - len(" 100%"), 0))
    done = round(share * size)
    bar = Text.assemble(("━" * done, "primary"), ("─" * (size - done), "faint"))
    return clickable(Text.assemble((lead, "muted"), bar, figure), "sessions")


def _event_line(event: TailLine) -> Text:
    line = _line(event.time, event.tone, event.summary)
    return clickable(line, "denial" if event.kind in ("deny", "warn") else "ledger")


def _firing_line(firing: Firing) -> Text:
    summary = f"{_FIRED.get(firing.outcome, firing.outcome)} {firing.subject}"
    return clickable(_line(firing.time, "alert" if firing.outcome == "denied" else "plain", summary), "rules")


def _line(moment: float, look: str, summary: str) -> Text:
    mark, tone = _EVENT_MARKS[look]
    text = plain(summary, {"alert": "warn", "plain": "muted"}.get(look, ""))
    return Text.assemble((f"{time_or_age(moment):>8} ", "muted"), (f"{mark} ", tone), text)
