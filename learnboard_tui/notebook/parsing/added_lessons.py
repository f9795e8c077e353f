"""Lessons that were added where none is expected, such as among a guide's commands or a template's steps.

Version 0.1 took those parts for lessons, and so wrote new ones into them.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from learnboard_tui.notebook.markdown import hints
from learnboard_tui.notebook.markdown.blocks import Block
from learnboard_tui.notebook.markdown.literal import holds_literal
from learnboard_tui.notebook.markdown.outline import Section
from learnboard_tui.notebook.parsing.aliases import Aliases
from learnboard_tui.notebook.parsing.entry_parts import marker_end
from learnboard_tui.notebook.parsing.section_content import FoundEntry
from learnboard_tui.notebook.parsing.title_patterns import KEEPS_THE_FILE, is_statement

WasAdded = Callable[[str], bool]
"""Whether a line is known to have been added to the file while version 0.1 kept it."""

_OUR_LABEL = re.compile(
    r"(?:\*\*| +- )(?:Date\W+\d{4}-\d\d-\d\d|Confidence\W+(?:low|medium|high|confirmed))$"
    r"|\*\*Category\*\*: [^\[<{|/]+$"
)


class AddedLessons:
    """A finder of them, by the marks that an addition leaves or by what is known of the file's past."""

    def __init__(self, lines: list[str], aliases: Aliases, was_added: WasAdded | None) -> None:
        self._lines = lines
        self._aliases = aliases
        self._was_added = was_added or (lambda _: False)

    def marked_below(self, section: Section) -> bool:
        """Whether a sub-section looks like no part of an account, but like a lesson added to it."""
        return any(self._may_be_added(each) and self._is_marked(each) for each in section.children)

    def known_below(self, section: Section) -> bool:
        """Whether its last sub-section is known to be a later addition."""
        last = section.children[-1:]
        is_added = any(self._may_be_added(each) and self._was_added(self._lines[each.start]) for each in last)
        return is_added and not self._was_added(self._lines[section.start])

    def below(self, section: Section) -> bool:
        return self.marked_below(section) or self.known_below(section)

    def outside(self, section: Section, taken: set[int]) -> Iterator[FoundEntry]:
        """Those in a section, at lines that no entry has."""
        if section.kind not in ("", "lesson", "aside") and not section.is_title:
            return
        items = [block for block in section.blocks if block.kind == "item" and block.start not in taken]
        # An addition never starts a list under the title.
        is_preface = section.is_title and any(self._was_added(self._lines[each.start]) for each in items[:1])
        for block in items if section.hint != hints.NONE else ():
            first, *below = self._lines[block.start : block.end]
            is_marked = holds_literal(first) or any(map(_OUR_LABEL.match, below[:3]))
            if is_marked or _is_typed_category(section) or (not is_preface and self._was_added(first)):
                yield FoundEntry("bullet", block.start, block.end, section)
        for child in section.children:
            if child.start in taken:
                continue
            is_free = not (child.kind or child.hint == hints.NONE) and taken.isdisjoint(
                range(child.start, child.end)
            )
            if (
                is_free
                and self._may_be_added(child)
                and (self._is_marked(child) or self._was_added(self._lines[child.start]))
            ):
                yield FoundEntry("heading", child.start, child.end, section)
            else:
                yield from self.outside(child, taken)

    def after_steps(self, section: Section) -> list[FoundEntry]:
        """The last items of a list on how to keep the file, if they are about something else."""
        items = [block for block in section.blocks if block.kind == "item"]
        steps = [at for at, item in enumerate(items) if KEEPS_THE_FILE.search(self._text(item))]
        rest = items[steps[-1] + 1 :] if 2 * len(steps) > max(steps, default=0) + 1 > 1 else []
        return [FoundEntry("bullet", block.start, block.end, section) for block in rest]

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
