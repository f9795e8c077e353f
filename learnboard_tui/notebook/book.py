"""The notebook of a project. Reading an unchanged file is light; whatever edits is imported late."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from learnboard_tui.notebook.file import NotebookFile
from learnboard_tui.notebook.model import Backup, Change, Entry, Field, FoundTool, Snapshot


class Notebook(NotebookFile):
    """A project's notebook, with a method for each edit. It holds no state, so it is safe on any thread.

    An edit takes the entry as the caller last saw it, and raises ConflictError if that very entry has
    changed since. Other refusals (a secret, a limit, a file that cannot be written) are LearnboardError.
    """

    def skim(self) -> Snapshot:
        """`read`, in bounded time, for a hook: of a very long file, only the entries at its two ends."""
        return self._read(skim=True)

    def form(self, kind: str, entry: Entry | None = None) -> list[Field]:
        """The inputs for editing `entry`, or for adding one of `kind` in this file's shape. Text is first."""
        from learnboard_tui.notebook.editing import forms

        return forms.form(self, kind, entry)

    def create(self) -> Change:
        """Write the template, unless there is a notebook with something in it."""
        from learnboard_tui.notebook.editing import operations

        return operations.create(self)

    def add(self, kind: str, values: Mapping[str, str]) -> Change:
        """Add an entry in the file's own shape, making the file or section if needed.

        `values` has `text`, and any of the keys that `form` gives. Id, date and the like have defaults.
        """
        from learnboard_tui.notebook.editing import operations

        return operations.add(self, kind, values)

    def edit(self, entry: Entry, values: Mapping[str, str]) -> Change:
        """Set the fields that `values` names by the keys of `form`. Unchanged ones are left alone."""
        from learnboard_tui.notebook.editing import operations

        return operations.edit(self, entry, values)

    def replace_source(self, entry: Entry, source: str) -> Change:
        """Replace the entry's lines with Markdown from the user's editor."""
        from learnboard_tui.notebook.editing import operations

        return operations.replace_source(self, entry, source)

    def remove(self, entry: Entry) -> Change:
        from learnboard_tui.notebook.editing import operations

        return operations.remove(self, entry)

    def vote(self, entry: Entry, step: int) -> Change:
        """Add +1 or -1 to a suggestion's present votes; reaching the threshold accepts it."""
        from learnboard_tui.notebook.editing import operations

        return operations.vote(self, entry, step)

    def accept(self, entry: Entry) -> Change:
        from learnboard_tui.notebook.editing import operations

        return operations.decide(self, entry, "accepted")

    def reject(self, entry: Entry) -> Change:
        from learnboard_tui.notebook.editing import operations

        return operations.decide(self, entry, "rejected")

    def bump_sessions(self, entry: Entry) -> Change:
        """Add one to a lesson's present Sessions. Where it has no such field, nothing is written."""
        from learnboard_tui.notebook.editing import operations

        return operations.bump_sessions(self, entry)

    def add_tools(self, tools: Iterable[FoundTool]) -> Change:
        """Add the tools that are new and update the versions of the others; all else stays as it is."""
        from learnboard_tui.notebook.editing import tools_and_stats

        return tools_and_stats.add_tools(self, list(tools))

    def write_stats(self, extra: Mapping[str, str] | None = None) -> Change:
        """Refresh the notebook's own counts, and any `extra` figures, in the Stats section."""
        from learnboard_tui.notebook.editing import tools_and_stats

        return tools_and_stats.write_stats(self, extra or {})

    def restore(self, backup: Backup) -> Change:
        """Put a backup in the file's place. The present file is backed up first."""
        from learnboard_tui.notebook.editing import operations

        return operations.restore(self, backup)

    def undo(self, change: Change) -> Change:
        """Apply the inverse of a change, keeping whatever else was written since. Undoing that redoes."""
        from learnboard_tui.notebook.editing import operations

        return operations.undo(self, change)
