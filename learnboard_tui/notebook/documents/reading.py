"""A folder of one-lesson documents, read as a notebook."""

from __future__ import annotations

import itertools
import os
from collections.abc import Sequence
from typing import Any

from learnboard_tui.basics import cache
from learnboard_tui.basics.files import stamp
from learnboard_tui.errors import LearnboardError, NotFoundError, explain
from learnboard_tui.notebook.citations import UnwrittenCitations
from learnboard_tui.notebook.claude_memory import MEMORY_INDEX
from learnboard_tui.notebook.file import digest_of, slot_for
from learnboard_tui.notebook.location import keeper_of
from learnboard_tui.notebook.markdown.encoding import decode, read_bytes
from learnboard_tui.notebook.model import Entry, Snapshot
from learnboard_tui.notebook.places import Place, is_markdown
from learnboard_tui.project import Project

_CODE = cache.code_stamp("notebook", "keywords")
_SKIMMED_BYTES = 4_000_000
_MAX_DOCUMENT_BYTES = 500_000

_Read = tuple[str, tuple[Any, ...], str]
"""A document's digest, its entry if it has one, and its problem."""


class FolderFiles:
    """The documents of one folder. A lesson's id is its file's path there, so it outlasts every edit."""

    def __init__(self, project: Project, place: Place) -> None:
        self.project = project
        self.keeper = keeper_of(project, place.path)
        self.citations = UnwrittenCitations(self.keeper, place.path)
        self.place = place
        self.name = place.name
        self.path = place.path
        self.files = place.documents or ()
        self.index_path = os.path.join(self.path, MEMORY_INDEX)

    def path_of(self, lesson_id: str) -> str:
        """Where a lesson's document is, or would be."""
        is_named_whole = lesson_id in self.files or (is_markdown(lesson_id) and not lesson_id.endswith(".md"))
        path = os.path.normpath(os.path.join(self.path, lesson_id + ("" if is_named_whole else ".md")))
        if not path.startswith(os.path.join(self.path, "")):
            raise NotFoundError(f"{lesson_id!r} names no document in {self.name}.")
        return path

    def read(self) -> Snapshot:
        return self._read(self.files)

    def skim(self) -> Snapshot:
        """The newest documents, as many as a hook has time for."""
        stamps = {file: stamp(os.path.join(self.path, file)) or (0, 0, 0) for file in self.files}
        newest = sorted(self.files, key=lambda file: -stamps[file][2])
        totals = itertools.accumulate(min(stamps[file][1], _MAX_DOCUMENT_BYTES) for file in newest)
        chosen = {file for file, total in zip(newest, totals, strict=True) if total <= _SKIMMED_BYTES}
        return self._read([file for file in self.files if file in chosen])

    def placed(self, entry: Entry) -> Entry:
        """Without a category of its own, a lesson has its sub-folder's, or its type of memory."""
        category = entry.category or entry.id.rpartition("/")[0] or dict(entry.fields).get("type", "")
        return entry._replace(category=category)

    def _read(self, files: Sequence[str]) -> Snapshot:
        is_excerpt = len(files) < len(self.files)
        slot = slot_for(self.project, self.path, "newest" if is_excerpt else "documents")
        inputs = _CODE, self.project.settings.columns
        known: dict[str, _Read] = cache.load(slot, inputs) or {}
        found: dict[str, _Read] = {}
        for file in files:
            try:
                data = read_document(os.path.join(self.path, file))
            except FileNotFoundError:
                continue
            except (OSError, LearnboardError) as error:
                found[file] = "", (), f"Cannot read {explain(error)}"
                continue
            digest = digest_of(data)
            is_known = file in known and known[file][0] == digest
            found[file] = known[file] if is_known else self._parse(file, data, digest)
        if found != known:
            cache.save(slot, inputs, found)
        snapshot = Snapshot(
            self.path,
            os.path.isdir(self.path),
            lessons=tuple(Entry._make(entry) for _, entry, _ in found.values() if entry),
            warnings=tuple(problem for _, _, problem in found.values() if problem),
            digest=digest_of(repr([(file, each[0], each[2]) for file, each in found.items()]).encode()),
            is_excerpt=is_excerpt,
        )
        return self.citations.counted_in(snapshot)

    def _parse(self, file: str, data: bytes, digest: str) -> _Read:
        from learnboard_tui.notebook.parsing.document import ParsedNotebook

        decoded = decode(data, file)
        settings, lesson_id = self.project.settings, file.removesuffix(".md")
        snapshot = ParsedNotebook(decoded.text, settings, file, lesson_id=lesson_id).snapshot
        entry = tuple(self.placed(snapshot.lessons[0])) if snapshot.lessons else ()
        return digest, entry, decoded.problem or snapshot.problem


def read_document(path: str) -> bytes:
    if os.path.getsize(path) > _MAX_DOCUMENT_BYTES:
        raise LearnboardError(f"{path}, which is over 500 KB and so no single lesson; split it.")
    return read_bytes(path)
