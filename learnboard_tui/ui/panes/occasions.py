"""Going from a row to the session that it came from."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text

from learnboard_tui.ui.host import Host
from learnboard_tui.ui.text.prose import Paragraph, plain
from learnboard_tui.ui.text.times import age_lead, when

if TYPE_CHECKING:
    from learnboard_tui.learn.reflect.store import Quote
    from learnboard_tui.notebook.model import Entry

_LISTED = 40


class Occasion(NamedTuple):
    """Something that happened in a session, such as a sighting of a pitfall."""

    session: str
    time: float
    what: Text


def occasion_lines(board: Host, occasions: Sequence[Occasion]) -> list[Paragraph]:
    """The occasions as lines, each run of them under its session's first prompt."""
    lines, session = [], None
    for occasion in occasions[:_LISTED]:
        if occasion.session != session:
            title = board.memories.history.title_of(session := occasion.session)
            lines.append(Paragraph(plain(title, "muted"), Text("❯ ", "muted"), wraps=False))
        lines.append(Paragraph(occasion.what, age_lead(occasion.time, 5), wraps=False))
    more = len(occasions) - _LISTED
    return [*lines, *([Paragraph(f"and {more:,} more", tone="muted")] if more > 0 else [])]


def quote_lines(quotes: Sequence[Quote]) -> list[Paragraph]:
    """The person's own words, the latest first, each beside its day or its file."""
    return [
        Paragraph(plain(f"“{quote.text}”"), plain(quote.day or quote.file, "muted") + Text("  "))
        for quote in reversed(quotes)
    ]


async def open_quote(board: Host, quotes: Sequence[Quote]) -> None:
    typed = [Occasion(each.session, each.time, plain(each.text)) for each in reversed(quotes) if each.session]
    await open_occasion(board, "Open the session in which you said it", typed)


async def open_occasion(board: Host, title: str, occasions: Sequence[Occasion]) -> None:
    """Open the session at an occasion. Of several, the user picks one."""
    from learnboard_tui.ui.dialogs.picker import PickerChoice, pick

    choices = [
        PickerChoice(each.what, partial(board.open_session, each.session, at=each.time), when(each.time))
        for each in occasions
    ]
    await pick(board, title, choices)


async def open_origin(board: Host, entry: Entry) -> None:
    from learnboard_tui.loop.tracking.origins import origin_of

    memories = board.memories
    origin = await asyncio.to_thread(
        origin_of, memories.project, memories.snapshot, entry, memories.history.sessions
    )
    if origin is None:
        board.flash(f"No session on this machine is known to have written this {entry.kind}.")
    else:
        await board.open_session(origin.session, at=origin.time)
