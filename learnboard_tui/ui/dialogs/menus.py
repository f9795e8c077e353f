"""The help and the choice of theme."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable
from functools import partial

from rich.text import Text

from learnboard_tui.basics.config_edit import save_setting
from learnboard_tui.errors import LearnboardError
from learnboard_tui.ui.dialogs.base import Notice
from learnboard_tui.ui.dialogs.picker import Picker, PickerChoice
from learnboard_tui.ui.keymap import BOARD, MOVES, PANE, purpose_of, show_key
from learnboard_tui.ui.panes.registry import PANES
from learnboard_tui.ui.text.prose import Paragraph, section
from learnboard_tui.ui.text.themes import NAMES
from learnboard_tui.ui.workspace import Workspace


def help_dialog(board: Workspace) -> Notice:
    labels = board.pane.actions()

    def keys_of(title: str, actions: Iterable[str]) -> list[Paragraph]:
        keys = {action: " ".join(map(show_key, board.keymap.keys(action))) for action in actions}
        rows = [
            Paragraph(purpose_of(action, labels.get(action, "")), Text(f"{shown:<14} ", "key"))
            for action, shown in keys.items()
        ]
        return section(title, rows)

    here = [action for action in labels if action in PANE]
    paragraphs = [
        *keys_of(f"In {PANES[board.pane_name].title}", here),
        *keys_of("Everywhere", BOARD),
        *keys_of("Moving", MOVES),
    ]
    return Notice("Keys", paragraphs[1:])


def theme_picker(board: Workspace) -> Picker:
    """The choice of theme. Each is shown as the cursor comes to it; only the chosen one is saved."""
    if board.app.colourless:
        raise LearnboardError("NO_COLOR is set, so themes do not apply.")
    current, available = board.app.current_theme.name, board.app.available_themes

    async def keep(name: str) -> None:
        project = board.memories.project
        board.app.use_theme(name)
        # Saved where it is set, or the project's choice would hide the user's at the next start.
        in_project = project.settings.sources.get("theme") == "project"
        await asyncio.to_thread(save_setting, project, "theme", name, user=not in_project)
        board.flash(f"Saved the theme {name}.")

    def note(name: str) -> str:
        if available[name].ansi:
            return "your terminal's colours"
        return "dark" if available[name].dark else "light"

    choices = [
        PickerChoice(Text(name), partial(keep, name), note(name), partial(board.app.use_theme, name))
        for name in NAMES
    ]
    return Picker(
        "Theme", choices, start=NAMES.index(current), cancelled=partial(board.app.use_theme, current)
    )
