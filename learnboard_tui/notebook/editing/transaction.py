"""One edit from start to end: a fresh read, the change, a check that it reads back, and the write."""

from __future__ import annotations

import contextlib
import operator
import os
from collections.abc import Callable, Mapping
from typing import Literal

from learnboard_tui.basics.text import one_line
from learnboard_tui.config import Settings
from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.citations import by_lesson, with_citations
from learnboard_tui.notebook.editing.safe_write import rewrite
from learnboard_tui.notebook.editing.set_fields import revised
from learnboard_tui.notebook.editing.template import TEMPLATE
from learnboard_tui.notebook.entry_identity import EntryRef
from learnboard_tui.notebook.file import NotebookFile, digest_of, keep_entries
from learnboard_tui.notebook.location import is_of_another_branch, require_of_this_branch
from learnboard_tui.notebook.markdown.encoding import Decoded, decode
from learnboard_tui.notebook.markdown.line_buffer import LineBuffer
from learnboard_tui.notebook.model import Change, ConflictError, Entry, Snapshot
from learnboard_tui.notebook.parsing.document import ParsedNotebook
from learnboard_tui.notebook.parsing.entries import RowMemo
from learnboard_tui.notebook.similar import similar_to
from learnboard_tui.notebook.upgrade import WasAdded, added_lines

_READING = operator.attrgetter("kind", "source", "text")


class Transaction:
    """The file as it is now, and a draft of what it will be."""

    def __init__(
        self,
        decoded: Decoded,
        settings: Settings,
        path: str,
        *,
        lesson_id: str = "",
        was_added: WasAdded | None = None,
    ) -> None:
        self.draft = LineBuffer(decoded)
        self.settings = settings
        self._path = path
        self._lesson_id, self._was_added = lesson_id, was_added
        self._rows: RowMemo = {}
        text = self.draft.text
        self._parsed = text, self._parse(text)
        self.document = self._parsed[1]
        self.cited: dict[EntryRef, int] = {}
        """The citations that were written into the draft."""
        self._recounted: dict[str, str] = {}

    def count(self, steps: Mapping[EntryRef, int]) -> None:
        """Write citations into the draft. That is no part of the edit, so undoing the edit keeps them."""
        lessons = self.document.snapshot.lessons
        due, start = by_lesson(steps, lessons), self.draft.copy()
        for lesson in reversed([each for each in lessons if each.id in due]):
            sessions = with_citations(lesson, due[lesson.id].values()).value("sessions")
            source = revised(self.document, lesson, {"sessions": sessions})
            self.draft.splice(lesson.line - 1, lesson.last_line, source.split("\n"))
        now = self.reread().snapshot.lessons
        if [(each.id, each.text) for each in now] != [(each.id, each.text) for each in lessons]:
            self.draft = start
            return
        self.draft.splices.clear()
        self.document = self.reread()
        self.cited = {mark: step for each in due.values() for mark, step in each.items()}
        self._recounted = {old.source: new.source for old, new in zip(lessons, now, strict=True)}

    def reread(self) -> ParsedNotebook:
        """The draft as a reader will see it."""
        text = self.draft.text
        if text != self._parsed[0]:
            self._parsed = text, self._parse(text)
        return self._parsed[1]

    def _parse(self, text: str) -> ParsedNotebook:
        return ParsedNotebook(
            text, self.settings, self._path, self._rows, lesson_id=self._lesson_id, was_added=self._was_added
        )

    def find(self, seen: Entry, *, same_text_will_do: bool = False) -> Entry:
        """The entry as it is now. A count goes up from its present value, so any version will do for that."""
        entries = self.document.snapshot.entries(seen.kind)

        def nearest(matches: list[Entry]) -> Entry | None:
            return min(
                matches, key=lambda entry: (entry.id != seen.id, abs(entry.line - seen.line)), default=None
            )

        sources = seen.source, self._recounted.get(seen.source)
        if unchanged := nearest([entry for entry in entries if entry.source in sources]):
            return unchanged
        current = nearest([entry for entry in entries if entry.text == seen.text])
        if current and same_text_will_do:
            return current
        current = (
            current
            or nearest([entry for entry in entries if entry.id == seen.id])
            or _reworded(seen, entries)
        )
        name = f"{seen.kind.capitalize()} {seen.id}"
        if current is None:
            raise ConflictError(f"Not saved: {name} has been removed from the file meanwhile.", seen, None)
        versions = f"It was “{one_line(seen.source, 160)}” and is now “{one_line(current.source, 160)}”"
        raise ConflictError(f"Not saved: {name} has changed meanwhile. {versions}; try again.", seen, current)

    def replace(self, entry: Entry, source: str) -> Entry | None:
        """Replace an entry's lines, and return the first entry that they now read as."""
        start, lines = entry.line - 1, source.split("\n")
        self.draft.splice(start, entry.last_line, lines)
        return self.entry_within(entry.kind, start, start + len(lines))

    def entry_within(self, kind: str, start: int, end: int) -> Entry | None:
        return next(
            (entry for entry in self.reread().snapshot.entries(kind) if start < entry.line <= end), None
        )


