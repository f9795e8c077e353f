"""The top line: the tabs, and whether the hook is at work."""

from __future__ import annotations

import time
from collections.abc import Container, Iterator
from typing import TYPE_CHECKING

from rich.text import Text

from learnboard_tui.text import age, ago
from learnboard_tui.ui.panes.registry import PANES, TABS
from learnboard_tui.ui.prose import plain
from learnboard_tui.ui.widgets.drawing import spread
from learnboard_tui.ui.widgets.line import clickable

if TYPE_CHECKING:
    from learnboard_tui.ui.window import Window

_RECENT_SECONDS = 600
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_ROOMY, _PACKED, _KEYS_ONLY = range(3)


def open_tab(board: Window) -> str:
    return "sessions" if board.pane_name == "timeline" else board.pane_name


def header_line(board: Window, unseen: Container[str], width: int) -> tuple[Text, bool]:
    """The line, and whether it had room for the status."""
    for left, right in _layouts(board, unseen):
        if left.cell_len + right.cell_len <= width:
            break
    return spread(left, right, width), bool(right)


def status(board: Window, *, wordy: bool) -> Text:
    memories = board.memories
    mode, fired, fault = memories.project.settings.mode, memories.last_fired, memories.last_fault
    now = time.time()
    if fault and now - fault.time < _RECENT_SECONDS:
        hook = Text("hook fault" if wordy else "fault", "bad")
    elif fired is None:
        hook = Text("no hook yet" if wordy else "no hook", "muted")
    else:
        when = f"hook {(ago if wordy else age)(now - fired)}"
        hook = Text(when, "good" if now - fired < _RECENT_SECONDS else "muted")
    tone = "good" if mode == "block" else "warn"
    return clickable(Text.assemble((f" {mode}", tone), (" · " if wordy else " ", "faint"), hook), "ledger")


def _layouts(board: Window, unseen: Container[str]) -> Iterator[tuple[Text, Text]]:
    """From the roomiest to the tightest."""
    every = list(dict.fromkeys((*TABS, open_tab(board))))

    def tabs(names: list[str], fit: int) -> Text:
        return Text.assemble(
            " " * (fit == _PACKED), *(_tab(board, name, name in unseen, fit) for name in names)
        )

    name = Text.assemble((" learnboard", "heading"), " ", plain(board.memories.project.name, "muted"), "  ")
    yield Text.assemble(name, tabs(every, _ROOMY)), status(board, wordy=True)
    yield tabs(every, _ROOMY), status(board, wordy=True)
    yield tabs(list(TABS), _ROOMY), status(board, wordy=False)
    yield tabs(list(TABS), _ROOMY), Text()
    yield tabs(list(TABS), _PACKED), Text()
    yield tabs(every, _KEYS_ONLY), status(board, wordy=False)
    yield tabs(every, _KEYS_ONLY), Text()


def _tab(board: Window, name: str, unseen: bool, fit: int) -> Text:
    key, title = board.keymap.shown(name), PANES[name].title
    lead = key.translate(_RAISED) if fit == _PACKED else f" {key} "
    dot = ("•", "good") if unseen else " "
    if name == open_tab(board):
        tab = Text.assemble((f"{lead}{title} ", "chip"))
    elif fit == _KEYS_ONLY:
        tab = Text.assemble((lead.rstrip(), "primary"), dot)
    else:
        tab = Text.assemble((lead, "primary"), (title, "muted"), dot)
    return clickable(tab, name)
