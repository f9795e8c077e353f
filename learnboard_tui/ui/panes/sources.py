"""The notebook that an entry is in, as the board names it."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.model import MAIN, USER, Entry, NotebookInfo

if TYPE_CHECKING:
    from learnboard_tui.ui.state.project_state import ProjectState


def notebook_info(memories: ProjectState, name: str) -> NotebookInfo:
    snapshot = memories.snapshot
    main = NotebookInfo(MAIN, snapshot.path, False, snapshot.exists, snapshot.problem)
    return next((each for each in snapshot.notebooks[1:] if each.name == name), main)


def require_writable(memories: ProjectState, name: str) -> None:
    """Refuse a notebook that cannot be written, before the user has typed anything."""
    if problem := notebook_info(memories, name).problem:
        raise LearnboardError(problem)


def short_source(entry: Entry) -> str:
    """For a column: `main`, `user`, `bolt` for `.jules/bolt`."""
    return entry.notebook.rpartition("/")[2] or MAIN


def long_source(memories: ProjectState, name: str) -> str:
    """The notebook's name, in words that can follow "in"."""
    if name == USER:
        return "your own notebook, for all projects"
    info = notebook_info(memories, name)
    inside = memories.project.root + os.sep
    if not info.path.startswith(inside):
        return info.path if info.name == MAIN else info.name
    return info.path.removeprefix(inside) + (os.sep if info.is_folder else "")


def own_id(entry: Entry) -> str:
    """The entry's id, without its notebook's name."""
    return entry.id.removeprefix(f"{entry.notebook}:") if entry.notebook else entry.id