def transact(
    notebook: NotebookFile,
    work: Callable[[Transaction], Change],
    *,
    starts_file: bool = False,
    citations: Literal["with a change", "always", "never"] = "with a change",
) -> Change:
    """Run `work` under the lock, again if need be. With `starts_file`, a blank file gets the template.

    `citations` says when the unwritten ones go into the file too.
    """
    if starts_file and is_of_another_branch(notebook.project, notebook.path):
        _copy_to_this_branch(notebook)
    require_of_this_branch(notebook.project, notebook.path)
    project, path, unwritten = notebook.keeper, notebook.path, notebook.citations
    outcomes: list[tuple[Change, Transaction, bytes | None]] = []

    def revise(data: bytes) -> bytes:
        decoded = decode(data, os.path.basename(path))
        if decoded.problem:
            raise LearnboardError(decoded.problem)
        is_started = starts_file and not decoded.raw.strip()
        if is_started:
            decoded = Decoded(TEMPLATE, decoded.encoding, decoded.mark)
        was_added = added_lines(project, path, decoded.text)
        transaction = Transaction(
            decoded, project.settings, path, lesson_id=notebook.lesson_id, was_added=was_added
        )
        if problem := transaction.document.snapshot.problem:
            raise LearnboardError(problem)
        if steps:
            transaction.count(steps)
        change = work(transaction)._replace(splices=tuple(transaction.draft.splices))
        if (gone := change.before) and not change.entry:
            change = change._replace(twins=count_alike(transaction.reread(), gone))
        if transaction.reread().snapshot.problem:
            raise LearnboardError("Not saved: the text holds merge markers; put them in a code fence.")
        writes = change.splices or is_started or (citations == "always" and transaction.cited)
        written = decoded.encode(transaction.draft.raw) if writes else None
        outcomes[:] = [(change, transaction, written)]
        return data if written is None else written

    counts = citations != "never" and unwritten.steps()
    # Another worktree must not write the same citations meanwhile.
    with unwritten.lock() if counts else contextlib.nullcontext():
        steps = unwritten.steps() if counts else {}
        rewrite(project, path, revise)
        change, transaction, written = outcomes[0]
        if written is not None and transaction.cited:
            unwritten.strike_out(transaction.cited)
    if written is not None and not notebook.lesson_id:
        # The board and the hook read next, and need not parse it again.
        keep_entries(project, transaction.reread().snapshot, digest_of(written))
    return change


def write_citations(notebook: NotebookFile) -> bool:
    """Write the notebook's unwritten citations, and return whether there were any."""
    steps = notebook.citations.steps()
    if steps and os.path.isfile(notebook.path) and not is_of_another_branch(notebook.project, notebook.path):
        transact(notebook, lambda _: Change(""), citations="always")
    return notebook.citations.steps() != steps


def _copy_to_this_branch(notebook: NotebookFile) -> None:
    """Start the worktree's own notebook from the one that it has been reading, so that no id changes."""
    borrowed, project = notebook.read(), notebook.project
    own = os.path.join(project.root, os.path.relpath(borrowed.path, project.main_root))
    if own.casefold() in map(str.casefold, notebook.candidates) and not borrowed.problem:
        rewrite(project, own, lambda present: present or borrowed.text.encode())


def readings(snapshot: Snapshot, less: Entry | None = None) -> list[tuple[str, ...]]:
    """What an edit to one entry must not change in the others."""
    return [_READING(entry) for entry in snapshot.every_entry if entry is not less]


def count_alike(document: ParsedNotebook, entry: Entry) -> int:
    return sum(other.text == entry.text for other in document.snapshot.entries(entry.kind))


def _reworded(seen: Entry, entries: tuple[Entry, ...]) -> Entry | None:
    """The entry with the closest words, since an id that is made from the text changes with it."""
    closest = similar_to(seen.text, [entry.text for entry in entries], threshold=0.5)
    return entries[closest[0][0]] if closest else None
