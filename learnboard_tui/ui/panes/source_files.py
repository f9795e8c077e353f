"""Opening a file of the project in the user's editor."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from learnboard_tui.basics.files import is_inside
from learnboard_tui.errors import LearnboardError
from learnboard_tui.ui.system.editor import edit_file
from learnboard_tui.ui.text.diff_text import changed_line
from learnboard_tui.ui.text.prose import plain

if TYPE_CHECKING:
    from learnboard_tui.ui.panes.base import Pane


def open_at(pane: Pane, path: str, line: int) -> None:
    project = pane.memories.project
    if not (os.path.isabs(path) and os.path.isfile(path)):
        raise LearnboardError(f"{path.removeprefix(project.root + os.sep)} is no longer there.")
    if status := edit_file(pane.app, project.settings.editor, path, line=line):
        pane.board.flash(f"The editor exited with {status}.")


async def open_changed(pane: Pane, files: Sequence[str], diff: str) -> None:
    """Open a file where the diff changes it. Of several, named from the root, the user picks one."""
    from learnboard_tui.ui.dialogs.picker import Picker, PickerChoice

    root = pane.memories.project.root

    async def open_one(file: str) -> None:
        # An imported attempt can name any path.
        if not is_inside(path := os.path.normpath(os.path.join(root, file)), root):
            raise LearnboardError(f"{file} is outside this project.")
        open_at(pane, path, await asyncio.to_thread(changed_line, diff, path, file))

    choices = [PickerChoice(plain(file), partial(open_one, file)) for file in files]
    await (open_one(files[0]) if len(files) == 1 else pane.board.open(Picker("Open a file", choices)))
