"""A folder of one-lesson documents, with the edits of a notebook. Whatever edits is imported late."""

from __future__ import annotations

from collections.abc import Mapping

from learnboard_tui.notebook.documents.reading import FolderFiles
from learnboard_tui.notebook.model import Backup, Change, Entry, Field


class DocumentFolder(FolderFiles):
    """Each method does what that of `Notebook` does."""

    def form(self, kind: str, entry: Entry | None = None) -> list[Field]:
        from learnboard_tui.notebook.documents import editing

        return editing.form(self, kind, entry)

    def add(self, kind: str, values: Mapping[str, str]) -> Change:
        from learnboard_tui.notebook.documents import editing

        return editing.add(self, kind, values)

    def edit(self, entry: Entry, values: Mapping[str, str]) -> Change:
        from learnboard_tui.notebook.documents import editing

        return editing.edit(self, entry, values)

    def replace_source(self, entry: Entry, source: str) -> Change:
        from learnboard_tui.notebook.documents import editing

        return editing.replace_source(self, entry, source)

    def remove(self, entry: Entry) -> Change:
        from learnboard_tui.notebook.documents import editing

        return editing.remove(self, entry)

    def bump_sessions(self, entry: Entry) -> Change:
        return self.document(entry.id).bump_sessions(entry)

    def restore(self, lesson_id: str, backup: Backup) -> Change:
        from learnboard_tui.notebook.documents import editing

        return editing.restore(self, lesson_id, backup)

    def undo(self, change: Change) -> Change:
        from learnboard_tui.notebook.documents import editing

        return editing.undo(self, change)
