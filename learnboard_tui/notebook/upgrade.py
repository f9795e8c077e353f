"""Finding the lessons that version 0.1 added among a guide's commands or a template's steps.

It took those parts for lessons, and so wrote new ones into them. They are known by the marks that an
addition leaves, or by comparing the file with the oldest backup that it took.
"""

from __future__ import annotations

import contextlib
import functools
import os
import re
from collections.abc import Callable, Iterator

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.backup_files import backup_folder, backups_in
from learnboard_tui.notebook.markdown import hints
from learnboard_tui.notebook.markdown.blocks import Block
from learnboard_tui.notebook.markdown.encoding import decode, read_bytes
from learnboard_tui.notebook.markdown.hints import holds_literal
from learnboard_tui.notebook.markdown.outline import Section
from learnboard_tui.notebook.parsing.aliases import Aliases
from learnboard_tui.notebook.parsing.entry_parts import marker_end
from learnboard_tui.notebook.parsing.section_content import FoundEntry
from learnboard_tui.notebook.parsing.title_patterns import KEEPS_THE_FILE, is_statement
from learnboard_tui.project import Project

WasAdded = Callable[[str], bool]
"""Whether a line is known to have been added to the file while version 0.1 kept it."""

_OUR_LABEL = re.compile(
    r"(?:\*\*| +- )(?:Date\W+\d{4}-\d\d-\d\d|Confidence\W+(?:low|medium|high|confirmed))$"
    r"|\*\*Category\*\*: [^\[<{|/]+$"
)
_RECORD = "added-1"


class AddedLessons:
    """A finder of them, by the marks that an addition leaves or by what is known of the file's past."""

    def __init__(self, lines: list[str], aliases: Aliases, was_added: WasAdded | None) -> None:
        self._lines = lines
        self._aliases = aliases
        self._was_added = was_added or (lambda _: False)

    def known_below(self, section: Section) -> bool:
        """Whether its last sub-section is known to be a later addition."""
        last = section.children[-1:]
        is_added = any(self._may_be_added(each) and self._was_added(self._lines[each.start]) for each in last)
        return is_added and not self._was_added(self._lines[section.start])

    def below(self, section: Section) -> bool:
        """Whether a sub-section is no part of an account, but a lesson that was added to it."""
        is_marked = any(self._may_be_added(each) and self._is_marked(each) for each in section.children)
        return is_marked or self.known_below(section)

    def outside(self, section: Section, taken: set[int]) -> Iterator[FoundEntry]:
        """Those in a section, at lines that no entry has."""
        if section.kind not in ("", "lesson", "aside") and not section.is_title:
            return
        items = [block for block in section.blocks if block.kind == "item" and block.start not in taken]
        # An addition never starts a list under the title.
        is_preface = section.is_title and any(self._was_added(self._lines[each.start]) for each in items[:1])
        if section.hint == hints.NONE:
            items = []
        for block in items:
            first, *below = self._lines[block.start : block.end]
            is_marked = holds_literal(first) or any(map(_OUR_LABEL.match, below[:3]))
            if is_marked or _is_typed_category(section) or (not is_preface and self._was_added(first)):
                yield FoundEntry("bullet", block.start, block.end, section)
        for child in section.children:
            if child.start in taken:
                continue
            if self._is_addition(child) and taken.isdisjoint(range(child.start, child.end)):
                yield FoundEntry("heading", child.start, child.end, section)
            else:
                yield from self.outside(child, taken)

    def after_steps(self, section: Section) -> list[FoundEntry]:
        """The last items of a list on how to keep the file, if they are about something else."""
        items = [block for block in section.blocks if block.kind == "item"]
        steps = [at for at, item in enumerate(items) if KEEPS_THE_FILE.search(self._text(item))]
        if len(steps) < 2:
            return []
        end = steps[-1] + 1
        is_mostly_steps = 2 * len(steps) > end
        rest = items[end:] if is_mostly_steps else []
        return [FoundEntry("bullet", block.start, block.end, section) for block in rest]

    def _is_addition(self, section: Section) -> bool:
        if section.kind or section.hint == hints.NONE or not self._may_be_added(section):
            return False
        return self._is_marked(section) or self._was_added(self._lines[section.start])

    def _may_be_added(self, section: Section) -> bool:
        if section.children or section.is_title or self._aliases.is_field(section.title):
            return False
        return section.blocks[0].kind == "paragraph" if section.blocks else is_statement(section.title)

    def _is_marked(self, section: Section) -> bool:
        """It is bare, or opens with a label as we write it."""
        return not section.blocks or _OUR_LABEL.match(self._lines[section.blocks[0].start]) is not None

    def _text(self, block: Block) -> str:
        line = self._lines[block.start]
        return line[marker_end(line) :][:300]


def _is_typed_category(section: Section) -> bool:
    """A plain list under a word in lower case, among capitalised headings, as `--category testing` makes."""
    is_word = re.fullmatch("[a-z][a-z -]+", section.heading) is not None
    if not (is_word and section.parent) or any(block.kind != "item" for block in section.blocks):
        return False
    siblings = section.parent.children
    return 2 * sum(each.heading[:1].isupper() for each in siblings) > len(siblings)


def added_lines(project: Project, path: str, text: str) -> WasAdded:
    """A test of whether version 0.1 added a line. Nothing is read until it is first asked."""

    @functools.cache
    def known() -> frozenset[str]:
        try:
            return recorded(backup_folder(project, path), text)
        except (LearnboardError, OSError):
            return frozenset()

    return lambda line: bool(known()) and _key(line) in known()


def recorded(folder: str, text: str) -> frozenset[str]:
    """The keys of the added lines, worked out once. Backups without such a record are version 0.1's."""
    record = os.path.join(folder, _RECORD)
    with contextlib.suppress(FileNotFoundError), open(record, encoding="ascii", errors="replace") as file:
        return frozenset(file.read().split())
    if not (backups := backups_in(folder)):
        return frozenset()
    before = set(decode(read_bytes(backups[-1].path), "").text.split("\n"))
    keys = frozenset(_key(line) for line in text.split("\n") if line not in before and line[:1] != "|")
    with contextlib.suppress(OSError):
        write_atomic(record, "\n".join(sorted(keys)).encode(), private=True, durable=False)
    return keys


def settle_before_backup(folder: str, data: bytes) -> None:
    """Write the record, so that this version's backups are never taken for those of version 0.1."""
    record = os.path.join(folder, _RECORD)
    if not os.path.exists(record) and not recorded(folder, decode(data, "").text):
        write_atomic(record, b"", private=True, durable=False)


def _key(line: str) -> str:
    """A hash of the line, whatever its number in a list."""
    return digest(line.strip().lstrip("0123456789"))
