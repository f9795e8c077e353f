"""Finding and reading a project's notebook."""

from __future__ import annotations

from learnboard_tui.notebook.citations import UnwrittenCitations
from learnboard_tui.notebook.location import keeper_of, main_candidates, main_path
from learnboard_tui.notebook.model import Snapshot
from learnboard_tui.notebook.parsing.cache import read_snapshot
from learnboard_tui.project import Project


class NotebookFile:
    """A notebook's place and present content: all that an edit needs to know of it."""

    lesson_id = ""
    """Set if the whole file is one lesson, whatever it looks like."""
    folder = ""
    """The folder of documents that such a file is in."""

    def __init__(self, project: Project, *, path: str | None = None) -> None:
        """Without `path`, the project's main notebook."""
        self.project = project
        self.given_path = path

    @property
    def candidates(self) -> list[str]:
        """Every path at which the notebook could appear, the preferred one first."""
        return [self.given_path] if self.given_path else main_candidates(self.project)

    @property
    def path(self) -> str:
        """The first candidate that exists, in any letter case; else the one that an edit would create."""
        return self.given_path or main_path(self.project)

    @property
    def keeper(self) -> Project:
        """The project, or its main checkout if a worktree borrows the file from there."""
        return keeper_of(self.project, self.path)

    def read(self) -> Snapshot:
        """Never raises: what is wrong with the file is in `Snapshot.problem`."""
        return self._read(skim=False)

    def skim(self) -> Snapshot:
        """`read`, in bounded time, for a hook: of a very long file, only the entries at its two ends."""
        return self._read(skim=True)

    def _read(self, *, skim: bool) -> Snapshot:
        path = self.path  # Finding it may list several folders.
        keeper = keeper_of(self.project, path)
        citations = UnwrittenCitations(keeper, self.folder or path)
        return citations.counted_in(read_snapshot(keeper, path, skim=skim))

    @property
    def citations(self) -> UnwrittenCitations:
        """Those of a lesson's document are kept with its folder's."""
        return UnwrittenCitations(self.keeper, self.folder or self.path)
