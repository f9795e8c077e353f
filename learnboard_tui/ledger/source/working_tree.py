"""The project's files as code: what is on disk, what an edit would leave, and what is committed."""

from __future__ import annotations

import os

from learnboard_tui.ledger.edits import MAX_SOURCE_BYTES, NotSourceError, from_bytes, read_source
from learnboard_tui.ledger.source import tracked_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from learnboard_tui.ledger.fingerprints.places import Code, Place
    from learnboard_tui.ledger.storage.event_types import HashName, PlaceChange
    from learnboard_tui.project import Project

_MAX_COMMITTED_FILES = 600


class WorkingTree:
    """The project's files, each read and parsed once; `texts` stand in for what is on disk."""

    def __init__(
        self, project: Project, texts: dict[str, str | None] | None = None, like: WorkingTree | None = None
    ) -> None:
        """`like` holds other versions of the same files, whose parsing is reused."""
        self._like = like._codes if like else {}
        self._project = project
        self.root = project.root
        self.given = texts or {}
        self._texts: dict[str, str | None] = dict(self.given)
        self._unreadable: set[str] = set()
        self._codes: dict[str, Code] = {}

    def text(self, file: str) -> str | None:
        """The file's text; None if it is absent, or cannot be followed."""
        if file not in self._texts:
            self._texts[file] = self._read(file)
        return self._texts[file]

    def code(self, file: str) -> Code | None:
        """The file, parsed; None if it cannot be followed."""
        text = self.text(file)
        if file in self._unreadable:
            return None
        if file not in self._codes:
            from learnboard_tui.ledger.fingerprints.places import Code

            self._codes[file] = Code(file, text, self._like.get(file))
        return self._codes[file]

    def place(self, file: str, name: str) -> Place | None:
        """One place of the file; None if its state cannot be known."""
        code = self.code(file)
        return code.place(name) if code and code.knows(name) else None

    def holds(self, changes: Iterable[PlaceChange], form: HashName = "core") -> bool:
        """Whether each of these places is as recorded, by the hash that `form` names."""
        return all(
            (place := self.place(change["file"], change["place"])) and getattr(place, form) == change[form]
            for change in changes
        )

    def _read(self, file: str) -> str | None:
        try:
            # An imported or committed ledger may name any path.
            if tracked_files.relative(self._project, file) == file:
                return read_source(os.path.join(self.root, file))
        except (NotSourceError, OSError):
            pass
        self._unreadable.add(file)
        return None


def committed_texts(root: str, files: list[str], commit: str = "HEAD") -> dict[str, str]:
    """Those of the files that are in this commit."""
    files = [file for file in files if "\n" not in file][:_MAX_COMMITTED_FILES]
    if not files or "\n" in commit:
        return {}
    from learnboard_tui.basics.git import read_blobs

    blobs = read_blobs(root, [f"{commit}:./{file}" for file in files], timeout=1)
    return {
        file: from_bytes(data)
        for file, data in zip(files, blobs, strict=True)
        if data is not None and len(data) <= MAX_SOURCE_BYTES
    }
