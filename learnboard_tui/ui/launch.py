"""Starting the board. What must be settled before Textual is imported is settled here."""

from __future__ import annotations

import gc
import os
import sys
from typing import TYPE_CHECKING

from learnboard_tui.basics.streams import is_terminal
from learnboard_tui.basics.text import printable
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project
from learnboard_tui.ui.system.lean_import import import_textual

if TYPE_CHECKING:
    from learnboard_tui.ui.app import Play


def run_board(project: Project, *, play: Play | None = None, named: bool = False) -> int:
    """Run the board, and give its exit code. Unless `named`, it opens on Now with no notebook to show."""
    # Textual draws on stderr.
    if not (is_terminal(sys.stdin) and is_terminal(sys.stdout) and is_terminal(sys.stderr)):
        raise LearnboardError("The board needs a terminal. For a script, see `learnboard --help`.")
    if "iTerm" in os.environ.get("TERM_PROGRAM", "") + os.environ.get("LC_TERMINAL", ""):
        # Under the Kitty keyboard protocol, iTerm2 loses text that an input method composed.
        os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    # Starting makes many objects and no garbage. The board turns collection on again after its first frame.
    gc.disable()
    import_textual()
    from learnboard_tui.ui.app import Board

    outside = not (named or _is_project(project))
    board = Board(project, play=play, outside=outside, now_if_empty=not named)
    try:
        board.run()
    finally:
        if typed := board.unsaved_text():
            _hand_back(board.workspace.memories.project, typed)
    return board.return_code or 0


def _is_project(project: Project) -> bool:
    if project.is_marked or project.settings.sources.get("file") in ("flag", "environment"):
        return True
    from learnboard_tui.basics import registry
    from learnboard_tui.notebook.file import NotebookFile

    known = (each.root for each in registry.known_projects())
    return os.path.exists(NotebookFile(project).path) or project.root in known


def _hand_back(project: Project, typed: str) -> None:
    """Show what was typed and not saved. With the terminal gone, it is kept in a file."""
    try:
        print(f"The board closed before this was saved:\n\n{printable(typed)}", file=sys.stderr, flush=True)
    except OSError:
        os.makedirs(project.data_dir, mode=0o700, exist_ok=True)
        with open(os.path.join(project.data_dir, "unsaved.txt"), "a", encoding="utf-8") as file:
            file.write(f"{printable(project.root)}\n{printable(typed)}\n\n")
