"""The top line: the project, the tabs, and whether the hook is at work."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.text import Text

from learnboard_tui.basics.text import ago
from learnboard_tui.ui.panes.registry import PANES, TABS, panes_of
from learnboard_tui.ui.text.prose import joined, plain
from learnboard_tui.ui.widgets.drawing import fitted, spread
from learnboard_tui.ui.widgets.line import clickable

if TYPE_CHECKING:
    from learnboard_tui.ui.workspace import Workspace

_RECENT_SECONDS = 600
_WIDEST_NAME, _NARROWEST_NAME = 20, 8
_ROOM_FOR_MODE = 96
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_ROOMY, _PACKED, _KEYS_ONLY = range(3)


def top_line(board: Workspace, width: int) -> tuple[Text, Text]:
    """The line, and what it had no room for."""
    name = _project(board)
    hook = _status(board)
    for tabs, has_name, has_status in _layouts(board):
        room = max(width - tabs.cell_len - 2, _NARROWEST_NAME)
        shown = fitted(name, min(name.cell_len, room))
        left = Text.assemble(" ", shown, " ", tabs) if has_name else tabs
        right = Text.assemble(" ", hook) if has_status else Text()
        if left.cell_len + right.cell_len <= width:
            break
    if width < _ROOM_FOR_MODE:
        hook = _status(board, brief=True)
    return spread(left, right, width), joined([None if has_name else name, None if has_status else hook])


def _project(board: Workspace) -> Text:
    name = plain(board.memories.project.name if board.root else "learnboard", "bold")
    return clickable(fitted(name, min(name.cell_len, _WIDEST_NAME)), "projects")


def _status(board: Workspace, *, brief: bool = False) -> Text:
    """The ledger's mode and the hook's health. A `brief` one leaves out the usual mode."""
    memories = board.memories
    mode, fired, fault = memories.project.settings.mode, memories.last_fired, memories.last_fault
    now = time.time()
    if not board.root:
        return Text()
    if memories.project.opted_out:
        return Text("opted out", "warn")
    if fault and now - fault.time < _RECENT_SECONDS:
        hook = Text("hook fault", "bad")
    elif fired is None:
        hook = Text("no hook yet", "muted")
    else:
        hook = Text(f"hook {ago(now - fired)}", "good" if now - fired < _RECENT_SECONDS else "muted")
    if mode != "block":
        shown = Text("only warns of repeats", "warn")
    else:
        shown = Text("" if brief or fired is None else "blocks repeats", "good")
    return clickable(joined([shown, hook]), "ledger")


def _layouts(board: Workspace) -> Iterator[tuple[Text, bool, bool]]:
    """From the roomiest to the tightest: the tabs, and whether the project and the status go beside them."""
    every = list(dict.fromkeys((*TABS, board.open_tab)))

    def tabs(names: list[str], fit: int) -> Text:
        return Text.assemble(" " if fit == _PACKED else "", *(_tab(board, name, fit) for name in names))

    roomy = tabs(every, _ROOMY)
    yield roomy, True, True
    yield roomy, True, False
    yield tabs(list(TABS), _ROOMY), True, False
    packed = tabs(list(TABS), _PACKED)
    yield packed, True, True
    yield packed, True, False
    yield packed, False, False
    keys = tabs(every, _KEYS_ONLY)
    yield keys, True, False
    yield keys, False, False


def _tab(board: Workspace, name: str, fit: int) -> Text:
    key, title = board.keymap.shown(name), PANES[name].title
    lead = key.translate(_RAISED) if fit == _PACKED else f" {key} "
    dot = Text("•", "good") if board.attention.panes.intersection(panes_of(name)) else Text(" ")
    asks = len(board.app.asks) if name == "projects" else 0
    count = Text(f"?{asks} " if asks else "", "warn")
    dot = Text.assemble(" ", count) if asks else dot
    if name == board.open_tab:
        tab = Text.assemble((f"{lead}{title} ", "chip"), count)
    elif fit == _KEYS_ONLY:
        tab = Text.assemble((lead.rstrip(), "primary"), dot)
    else:
        tab = Text.assemble((lead, "primary"), (title, "muted"), dot)
    return clickable(tab, name)
