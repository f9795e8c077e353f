"""Finding and reading a project's notebook."""

from __future__ import annotations

import os

from learnboard_tui.notebook.model import Snapshot
from learnboard_tui.notebook.parsing.cache import read_snapshot
from learnboard_tui.project import Project

NAMES = (
    "LEARNING.md",
    "LEARNINGS.md",
    "LESSONS.md",
    "tasks/lessons.md",
    ".learnings/LEARNINGS.md",
    ".claude/learnings.md",
    ".claude/napkin.md",
)


class NotebookFile:
    """A notebook's place and present content: all that an edit needs to know of it."""

    def __init__(self, project: Project, *, path: str | None = None) -> None:
        """Without `path`, the project's main notebook."""
        self.project = project
        self._path = path
        self.lesson_id = ""
        """Set if the whole file is one lesson, whatever it looks like."""

    @property
    def candidates(self) -> list[str]:
        """Every path at which the notebook could appear, the preferred one first."""
        named = self._path or self.project.settings.file
        names = (os.path.expanduser(named),) if named else NAMES
        return [os.path.normpath(os.path.join(self.project.root, name)) for name in names]

    @property
    def path(self) -> str:
        """The first candidate that exists, in any letter case; else the one that an edit would create."""
        candidates = self.candidates
        if self._path or self.project.settings.file:
            return candidates[0]
        return next(filter(None, map(_existing, candidates)), candidates[0])

    def read(self) -> Snapshot:
        """Never raises: what is wrong with the file is in `Snapshot.problem`."""
        return read_snapshot(self.project, self.path)


def _existing(path: str) -> str | None:
    if os.path.lexists(path):
        return path
    folder, name = os.path.split(path)
    try:
        found = [each for each in os.listdir(folder) if each.lower() == name.lower()]
    except OSError:
        return None
    return os.path.join(folder, min(found)) if found else None
