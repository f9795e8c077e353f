"""The project's files as code: what is on disk, what an edit would leave, and what is committed."""

from __future__ import annotations

import os

from learnboard_tui.ledger.edits import MAX_SOURCE_BYTES, NotSourceError, from_bytes, read_source
from learnboard_tui.ledger.fingerprints.places import Code, Place
from learnboard_tui.ledger.source import tracked_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from learnboard_tui.ledger.storage.event_types import HashName, PlaceChange
    from learnboard_tui.project import Project

_MAX_COMMITTED_FILES = 60


class WorkingTree:
    """The project's files, each read and parsed once; `texts` stand in for what is on disk."""

    def __init__(self, project: Project, texts: dict[str, str | None] | None = None) -> None:
        self._project = project
        self._texts = texts or {}
        self._codes: dict[str, Code | None] = {}

    def code(self, file: str) -> Code | None:
        """None for a file that cannot be followed."""
        if file not in self._codes:
            self._codes[file] = self._load(file)
        return self._codes[file]

    def place(self, file: str, name: str) -> Place | None:
        """None if its state cannot be known."""
        code = self.code(file)
        return code.place(name) if code and code.knows(name) else None

    def holds(self, changes: Iterable[PlaceChange], form: HashName = "core") -> bool:
        """Whether each of these places is as recorded, by the hash that `form` names."""
        return all(
            (place := self.place(change["file"], change["place"])) and getattr(place, form) == change[form]
            for change in changes
        )

    def _load(self, file: str) -> Code | None:
        if file in self._texts:
            return Code(file, self._texts[file])
        # An imported or committed ledger may name any path.
        if tracked_files.relative(self._project, file) != file:
            return None
        try:
            return Code(file, read_source(os.path.join(self._project.root, file)))
        except (NotSourceError, OSError):
            return None


def committed_texts(root: str, files: list[str]) -> dict[str, str]:
    """The files as of git's HEAD."""
    from learnboard_tui.git import ask_git

    files = [file for file in files if "\n" not in file][:_MAX_COMMITTED_FILES]
    if not files:
        return {}
    asked = "".join(f"HEAD:./{file}\n" for file in files).encode()
    texts, rest = {}, ask_git(root, "cat-file", "--batch", given=asked, timeout=1) or b""
    for file in files:
        head, _, rest = rest.partition(b"\n")
        if (last := head.rpartition(b" ")[2]).isdigit():
            if b" blob " in head and int(last) <= MAX_SOURCE_BYTES:
                texts[file] = from_bytes(rest[: int(last)])
            rest = rest[int(last) + 1 :]
    return texts
