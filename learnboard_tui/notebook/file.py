"""Finding and reading a project's notebook."""

from __future__ import annotations

import os

from learnboard_tui.notebook.borrowing import keeper_of
from learnboard_tui.notebook.citations import UnwrittenCitations
from learnboard_tui.notebook.location import main_candidates, main_path
from learnboard_tui.notebook.markdown.encoding import open_notebook, read_all
from learnboard_tui.notebook.model import Snapshot
from learnboard_tui.notebook.parsing.cache import read_snapshot
from learnboard_tui.project import Project


class NotebookFile:
    """A notebook's place and present content: all that an edit needs to know of it."""

    def __init__(self, project: Project, *, path: str | None = None) -> None:
        """Without `path`, the project's main notebook."""
        self.project = project
        self._path = path
        self.lesson_id = ""
        """Set if the whole file is one lesson, whatever it looks like."""
        self.folder = ""
        """The folder of documents that such a file is in."""

    @property
    def candidates(self) -> list[str]:
        """Every path at which the notebook could appear, the preferred one first."""
        return [self._path] if self._path else main_candidates(self.project)

    @property
    def path(self) -> str:
        """The first candidate that exists, in any letter case; else the one that an edit would create."""
        return self._path or main_path(self.project)

    @property
    def keeper(self) -> Project:
        """The project, or its main checkout if a worktree borrows the file from there."""
        return keeper_of(self.project, self.path)

    def read(self) -> Snapshot:
        """Never raises: what is wrong with the file is in `Snapshot.problem`."""
        return self._read(skim=False)

    def _read(self, *, skim: bool) -> Snapshot:
        path = self.path  # Finding it may list several folders.
        keeper = keeper_of(self.project, path)
        return UnwrittenCitations(keeper, self.folder or path).counted_in(
            read_snapshot(keeper, path, skim=skim)
        )

    @property
    def citations(self) -> UnwrittenCitations:
        """Those of a lesson's document are kept with its folder's."""
        return UnwrittenCitations(self.keeper, self.folder or self.path)


def read_bytes(path: str) -> bytes:
    descriptor = open_notebook(path)
    try:
        return read_all(descriptor, path)
    finally:
        os.close(descriptor)
